"""Hierarchical clustering against fastcluster, alone and fed with distances from a BLAS."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import fastcluster
import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import euclidean_distances

from ..datasets import UCI_FILES, Dataset, Datasets
from ..driver import Argument, Array, Run
from ..rows import NEVER_SLOWER, ORDINARY_INPUT, Comparison, Row, Target, Verdict, scaling_rows

LINKAGES = ("complete", "average", "weighted", "ward", "centroid", "median")
WITH_CENTERS = LINKAGES[3:]

# Distances from dot products lose half their digits.
HEIGHT_TOLERANCE = 1e-6

VECTOR = "fastcluster linkage_vector"
MATRIX = "fastcluster linkage"
BLAS = "BLAS and fastcluster"


def by_vectors(points: Array, linkage: str) -> Array:
    table: Array = fastcluster.linkage_vector(points, linkage)
    return table


def by_matrix(points: Array, linkage: str) -> Array:
    table: Array = fastcluster.linkage(points, linkage)
    return table


def of_distances(distances: Array, linkage: str) -> Array:
    condensed = squareform(distances, checks=False)
    table: Array = fastcluster.linkage(condensed, linkage, preserve_input=False)
    return table


def by_blas(points: Array, linkage: str) -> Array:
    return of_distances(euclidean_distances(points), linkage)


METHODS = {VECTOR: by_vectors, MATRIX: by_matrix, BLAS: by_blas}


def peer(
    method: Callable[[Array, str], Array], data: Dataset, linkage: str, _: Run
) -> Callable[[], Array]:
    return partial(method, data.load(), linkage)


def same_tree(ours: Run, theirs: Array) -> Verdict:
    """Rounding may swap two merges of nearly one height, so the rows are compared as sets."""
    table = ours.arrays["linkage"]
    error = np.abs(np.sort(table[:, 2]) - np.sort(theirs[:, 2])).max() / theirs[:, 2].max()
    same_sizes = np.array_equal(np.sort(table[:, 3]), np.sort(theirs[:, 3]))
    return Verdict(
        bool(same_sizes and error <= HEIGHT_TOLERANCE),
        f"{'same' if same_sizes else 'other'} sizes, heights within {error:.0e}",
    )


def same_sum_of_squares(ours: Run, theirs: Array) -> Verdict:
    """Ties allow many trees, but Ward's squared heights always add up to the same."""
    error = abs((ours.arrays["linkage"][:, 2] ** 2).sum() / (theirs[:, 2] ** 2).sum() - 1)
    return Verdict(bool(error <= HEIGHT_TOLERANCE), f"sum of squares within {error:.0e}")


def arguments(data: Dataset, linkage: str) -> list[Argument]:
    return ["hierarchy", data, "--linkage", linkage]


def compare(
    name: str, data: Dataset, linkage: str, peers: Sequence[str], target: Target
) -> Comparison[Array]:
    return Comparison(
        f"{linkage}, {name}",
        arguments(data, linkage),
        {
            method: partial(peer, METHODS[method], data, linkage)
            for method in peers
            if method != VECTOR or linkage in WITH_CENTERS
        },
        same_tree,
        target,
    )


def distance_matrix(points: Array, _: Generator) -> Array:
    distances: Array = squareform(pdist(points))
    return distances


def headline_rows(datasets: Datasets) -> Iterator[Row]:
    many = datasets.blobs(100_000, 2, blobs=50, spread=0.1)
    yield compare("blobs 100,000 × 2", many, "ward", [VECTOR], Target(50))
    yield compare("blobs 100,000 × 2", many, "centroid", [VECTOR], Target(20))
    fewer = datasets.blobs(20_000, 2, blobs=50, spread=0.1)
    for linkage in ("complete", "average"):
        yield compare("blobs 20,000 × 2", fewer, linkage, [MATRIX], Target(20))
    fashion = datasets.fashion_mnist(10_000)
    for prefix, data in {"": fashion, "rotated ": fashion.rotated()}.items():
        name = f"{prefix}Fashion-MNIST 10,000 × 784"
        yield compare(name, data, "ward", [BLAS], Target(3))
        yield compare(name, data, "average", [BLAS], Target(2))

    for linkage in ("ward", "average"):
        yield from scaling_rows(f"{linkage}, blobs 100,000 × 2", arguments(many, linkage))
        yield from scaling_rows(
            f"{linkage}, Fashion-MNIST 10,000 × 784", arguments(fashion, linkage)
        )


def ordinary_rows(datasets: Datasets) -> Iterator[Row]:
    for name, data, peers in [
        ("uniform 6,000 × 2", datasets.uniform(6_000, 2), [MATRIX, VECTOR]),
        ("Gaussian 6,000 × 10", datasets.gaussian(6_000, 10), [MATRIX, VECTOR]),
        ("blobs 6,000 × 100", datasets.blobs(6_000, 100, blobs=50, spread=2), [BLAS]),
        ("Fashion-MNIST 6,000 × 784", datasets.fashion_mnist(6_000), [BLAS]),
    ]:
        for linkage in LINKAGES:
            yield compare(name, data, linkage, peers, ORDINARY_INPUT)

    matrix = datasets.blobs(6_000, 10, blobs=50, spread=0.5).derive("distances", distance_matrix)
    yield Comparison(
        "average, distances 6,000 × 6,000",
        [*arguments(matrix, "average"), "--distances"],
        {MATRIX: partial(peer, of_distances, matrix, "average")},
        same_tree,
        ORDINARY_INPUT,
    )

    for file in UCI_FILES:
        sample = datasets.uci(file).sample(6_000)
        row = compare(f"UCI {file}, 6,000 rows", sample, "ward", [MATRIX, VECTOR], ORDINARY_INPUT)
        yield replace(row, check=same_sum_of_squares)


def rows(datasets: Datasets) -> Iterator[Row]:
    yield from headline_rows(datasets)
    for name, data, peers in [
        ("blobs 1,000 × 2", datasets.blobs(1_000, 2, blobs=50, spread=0.1), [MATRIX, VECTOR]),
        ("Fashion-MNIST 1,000 × 784", datasets.fashion_mnist(1_000), [BLAS]),
    ]:
        for linkage in ("average", "ward", "centroid"):
            row = compare(f"one rank, {name}", data, linkage, peers, NEVER_SLOWER)
            yield replace(row, one_rank=True)
    yield from ordinary_rows(datasets)
