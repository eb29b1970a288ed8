"""The kinds of row that a suite lists: against peers, and against ourselves on one core."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Protocol, TypeAlias

import numpy as np

from . import machine
from .driver import Argument, Driver, Run
from .table import duration, megabytes, three_digits
from .timing import Answer, Side, alternate, wall_clock_side

# A peer loads its data and warms up, untimed, then returns the call to time. It is given our run,
# so that it can take over a setting that we chose.
Peer: TypeAlias = Callable[[Run], Callable[[], Answer]]

SPEED_COLUMNS = ("fastest peer", "its time", "ours", "memory", "ratio", "target", "answer")


@dataclass(frozen=True)
class Settings:
    driver: Driver
    repeats: int | None
    ours_only: bool


@dataclass(frozen=True)
class Outcome:
    """Cells by column, where one left out is blank. `met` is None if nothing was judged."""

    cells: Mapping[str, str]
    met: bool | None


class Row(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def columns(self) -> Sequence[str]: ...

    def measure(self, settings: Settings) -> Outcome: ...


@dataclass(frozen=True)
class Verdict:
    """Whether our answer is right, and a few words on what was compared."""

    right: bool
    evidence: str


@dataclass(frozen=True)
class Target:
    ratio: float
    peak_bytes: float | None = None

    def is_met(self, ratio: float, peak_bytes: int) -> bool:
        return ratio >= self.ratio and (self.peak_bytes is None or peak_bytes <= self.peak_bytes)

    def __str__(self) -> str:
        limit = "" if self.peak_bytes is None else f" in {megabytes(self.peak_bytes)}"
        return f"{self.ratio:g}×{limit}"


NEVER_SLOWER = Target(1)
ORDINARY_INPUT = Target(2)
TWICE_THE_CORES = Target(1.8)


def byte_dot_product_target(ratio: float) -> Target:
    """For a row whose lead over a BLAS comes from the 8-bit dot product instruction."""
    return Target(ratio if machine.has_byte_dot_product() else 1.5)


def our_side(driver: Driver, arguments: Sequence[Argument]) -> Side[Run]:
    def run() -> tuple[float, Run]:
        result = driver.solve(arguments)
        return result.seconds, result

    return Side(run)


def _our_cells(ours: Side[Run]) -> dict[str, str]:
    return {"ours": duration(ours.seconds), "memory": megabytes(ours.answer.peak_bytes)}


def _judge(
    ours: Side[Run], rival: str, rival_seconds: float, target: Target, verdict: Verdict
) -> Outcome:
    ratio = rival_seconds / ours.seconds
    cells = _our_cells(ours) | {
        "fastest peer": rival,
        "its time": duration(rival_seconds),
        "ratio": f"{three_digits(ratio)}×",
        "target": str(target),
        "answer": verdict.evidence if verdict.right else f"WRONG: {verdict.evidence}",
    }
    return Outcome(cells, verdict.right and target.is_met(ratio, ours.answer.peak_bytes))


@dataclass(frozen=True)
class Comparison(Generic[Answer]):
    """The driver with `arguments` against the fastest of `peers`.

    `check` compares our run with the answer of the first peer, so list the most trusted first.
    """

    name: str
    arguments: Sequence[Argument]
    peers: Mapping[str, Peer[Answer]]
    check: Callable[[Run, Answer], Verdict]
    target: Target
    one_rank: bool = False
    columns = SPEED_COLUMNS

    def measure(self, settings: Settings) -> Outcome:
        driver = settings.driver
        if self.one_rank:
            driver = replace(driver, ranks=1, threads=driver.ranks * driver.threads)
        ours = our_side(driver, self.arguments)
        if settings.ours_only:
            alternate([ours], settings.repeats)
            return Outcome(_our_cells(ours), met=None)

        ours.take_turn()
        peers = {name: wall_clock_side(peer(ours.answer)) for name, peer in self.peers.items()}
        alternate([*peers.values(), ours], settings.repeats)

        verdict = self.check(ours.answer, next(iter(peers.values())).answer)
        fastest = min(peers, key=lambda name: peers[name].seconds)
        return _judge(ours, fastest, peers[fastest].seconds, self.target, verdict)


def _same_output(one: Run, other: Run) -> Verdict:
    changed = [
        name
        for name, values in one.arrays.items()
        if not np.array_equal(values, other.arrays[name])
    ]
    return Verdict(not changed, f"other {', '.join(changed)}" if changed else "same output")


@dataclass(frozen=True)
class OwnVariants:
    """The driver on two ranks against the fastest of itself with more arguments."""

    name: str
    arguments: Sequence[Argument]
    variants: Mapping[str, Sequence[Argument]]
    target: Target
    columns = SPEED_COLUMNS

    def measure(self, settings: Settings) -> Outcome:
        driver = replace(settings.driver, ranks=2, threads=1)
        ours = our_side(driver, self.arguments)
        others = {
            name: our_side(driver, [*self.arguments, *more]) for name, more in self.variants.items()
        }
        alternate([ours, *others.values()], settings.repeats)
        fastest = min(others, key=lambda name: others[name].seconds)
        verdict = _same_output(ours.answer, others[fastest].answer)
        return _judge(ours, f"pclust, {fastest}", others[fastest].seconds, self.target, verdict)


@dataclass(frozen=True)
class Scaling:
    """The driver on `ranks` × `threads` against itself on one core. The bits must not change."""

    name: str
    arguments: Sequence[Argument]
    ranks: int
    threads: int
    target: Target
    columns = SPEED_COLUMNS

    def measure(self, settings: Settings) -> Outcome:
        one = our_side(replace(settings.driver, ranks=1, threads=1), self.arguments)
        many = our_side(
            replace(settings.driver, ranks=self.ranks, threads=self.threads), self.arguments
        )
        alternate([one, many], settings.repeats)

        verdict = _same_output(one.answer, many.answer)
        return _judge(many, "pclust on one core", one.seconds, self.target, verdict)


def scaling_rows(name: str, arguments: Sequence[Argument]) -> list[Row]:
    return [
        Scaling(f"two ranks, {name}", arguments, ranks=2, threads=1, target=TWICE_THE_CORES),
        Scaling(f"two threads, {name}", arguments, ranks=1, threads=2, target=TWICE_THE_CORES),
    ]
