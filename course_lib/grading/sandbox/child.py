"""The process in which learners' code runs. It runs cells and cases, and knows no answers.

Requests come marshalled, and each reply is a line of JSON, which is safe to read. Before each
top-level statement of a lone cell the child also sends a dot, so that if it dies the supervisor
knows at which statement.
"""

import gc
import importlib
import json
import marshal
import os
import random
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from io import BufferedReader
from typing import Any, BinaryIO

import numpy.random

from course_lib.checks.probe import Observation, Stage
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


def run_cases(cells: Cells, lists: Iterable[bytes], quickly: bool) -> list[list[Observation]]:
    """Each case comes with its code compiled. A list ends if the answer is missing or endless."""
    observe = cells.counter.quickly if quickly else cells.counter.metered
    found: list[list[Observation]] = []
    with Stage() as stage:
        for cases in lists:
            found.append(seen := [])
            for request, codes in unpacked(cases):
                seen.append(observe(stage, cells.names, request, codes))
                if seen[-1].outcome not in ("returned", "raised"):
                    break
    return found


def serve(cells: Cells, requests: BufferedReader, replies: BinaryIO, scratch: str) -> None:
    def send(data: bytes) -> None:
        replies.write(data)
        replies.flush()

    os.chdir(scratch)
    sys.path.append(scratch)
    tempfile.tempdir = os.environ["HOME"] = os.environ["MPLCONFIGDIR"] = scratch
    random.seed(0)
    numpy.random.seed(0)
    cells.counter.watch_imports()
    while requests.peek():
        number, kind, body = marshal.load(requests)
        reply: dict[str, Any] = {"pid": os.getpid()}
        if kind == "cell":
            reply = cells.run(body[0], body[1], announce=lambda: send(b"."))
        elif kind == "cells":
            reply = {"results": list(map(cells.run, body))}
        elif kind == "cases":
            reply = {"seen": run_cases(cells, *body)}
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
    cells = Cells()
    cells.counter.tripwires.lay()
    gc.freeze()  # So that the next search for functions is short.
    serve(cells, requests, replies, scratch)


if __name__ == "__main__":
    main(*sys.argv[1:])
