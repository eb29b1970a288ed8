"""k-means against scikit-learn, and against Faiss on floats with many axes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import faiss
import numpy as np
from sklearn.cluster import KMeans

from ..datasets import UCI_FILES, Dataset, Datasets
from ..driver import Argument, Run
from ..rows import (
    NEVER_SLOWER,
    ORDINARY_INPUT,
    Comparison,
    Peer,
    Row,
    Target,
    Verdict,
    byte_dot_product_target,
    scaling_rows,
)

# A fitted KMeans, which has no type hints.
Model: TypeAlias = Any

ITERATIONS = 20
INERTIA_TOLERANCE = 0.01
# Ties, and the peer's float arithmetic, let the two runs drift apart.
DRIFT_TOLERANCE = 0.002


def arguments(data: Dataset, clusters: int) -> list[Argument]:
    start = data.sample(clusters)
    return ["kmeans", data, "--init", start, "--max-iterations", ITERATIONS, "--tolerance", 0]


def scikit_learn(data: Dataset, clusters: int, _: Run) -> Callable[[], Model]:
    start = data.sample(clusters).load()
    return partial(
        KMeans(clusters, init=start, n_init=1, max_iter=ITERATIONS, tol=0).fit, data.load()
    )


def scikit_learn_seeded(data: Dataset, clusters: int, _: Run) -> Callable[[], Model]:
    return partial(KMeans(clusters, random_state=0).fit, data.load())


def faiss_lloyd(data: Dataset, clusters: int, _: Run) -> Callable[[], Model]:
    points = data.load()
    model = faiss.Kmeans(
        points.shape[1], clusters, niter=ITERATIONS, max_points_per_centroid=len(points)
    )
    return partial(model.train, points, init_centroids=data.sample(clusters).load())


def same_labels(ours: Run, model: Model) -> Verdict:
    differing = np.count_nonzero(ours.arrays["labels"] != model.labels_)
    return Verdict(bool(differing == 0), f"{differing} labels differ")


def as_low_inertia(tolerance: float, ours: Run, model: Model) -> Verdict:
    excess = ours.summary["inertia"] / model.inertia_ - 1
    return Verdict(
        excess <= tolerance,
        f"inertia {excess:+.3%}, {ours.summary['iterations']} iterations against {model.n_iter_}",
    )


def lloyd(
    name: str,
    data: Dataset,
    clusters: int,
    target: Target,
    *,
    exact: bool = True,
    with_faiss: bool = False,
) -> Comparison[Model]:
    peers: dict[str, Peer[Model]] = {"scikit-learn": partial(scikit_learn, data, clusters)}
    if with_faiss:
        peers["Faiss"] = partial(faiss_lloyd, data, clusters)
    check: Callable[[Run, Model], Verdict] = partial(as_low_inertia, DRIFT_TOLERANCE)
    if exact:
        check = same_labels
    return Comparison(f"{name}, k = {clusters:,}", arguments(data, clusters), peers, check, target)


def default_fit(name: str, data: Dataset, clusters: int, target: Target) -> Comparison[Model]:
    return Comparison(
        f"default fit, {name}, k = {clusters:,}",
        ["kmeans", data, "--clusters", clusters],
        {"scikit-learn": partial(scikit_learn_seeded, data, clusters)},
        partial(as_low_inertia, INERTIA_TOLERANCE),
        target,
    )


def headline_rows(datasets: Datasets) -> Iterator[Row]:
    fashion = datasets.fashion_mnist(60_000, "float32")
    blobs = datasets.blobs(200_000, 128, 500, 1.5, "float32")
    for name, data, clusters, target, exact, with_faiss in [
        ("blobs 1M × 100", datasets.blobs(1_000_000, 100, 50, 2), 16, Target(3), True, False),
        ("Fashion-MNIST", fashion, 256, byte_dot_product_target(4), False, True),
        ("blobs 200,000 × 128", blobs, 2_048, byte_dot_product_target(5), False, True),
        ("uniform 2M × 3", datasets.uniform(2_000_000, 3, "float32"), 256, Target(8), False, False),
    ]:
        yield lloyd(name, data, clusters, target, exact=exact, with_faiss=with_faiss)
        yield default_fit(name, data, clusters, Target(5))
        yield from scaling_rows(name, arguments(data, clusters))
    yield lloyd(
        "rotated Fashion-MNIST",
        fashion.rotated(),
        256,
        byte_dot_product_target(4),
        exact=False,
        with_faiss=True,
    )


def sweep_rows(datasets: Datasets) -> Iterator[Row]:
    """Chandramohan's sweep, over the points and then over k, on noise that no bound prunes."""
    small = datasets.uniform(1_000, 100)
    yield replace(lloyd("one rank, noise 1,000 × 100", small, 16, NEVER_SLOWER), one_rank=True)
    for count in [10_000, 100_000, 1_000_000]:
        yield lloyd(f"noise {count:,} × 100", datasets.uniform(count, 100), 16, ORDINARY_INPUT)
    data = datasets.uniform(100_000, 100)
    for clusters in [4, 64, 256]:
        yield lloyd("noise 100,000 × 100", data, clusters, ORDINARY_INPUT)
        yield from scaling_rows(f"noise 100,000 × 100, k = {clusters}", arguments(data, clusters))


def rows(datasets: Datasets) -> Iterator[Row]:
    yield from headline_rows(datasets)
    yield from sweep_rows(datasets)
    for file in UCI_FILES:
        yield lloyd(f"UCI {file}", datasets.uci(file), 26, ORDINARY_INPUT, exact=False)
