"""Fair timing: the sides take turns, and each is judged by its median."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

DEFAULT_REPEATS = 5
# Unless the user asks for a number of repeats, a side that has run this long is not run again.
PATIENCE_SECONDS = 20.0

Answer = TypeVar("Answer")


@dataclass
class Side(Generic[Answer]):
    """One contestant. `run` returns the seconds that count, and the answer."""

    run: Callable[[], tuple[float, Answer]]
    times: list[float] = field(default_factory=list)
    answer: Answer = field(init=False)

    def take_turn(self) -> None:
        seconds, self.answer = self.run()
        self.times.append(seconds)

    def wants_turn(self, repeats: int | None) -> bool:
        if repeats is not None:
            return len(self.times) < repeats
        return len(self.times) < DEFAULT_REPEATS and sum(self.times) < PATIENCE_SECONDS

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


def wall_clock_side(solve: Callable[[], Answer]) -> Side[Answer]:
    def run() -> tuple[float, Answer]:
        start = time.perf_counter()
        answer = solve()
        return time.perf_counter() - start, answer

    return Side(run)


def alternate(sides: Sequence[Side[Any]], repeats: int | None) -> None:
    while waiting := [side for side in sides if side.wants_turn(repeats)]:
        for side in waiting:
            side.take_turn()
