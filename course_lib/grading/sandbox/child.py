"""The process in which learners' code runs. It runs cells and cases, and knows no answers.

Requests come marshalled, and each reply is a line of JSON, which is safe to read. Before each
top-level statement of a lone cell the child also sends a dot, so that if it dies the supervisor
knows at which statement.
"""

import importlib
import json
import marshal
import os
import random
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from io import BufferedReader
from typing import Any, BinaryIO, NoReturn

import numpy.random

from course_lib.checks.catalog import find_unit
from course_lib.checks.probe import Codes, Observation, Request, observe
from course_lib.grading.counting.quick import QuickStage
from course_lib.grading.sandbox.cells import Cells
from course_lib.grading.sandbox.requests import unpacked


def preload(modules: Iterable[str]) -> None:
    """Import libraries before the clock starts. If one is broken, its cell will say so."""
    for name in modules:
        if name not in sys.modules:
            with suppress(Exception):
                module = importlib.import_module(name)
                if name == "matplotlib.pyplot":
                    module.subplots()[0].canvas.draw()  # The first figure loads fonts.
                    module.close()
                elif name.startswith("course_lib.checks.unit"):
                    find_unit(module.UNIT.id)  # As each `check` cell will.
    numpy.random.seed(0)  # A fork keeps this seed, though not that of `random`.


def run_cases(
    run: Callable[[Request, Codes], Observation], lists: Iterable[bytes]
) -> list[list[Observation]]:
    """Each case comes with its code compiled. A list ends if the answer is missing or endless."""
    found: list[list[Observation]] = []
    for cases in lists:
        found.append(seen := [])
        for request, codes in unpacked(cases):
            seen.append(run(request, codes))
            if seen[-1].outcome not in ("returned", "raised"):
                break
    return found


def answer(cells: Cells, quick: QuickStage, kind: str, body: Any, dot: Callable[[], None]) -> Any:
    match kind:
        case "hello":
            cells.ticks = body
            return {"pid": os.getpid()}
        case "cell":
            return cells.run(body[0], body[1], announce=dot)
        case "cells":
            return {"results": list(map(cells.run, body))}
        case "cases":
            return {"seen": run_cases(partial(observe, cells.names), body)}
        case "quick cases":
            with quick:
                return {"seen": run_cases(partial(quick.run, cells.names), body)}


def serve(
    cells: Cells, quick: QuickStage, requests: BufferedReader, replies: BinaryIO, scratch: str
) -> None:
    def send(data: bytes) -> None:
        replies.write(data)
        replies.flush()

    def give_up() -> NoReturn:
        send(b"\n")  # An empty reply, so that the supervisor need not find out why we ended.
        os._exit(1)

    quick.give_up = give_up
    os.chdir(scratch)
    sys.path.append(scratch)
    tempfile.tempdir = os.environ["HOME"] = os.environ["MPLCONFIGDIR"] = scratch
    random.seed(0)
    while requests.peek():
        number, kind, body = marshal.load(requests)
        reply = answer(cells, quick, kind, body, dot=lambda: send(b"."))
        send(json.dumps([number, reply], ensure_ascii=False).encode("utf-8", "replace") + b"\n")


def silence() -> None:
    """Point the standard streams at nothing: output is dropped, and `input()` finds none."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nothing, descriptor)
    os.close(nothing)


def main(scratch: str, *modules: str) -> None:
    """A child for trusted notebooks: a new interpreter with no walls, on any platform."""
    import psutil  # Here, since all that the fork server loads makes each fork slower.

    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence()
    if sys.platform == "linux":
        from course_lib.grading.sandbox.linux import die_with_parent

        die_with_parent()
    parent = psutil.Process(os.getppid())

    def leave_with_parent() -> None:
        parent.wait()
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    preload(modules)
    cells, quick = Cells(), QuickStage()
    quick.settle()
    serve(cells, quick, requests, replies, scratch)


if __name__ == "__main__":
    main(*sys.argv[1:])
