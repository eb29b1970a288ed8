"""The command line: picks rows, measures them and prints a table for each suite."""

import argparse
import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from . import machine, suites, table
from .datasets import UCI_FILES, Datasets, MissingDataError
from .driver import Driver, DriverError
from .rows import Row, Settings
from .timing import DEFAULT_REPEATS

MET_WORDS = {True: "yes", False: "NO", None: ""}


def positive_integer(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tests/benchmark/run",
        description="Times pclust beside its fastest peers and checks the answers. Nothing else "
        "should run meanwhile. Exits with 1 if an answer is wrong or a target is missed.",
    )
    add = parser.add_argument
    uci_files = ", ".join(file for file, _, _ in UCI_FILES.values())
    add(
        "patterns",
        nargs="*",
        metavar="PATTERN",
        help="a suite, or part of a line of --list, where * stands for anything (default: all)",
    )
    add("--list", action="store_true", help="name the rows and stop")
    add("--ours-only", action="store_true", help="leave the peers out, for quick tuning")
    add("--ranks", type=positive_integer, default=1, help="our ranks (default: 1)")
    add("--threads", type=positive_integer, help="threads per rank (default: fill the cores)")
    add(
        "--repeats",
        type=positive_integer,
        help=f"runs of each side (default: {DEFAULT_REPEATS}, or fewer if it is slow)",
    )
    add("--data", type=Path, metavar="DIR", help=f"a folder with the UCI files {uci_files}")
    # tests/benchmark/run supplies both, and the user's own come later and win.
    add("--driver", type=Path, metavar="PATH", help="time this pclust instead of building one")
    add("--cache", type=Path, metavar="DIR", help="where to keep the data sets")
    return parser


def matching(everything: Mapping[str, Sequence[Row]], pattern: str) -> set[tuple[str, str]]:
    """The suite and name of each row that the pattern selects."""
    wildcard = f"{pattern}: *" if pattern in everything else f"*{pattern}*"
    return {
        (suite, row.name)
        for suite, rows in everything.items()
        for row in rows
        if fnmatchcase(f"{suite}: {row.name}".lower(), wildcard.lower())
    }


def select(everything: Mapping[str, Sequence[Row]], patterns: list[str]) -> dict[str, list[Row]]:
    wanted: set[tuple[str, str]] = set()
    for pattern in patterns or ["*"]:
        found = matching(everything, pattern)
        if not found:
            make_parser().error(f"no row matches '{pattern}'; see --list")
        wanted |= found
    return {
        suite: chosen
        for suite, rows in everything.items()
        if (chosen := [row for row in rows if (suite, row.name) in wanted])
    }


def measure_suite(suite: str, rows: Sequence[Row], settings: Settings) -> bool:
    """Prints the suite's table, and returns whether no row failed."""
    columns = list(dict.fromkeys(column for row in rows for column in row.columns))
    blanks = [""] * len(columns)
    table.print_header(suite, ["row", *columns, "met"])
    passed = True
    for row in rows:
        try:
            outcome = row.measure(settings)
        except MissingDataError as error:
            table.print_line([row.name, *blanks, f"skipped: {error}"])
        except DriverError as error:
            print(error, file=sys.stderr)
            table.print_line([row.name, *blanks, "NO: the driver failed"])
            passed = False
        else:
            cells = [outcome.cells.get(column, "") for column in columns]
            table.print_line([row.name, *cells, MET_WORDS[outcome.met]])
            passed &= outcome.met is not False
    return passed


def main() -> int:
    options = make_parser().parse_intermixed_args()
    threads = options.threads or max(1, machine.cores() // options.ranks)
    launcher = shlex.split(os.environ["MPIEXEC"])
    driver = Driver(options.driver.resolve(), launcher, options.ranks, threads)
    chosen = select(
        suites.discover(Datasets(options.cache, driver, options.data)), options.patterns
    )

    if options.list:
        print("\n".join(f"{suite}: {row.name}" for suite, rows in chosen.items() for row in rows))
        return 0

    print(f"- Processor: {machine.describe_processor()}")
    print(f"- Peers' BLAS: {machine.describe_blas()}")
    print(f"- pclust: {driver.ranks} × {driver.threads} (ranks × threads)")
    settings = Settings(driver, options.repeats, options.ours_only)
    passed = [measure_suite(suite, rows, settings) for suite, rows in chosen.items()]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
