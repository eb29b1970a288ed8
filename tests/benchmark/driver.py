"""Our side: starts the pclust driver and collects what it wrote."""

import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Argument: TypeAlias = str | float | os.PathLike[str]


class DriverError(Exception):
    """The driver failed; the message is what it printed."""


@dataclass(frozen=True)
class Run:
    """The driver's summary.json, and its arrays by name, such as "labels"."""

    summary: dict[str, Any]
    arrays: dict[str, Array]

    @property
    def seconds(self) -> float:
        return float(self.summary["solve_seconds"])

    @property
    def peak_bytes(self) -> int:
        """Over all ranks, from above: the summary has the peak of the largest one."""
        return int(self.summary["peak_memory_bytes"] * self.summary["ranks"])


@dataclass(frozen=True)
class Driver:
    program: Path
    launcher: Sequence[str]
    ranks: int
    threads: int
    # Taken before any peer runs, since some set variables that would steer OpenMP or MPI.
    environment: dict[str, str] = field(default_factory=os.environ.copy)

    def solve(self, arguments: Sequence[Argument]) -> Run:
        return self.run([*arguments, "--threads", self.threads])

    def run(self, arguments: Sequence[Argument]) -> Run:
        environment = dict(self.environment)
        if self.threads > 1:
            # Open MPI would bind all of a rank's threads to one core.
            environment["OMPI_MCA_hwloc_base_binding_policy"] = "none"

        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            words: list[Argument] = ["-n", self.ranks, self.program, *arguments, "--out", folder]
            command = [*self.launcher, *map(_text, words)]
            finished = subprocess.run(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=False,
            )
            if finished.returncode != 0:
                raise DriverError(f"{shlex.join(command)}\n{finished.stderr}")
            return Run(
                json.loads((folder / "summary.json").read_text()),
                {path.stem: np.load(path) for path in folder.glob("*.npy")},
            )


def _text(argument: Argument) -> str:
    return os.fspath(argument) if isinstance(argument, os.PathLike) else str(argument)
