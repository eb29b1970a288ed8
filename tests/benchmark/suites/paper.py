"""Table 1 of Blasberg and Gobbert's paper on parallel affinity propagation, run again.

The paper's figures are in brackets. Its time is the one on the fewest processes that held the
problem (Table 4a), and its memory is what its three matrices need in all (Table 3a).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..datasets import Datasets
from ..rows import Outcome, Row, Settings, our_side
from ..table import duration, megabytes
from ..timing import alternate
from .affinity import arguments, finds_classes

MEBIBYTE = 2**20


class Published(NamedTuple):
    points: int
    classes: int
    preference: float
    mebibytes: int
    seconds: float
    processes: int
    iterations: int | None = None
    clusters: int | None = None
    entropy: float | None = None
    purity: float | None = None


PUBLISHED = (
    Published(500, 5, -3.38, 6, 1.71, 1, 153, 5, 0.0070, 0.9980),
    Published(1_300, 13, -8.82, 39, 9.57, 1, 131, 13, 0.0017, 0.9992),
    Published(2_500, 25, -16.78, 143, 35.29, 1, 130, 25, 0.0043, 0.9972),
    Published(4_100, 41, -27.50, 385, 95.99, 1, 131, 41, 0.0031, 0.9978),
    Published(9_150, 61, -40.82, 1_916, 498.37, 1, 135, 61, 0.0074, 0.9931),
    Published(17_000, 85, -56.85, 6_615, 1798.04, 1, 133, 85, 0.0068, 0.9912),
    Published(33_900, 113, -75.56, 26_303, 2287.98, 4, 139, 113, 0.0087, 0.9890),
    Published(65_250, 145, -96.84, 97_448, 2593.53, 16, 156, 145, 0.0121, 0.9828),
    # Table 1b, in the text that these figures were taken from, ends before this size.
    Published(126_700, 181, -120.87, 367_421, 6160.75, 32),
)

# The driver's summary and Published name these alike.
FIGURE_FORMATS = {
    "iterations": "d",
    "clusters": "d",
    "preference": ".2f",
    "entropy": ".4f",
    "purity": ".4f",
}


def beside(ours: float, published: float | None, style: str) -> str:
    return f"{ours:{style}}" if published is None else f"{ours:{style}} ({published:{style}})"


@dataclass(frozen=True)
class Reproduction:
    datasets: Datasets
    paper: Published
    columns = (*FIGURE_FORMATS, "time", "memory")

    @property
    def name(self) -> str:
        return f"N = {self.paper.points:,}, q = {self.paper.classes}"

    def measure(self, settings: Settings) -> Outcome:
        paper = self.paper
        points = self.datasets.checkerboard(paper.points, paper.classes)
        truth = self.datasets.checkerboard(paper.points, paper.classes, "classes")
        ours = our_side(settings.driver, arguments(points, "mean", "--truth", truth))
        alternate([ours], settings.repeats)

        run = ours.answer
        cells = {
            figure: beside(run.summary[figure], getattr(paper, figure), style)
            for figure, style in FIGURE_FORMATS.items()
        }
        cells["time"] = (
            f"{duration(ours.seconds)} ({duration(paper.seconds)}, p = {paper.processes})"
        )
        cells["memory"] = f"{megabytes(run.peak_bytes)} ({megabytes(paper.mebibytes * MEBIBYTE)})"
        return Outcome(cells, finds_classes(paper.classes, run).right)


def rows(datasets: Datasets) -> Iterator[Row]:
    for paper in PUBLISHED:
        yield Reproduction(datasets, paper)
