"""Affinity propagation against scikit-learn, the fastest peer found."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from sklearn.cluster import AffinityPropagation
from sklearn.metrics import euclidean_distances

from ..datasets import UCI_FILES, Dataset, Datasets
from ..driver import Argument, Array, Run
from ..rows import NEVER_SLOWER, ORDINARY_INPUT, Comparison, Row, Target, Verdict, scaling_rows

# A fitted AffinityPropagation, which has no type hints.
Model: TypeAlias = Any

DAMPING = 0.9
STABLE_ITERATIONS = 100
MAX_ITERATIONS = 1000
NET_SIMILARITY_TOLERANCE = 0.01
LEAST_PURITY = 0.99


def arguments(data: Dataset, preference: str, *more: Argument) -> list[Argument]:
    return [
        *("affinity", data, "--preference", preference, "--damping", str(DAMPING)),
        *("--stable-iterations", str(STABLE_ITERATIONS), "--max-iterations", str(MAX_ITERATIONS)),
        *more,
    ]


def scikit_learn(data: Dataset, affinity: str, ours: Run) -> Callable[[], Model]:
    # It has no mean, and its median counts the diagonal, so it is given the number that we used.
    model = AffinityPropagation(
        preference=ours.summary["preference"],
        damping=DAMPING,
        convergence_iter=STABLE_ITERATIONS,
        max_iter=MAX_ITERATIONS,
        affinity=affinity,
        random_state=0,
    )
    return partial(model.fit, data.load())


def same_exemplars(ours: Run, model: Model) -> Verdict:
    exemplars, iterations = ours.arrays["exemplars"], ours.summary["iterations"]
    theirs = model.cluster_centers_indices_
    # Either point of a cluster of two is as good an exemplar, and scikit-learn draws lots.
    labels = ours.arrays["labels"]
    in_pair = np.bincount(labels)[labels] == 2
    differing = np.setxor1d(exemplars, theirs).astype(np.int64)
    if len(exemplars) == len(theirs) and iterations == model.n_iter_ and in_pair[differing].all():
        return Verdict(True, f"same {len(exemplars)} exemplars and {iterations} iterations")
    return Verdict(
        False,
        f"{len(exemplars)} exemplars in {iterations} iterations against {len(theirs)} in "
        f"{model.n_iter_}, {len(np.intersect1d(exemplars, theirs))} shared",
    )


def as_good_exemplars(ours: Run, model: Model) -> Verdict:
    """For data with ties and duplicates, which scikit-learn settles by adding noise."""

    def net_similarity(exemplars: Array) -> float:
        to_nearest = model.affinity_matrix_[:, exemplars].max(axis=1, initial=-np.inf)
        to_nearest[exemplars] = model.preference
        return float(to_nearest.sum())

    our_net = net_similarity(ours.arrays["exemplars"])
    their_net = net_similarity(model.cluster_centers_indices_)
    return Verdict(
        our_net >= their_net - NET_SIMILARITY_TOLERANCE * abs(their_net),
        f"net similarity {our_net:.5g} against {their_net:.5g}",
    )


def finds_classes(classes: int, ours: Run) -> Verdict:
    clusters, purity = ours.summary["clusters"], ours.summary["purity"]
    return Verdict(
        clusters == classes and purity >= LEAST_PURITY,
        f"{clusters} clusters for {classes} classes, purity {purity:.4f}",
    )


def compare(
    name: str, data: Dataset, preference: str, target: Target, *, similarities: bool = False
) -> Comparison[Model]:
    flags, affinity = (["--similarities"], "precomputed") if similarities else ([], "euclidean")
    return Comparison(
        f"{name}, {preference}",
        arguments(data, preference, *flags),
        {"scikit-learn": partial(scikit_learn, data, affinity)},
        same_exemplars,
        target,
    )


def beyond_the_peers(datasets: Datasets) -> Row:
    """No peer has the memory for this size, so scikit-learn's time on a small one is the bar."""
    count, classes = 126_700, 181
    small = datasets.checkerboard(9_150, 61)
    truth = datasets.checkerboard(count, classes, "classes")

    def on_the_small_board(_: Run) -> Callable[[], Model]:
        return scikit_learn(small, "euclidean", datasets.driver.solve(arguments(small, "mean")))

    return Comparison(
        f"checkerboard {count:,} × 2, mean",
        arguments(datasets.checkerboard(count, classes), "mean", "--truth", truth),
        {"scikit-learn on 9,150 points": on_the_small_board},
        lambda ours, _: finds_classes(classes, ours),
        Target(2, peak_bytes=2e9),
    )


def similarity_matrix(points: Array, _: Generator) -> Array:
    similarities: Array = -euclidean_distances(points, squared=True)
    return similarities


def rows(datasets: Datasets) -> Iterator[Row]:
    fashion = datasets.fashion_mnist(4_000)
    yield compare("checkerboard 9,150 × 2", datasets.checkerboard(9_150, 61), "mean", Target(150))
    yield compare("Fashion-MNIST 4,000 × 784", fashion, "mean", Target(50))
    yield compare("rotated Fashion-MNIST 4,000 × 784", fashion.rotated(), "mean", Target(50))
    yield beyond_the_peers(datasets)

    for name, data in {
        "checkerboard 17,000 × 2": datasets.checkerboard(17_000, 85),
        "Fashion-MNIST 10,000 × 784": datasets.fashion_mnist(10_000),
    }.items():
        yield from scaling_rows(name, arguments(data, "mean"))

    for name, data in {
        "one rank, blobs 1,000 × 2": datasets.blobs(1_000, 2, blobs=50, spread=0.1),
        "one rank, Fashion-MNIST 1,000 × 784": datasets.fashion_mnist(1_000),
    }.items():
        yield replace(compare(name, data, "median", NEVER_SLOWER), one_rank=True)

    for name, data in {
        "uniform 3,000 × 3": datasets.uniform(3_000, 3),
        "Gaussian 3,000 × 16": datasets.gaussian(3_000, 16),
        "blobs 3,000 × 100": datasets.blobs(3_000, 100, blobs=50, spread=2),
    }.items():
        yield compare(name, data, "median", ORDINARY_INPUT)

    matrix = datasets.blobs(3_000, 10, blobs=50, spread=0.5).derive("matrix", similarity_matrix)
    yield compare("similarities 3,000 × 3,000", matrix, "median", ORDINARY_INPUT, similarities=True)

    for file in UCI_FILES:
        sample = datasets.uci(file).sample(3_000)
        row = compare(f"UCI {file}, 3,000 rows", sample, "median", ORDINARY_INPUT)
        yield replace(row, check=as_good_exemplars)
