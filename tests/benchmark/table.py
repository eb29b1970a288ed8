"""Markdown tables, printed a line at a time because a row can take minutes."""

from collections.abc import Iterable, Sequence


def print_line(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(title: str, columns: Sequence[str]) -> None:
    print(f"\n## {title}\n")
    print_line(columns)
    print_line("---" for _ in columns)


def three_digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    return f"{three_digits(seconds)} s" if seconds >= 1 else f"{three_digits(seconds * 1e3)} ms"


def megabytes(byte_count: float) -> str:
    return f"{byte_count / 1e6:,.0f} MB"
