"""Single linkage against mlpack, fastcluster and SciPy, and friends-of-friends against SciPy."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import fastcluster
import mlpack
import numpy as np
from numpy.random import Generator
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import euclidean_distances

from ..datasets import Dataset, Datasets
from ..driver import Argument, Array, Run
from ..rows import NEVER_SLOWER, ORDINARY_INPUT, Comparison, Row, Target, Verdict, scaling_rows

# Each returns the heights of the merges.
Linkage = Callable[[Array], Array]

# Distances from a BLAS lose half their digits.
HEIGHT_TOLERANCE = 1e-7
PARTICLES = 5_000_000
# The usual choice in cosmology: a fifth of the mean spacing, and twenty members.
LINKING_LENGTH = 0.2 / PARTICLES ** (1 / 3)
LEAST_SIZE = 20


def by_mlpack(points: Array) -> Array:
    edges: Array = mlpack.emst(input_=points, copy_all_inputs=True)["output"]
    return edges[:, 2]


def by_fastcluster(points: Array) -> Array:
    table: Array = fastcluster.linkage_vector(points, "single")
    return table[:, 2]


def by_condensed_matrix(distances: Array) -> Array:
    table: Array = fastcluster.linkage(distances, "single")
    return table[:, 2]


def by_blas(points: Array) -> Array:
    return by_condensed_matrix(squareform(euclidean_distances(points), checks=False))


MLPACK: dict[str, Linkage] = {"mlpack": by_mlpack}
FASTCLUSTER: dict[str, Linkage] = {"fastcluster": by_fastcluster}
BLAS: dict[str, Linkage] = {"BLAS and fastcluster": by_blas}


def same_heights(ours: Run, heights: Array) -> Verdict:
    """All minimum spanning trees have the same lengths, however ties are settled."""
    error = np.abs(ours.arrays["linkage"][:, 2] - np.sort(heights)).max() / heights.max()
    return Verdict(error <= HEIGHT_TOLERANCE, f"heights within {error:.0e}")


def single_arguments(data: Dataset) -> list[Argument]:
    return ["hierarchy", data, "--linkage", "single"]


def single(
    name: str, data: Dataset, peers: Mapping[str, Linkage], target: Target = ORDINARY_INPUT
) -> Comparison[Array]:
    def prepare(linkage: Linkage, _: Run) -> Callable[[], Array]:
        return partial(linkage, data.load())

    prepared = {peer: partial(prepare, linkage) for peer, linkage in peers.items()}
    return Comparison(name, single_arguments(data), prepared, same_heights, target)


def single_of_matrix(name: str, points: Dataset) -> Row:
    def distances(rows: Array, _: object) -> Array:
        square: Array = squareform(pdist(rows))
        return square

    matrix = points.derive("distances", distances)
    return Comparison(
        name,
        [*single_arguments(matrix), "--distances"],
        {"fastcluster": lambda _: partial(by_condensed_matrix, pdist(points.load()))},
        same_heights,
        ORDINARY_INPUT,
    )


def scipy_groups(points: Array, length: float) -> Array:
    tree = cKDTree(points, boxsize=1, balanced_tree=False, compact_nodes=False)
    pairs = tree.query_pairs(length, output_type="ndarray")
    links = coo_matrix((np.ones(len(pairs), bool), pairs.T), shape=(len(points), len(points)))
    labels: Array = connected_components(links, directed=False)[1]
    return labels


def same_groups(ours: Run, labels: Array) -> Verdict:
    kept = np.bincount(labels) >= LEAST_SIZE
    wanted = np.where(kept, np.cumsum(kept) - 1, -1)[labels]
    return Verdict(np.array_equal(ours.arrays["labels"], wanted), f"{kept.sum():,} groups")


def friends_arguments(data: Dataset, length: float) -> list[Argument]:
    return [
        "friends",
        data,
        "--linking-length",
        length,
        "--least-size",
        LEAST_SIZE,
        "--periodic",
        1,
    ]


def friends(name: str, data: Dataset, length: float, target: Target) -> Comparison[Array]:
    return Comparison(
        f"friends, {name}",
        friends_arguments(data, length),
        {"SciPy": lambda _: partial(scipy_groups, data.load(), length)},
        same_groups,
        target,
    )


def collapse_into_halos(points: Array, random: Generator) -> Array:
    """Moves half of the points into isothermal spheres of 200 times the mean density."""
    count, halos = len(points) // 2, len(points) // 250
    shares = np.minimum(1 + random.pareto(1, halos), 5_000)
    shares /= shares.sum()
    radii = np.cbrt(shares / 2 / 200 / (4 / 3 * np.pi))
    homes = random.choice(halos, count, p=shares)
    offsets = random.standard_normal((count, 3))
    offsets *= (random.random(count) * radii[homes] / np.linalg.norm(offsets, axis=1))[:, None]
    points[:count] = (random.random((halos, 3))[homes] + offsets) % 1
    return random.permutation(points)


def rows(datasets: Datasets) -> Iterator[Row]:
    cube = datasets.uniform(1_000_000, 3)
    fashion = datasets.fashion_mnist(10_000)
    yield single("uniform 1M × 3", cube, MLPACK, Target(15))
    yield single("blobs 50,000 × 2", datasets.blobs(50_000, 2, 50, 0.1), FASTCLUSTER | MLPACK)
    yield single("blobs 20,000 × 10", datasets.blobs(20_000, 10, 50, 0.3), FASTCLUSTER | MLPACK)
    yield single("far blobs 10,000 × 100", datasets.blobs(10_000, 100, 50, 0.5), FASTCLUSTER | BLAS)
    yield single("Fashion-MNIST 10,000 × 784", fashion, BLAS)
    yield single("UCI skin", datasets.uci("skin"), MLPACK)
    yield single_of_matrix("distances 6,000 × 6,000", datasets.blobs(6_000, 10, 50, 0.5))

    box = datasets.uniform(PARTICLES, 3)
    halos = box.derive("halos", collapse_into_halos)
    yield friends("halos 5M × 3", halos, LINKING_LENGTH, Target(10))
    yield friends("uniform 5M × 3", box, 3 * LINKING_LENGTH, Target(10))

    yield from scaling_rows("uniform 1M × 3", single_arguments(cube))
    yield from scaling_rows("Fashion-MNIST 10,000 × 784", single_arguments(fashion))
    yield from scaling_rows("friends, halos 5M × 3", friends_arguments(halos, LINKING_LENGTH))

    for row in (
        single("blobs 1,000 × 2", datasets.blobs(1_000, 2, 50, 0.1), FASTCLUSTER, NEVER_SLOWER),
        single("Fashion-MNIST 1,000 × 784", datasets.fashion_mnist(1_000), BLAS, NEVER_SLOWER),
        friends("uniform 1,000 × 3", datasets.uniform(1_000, 3), 0.08, NEVER_SLOWER),
    ):
        yield replace(row, name=f"one rank, {row.name}", one_rank=True)
