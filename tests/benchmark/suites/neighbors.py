"""Exact neighbour search against Faiss, SciPy, pykdtree, oneDAL and scikit-learn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import faiss
import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors
from sklearnex.neighbors import NearestNeighbors as OneDalNeighbors

from ..datasets import UCI_FILES, Dataset, Datasets, Precision
from ..driver import Argument, Array, Run
from ..rows import (
    NEVER_SLOWER,
    ORDINARY_INPUT,
    Comparison,
    OwnVariants,
    Row,
    Target,
    Verdict,
    byte_dot_product_target,
    scaling_rows,
)

CHECKED_QUERIES = 40
AUTO_WITHIN_A_FIFTH = Target(0.834)


@dataclass(frozen=True)
class Search:
    """Without queries, every point is searched for, and the peers find it among its neighbours."""

    references: Dataset
    queries: Dataset | None = None
    k: int = 0
    radius: float = 0
    metric: str = "euclidean"

    def arguments(self) -> list[Argument]:
        wanted = ("--k", str(self.k)) if self.k else ("--radius", str(self.radius))
        queries: list[Argument] = ["--queries", self.queries] if self.queries else []
        return ["neighbors", self.references, *queries, *wanted, "--metric", self.metric]

    def load(self) -> tuple[Array, Array]:
        references = self.references.load()
        return references, self.queries.load() if self.queries else references

    @property
    def peer_k(self) -> int:
        return self.k + (self.queries is None)


Call = Callable[[], object]


def with_faiss(search: Search, _: Run) -> Call:
    # It has only float32. The conversion is left out of its time.
    references, queries = (np.array(rows, np.float32) for rows in search.load())
    metric = {
        "euclidean": faiss.METRIC_L2,
        "manhattan": faiss.METRIC_L1,
        "cosine": faiss.METRIC_INNER_PRODUCT,
    }[search.metric]

    def call() -> object:
        if search.metric == "cosine":
            faiss.normalize_L2(references)
            faiss.normalize_L2(queries)
        index = faiss.IndexFlat(references.shape[1], metric)
        index.add(references)
        if search.k:
            return index.search(queries, search.peer_k)
        return index.range_search(queries, search.radius**2)

    return call


def with_scipy(search: Search, _: Run) -> Call:
    references, queries = search.load()
    power = 1 if search.metric == "manhattan" else 2

    def call() -> object:
        tree = cKDTree(references, balanced_tree=False)
        if search.k:
            return tree.query(queries, search.peer_k, p=power, workers=-1)
        return tree.query_ball_point(queries, search.radius, p=power, workers=-1)

    return call


def with_pykdtree(search: Search, _: Run) -> Call:
    references, queries = search.load()
    return lambda: KDTree(references).query(queries, search.peer_k)


def with_estimator(estimator: type, search: Search, _: Run) -> Call:
    references, queries = search.load()
    model = estimator(n_neighbors=search.peer_k or 1, metric=search.metric, n_jobs=-1)
    if search.k:
        return lambda: model.fit(references).kneighbors(queries)
    return lambda: model.fit(references).radius_neighbors(queries, search.radius)


PEERS: dict[str, Callable[[Search, Run], Call]] = {
    "Faiss": with_faiss,
    "SciPy": with_scipy,
    "pykdtree": with_pykdtree,
    "oneDAL": partial(with_estimator, OneDalNeighbors),
    "scikit-learn": partial(with_estimator, NearestNeighbors),
}
TREES = ("pykdtree", "SciPy", "oneDAL")
SCANS = ("Faiss", "oneDAL")


def is_exact(search: Search, ours: Run, _: object) -> Verdict:
    """The peers round, so some queries are checked against every distance in float64 instead."""
    references, queries = search.load()
    rows = np.linspace(0, len(queries) - 1, CHECKED_QUERIES).astype(np.int64)
    metric = search.metric.replace("manhattan", "cityblock")
    offsets = ours.arrays.get("offsets", np.arange(len(queries) + 1) * search.k)
    for row, distances in zip(rows, cdist(queries[rows], references, metric), strict=True):
        if search.queries is None:
            distances[row] = np.inf
        count = search.k or np.count_nonzero(distances <= search.radius)
        places = slice(offsets[row], offsets[row + 1])
        found = ours.arrays["distances"].ravel()[places]
        named = distances[ours.arrays["indices"].ravel()[places]]
        wanted = np.sort(np.partition(distances, count)[:count])
        if len(found) != count or not np.allclose([found, named], wanted, rtol=1e-12, atol=1e-14):
            return Verdict(False, f"query {row} has other neighbours")
    return Verdict(True, f"{CHECKED_QUERIES} queries exact")


def compare(
    name: str, search: Search, peers: Sequence[str], target: Target = ORDINARY_INPUT
) -> Comparison[object]:
    wanted = f"k = {search.k:,}" if search.k else f"radius {search.radius:g}"
    metric = "" if search.metric == "euclidean" else f", {search.metric}"
    return Comparison(
        f"{name}, {wanted}{metric}",
        search.arguments(),
        {peer: partial(PEERS[peer], search) for peer in peers},
        partial(is_exact, search),
        target,
    )


def gaussian(
    datasets: Datasets, count: int, queries: int, dims: int, precision: Precision, k: int
) -> Search:
    return Search(
        datasets.gaussian(count, dims, precision), datasets.gaussian(queries, dims, precision), k
    )


def headline_rows(datasets: Datasets) -> Iterator[Row]:
    train = datasets.fashion_mnist(60_000, "float32")
    test = datasets.fashion_mnist(10_000, "float32", "t10k")
    by_bytes = byte_dot_product_target(4)
    cases: list[tuple[str, Search, Sequence[str], Target]] = [
        (
            "Fashion-MNIST 60,000 × 784 f32, 10,000 queries",
            Search(train, test, 10),
            SCANS,
            by_bytes,
        ),
        (
            "Gaussian 200,000 × 128 f32, 10,000 queries",
            gaussian(datasets, 200_000, 10_000, 128, "float32", 10),
            SCANS,
            by_bytes,
        ),
        ("uniform 2M × 3", Search(datasets.uniform(2_000_000, 3), k=16), TREES, Target(8)),
        ("uniform 200,000 × 10", Search(datasets.uniform(200_000, 10), k=10), TREES, Target(8)),
    ]
    for name, search, peers, target in cases:
        yield compare(f"headline, {name}", search, peers, target)
    rotated = Search(train.rotated(), test.rotated(), 10)
    yield compare("headline, rotated Fashion-MNIST", rotated, SCANS, by_bytes)

    blobs = datasets.blobs(100_000, 64, blobs=200, spread=0.1)
    searches = {name: search for name, search, _, _ in cases}
    searches["tight blobs 100,000 × 64"] = Search(blobs, k=10)
    for name, search in searches.items():
        yield from scaling_rows(name, search.arguments())
        methods = {method: ["--method", method] for method in ("ring", "grid", "tree")}
        yield OwnVariants(
            f"auto on two ranks, {name}", search.arguments(), methods, AUTO_WITHIN_A_FIFTH
        )


def sweep_rows(datasets: Datasets) -> Iterator[Row]:
    sizes: list[tuple[int, int, int, Sequence[str]]] = [
        (2, 300_000, 300_000, TREES),
        (5, 100_000, 50_000, TREES),
        (16, 50_000, 10_000, SCANS),
        (50, 50_000, 5_000, SCANS),
        (200, 30_000, 3_000, SCANS),
        (1_000, 20_000, 2_000, SCANS),
    ]
    precisions: list[Precision] = ["float32", "float64"]
    for dims, count, queries, peers in sizes:
        for precision in precisions:
            for k in (1, 10, 1_000):
                asked = min(queries, 3_000) if k == 1_000 else queries
                search = gaussian(datasets, count + 1, asked, dims, precision, k)
                yield compare(f"sweep, {count:,} × {dims:,} {precision}", search, peers)

    narrow = Search(datasets.uniform(300_000, 3), k=10)
    wide = gaussian(datasets, 50_001, 3_000, 100, "float32", 10)
    by_radius = ("SciPy", "scikit-learn")
    yield compare("sweep, 300,000 × 3", replace(narrow, k=0, radius=0.03), by_radius)
    yield compare("sweep, 300,000 × 3", replace(narrow, metric="manhattan"), ("SciPy", "oneDAL"))
    yield compare("sweep, 50,000 × 100", replace(wide, k=0, radius=11.3), ("Faiss", "scikit-learn"))
    for metric in ("manhattan", "cosine"):
        yield compare("sweep, 50,000 × 100", replace(wide, metric=metric), SCANS)


def rows(datasets: Datasets) -> Iterator[Row]:
    yield from headline_rows(datasets)
    yield from sweep_rows(datasets)
    for file in UCI_FILES:
        peers = [*TREES, "Faiss"] if file == "letter" else TREES
        yield compare(f"UCI {file}", Search(datasets.uci(file), k=10), peers)
    for dims, peers in [(3, TREES), (100, SCANS)]:
        search = Search(datasets.uniform(1_000, dims), k=10)
        yield replace(
            compare(f"one rank, 1,000 × {dims}", search, peers, NEVER_SLOWER), one_rank=True
        )
