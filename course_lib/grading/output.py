"""Writing files and terminal lines in which other people's text stays text."""

import csv
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

Item = TypeVar("Item")

_SECONDS_A_FRAME = 0.1
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""Spell out what would steer a terminal or reverse the line.

    >>> print(printable("\x1b[2Jada"))
    \x1b[2Jada
    """
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def terminal() -> Console:
    """A console that reads no markup."""
    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[Iterable[Item], int], Iterator[Item]]]:
    """Says "Reading", and gives a function that counts the graded items as they go by.

    It starts no thread of its own, so that workers can be forked.
    """
    errors = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(
        *columns, console=errors, auto_refresh=False, transient=True, disable=not errors.is_terminal
    )

    def track(items: Iterable[Item], total: int) -> Iterator[Item]:
        bar.update(task, description="Grading", total=total, refresh=True)
        drawn = time.monotonic()
        for item in items:
            bar.advance(task)
            if time.monotonic() > drawn + _SECONDS_A_FRAME:
                bar.refresh()
                drawn = time.monotonic()
            yield item

    with bar:
        task = bar.add_task("Reading", total=None)
        yield track


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Write a file whole or not at all."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("w", encoding=encoding, errors="surrogateescape", newline="") as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # Where the list separator is a semicolon, Excel starts a cell after one, quoted or not.
    return re.sub(r'(^|[;\t\n])(?=[ "]*[=+@-])', r"\1'", printable(cell))


@contextmanager
def spreadsheet(path: Path, *header: str) -> Iterator[Callable[[Iterable[object]], object]]:
    """Gives a function that adds a row. Excel needs the byte-order mark to read UTF-8."""
    with replacing(path, "utf-8-sig") as stream:
        writer = csv.writer(stream)
        writer.writerow(header)
        yield lambda row: writer.writerow(map(_inert, row))
