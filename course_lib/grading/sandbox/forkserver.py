"""A warm interpreter that forks one confined child at a time.

A child inherits this process's memory, so nothing secret ever comes here: no seed, no hidden case
and no learner's cell. The supervisor talks to each child over a line of their own.
"""

import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from course_lib.grading.counting.quick import QuickStage
from course_lib.grading.sandbox import child, scratch
from course_lib.grading.sandbox.cells import Cells
from course_lib.grading.sandbox.warmup import warm_up

if TYPE_CHECKING:
    from course_lib.grading.sandbox.confine import Walls

MESSAGE = 65536


def _become_child(
    cells: Cells, quick: QuickStage, walls: "Walls", line: int, folder: str
) -> NoReturn:
    try:
        walls.enter()
        os.closerange(3, line)
        os.closerange(line + 1, 2**16)
        walls.seal()
        child.serve(cells, quick, os.fdopen(line, "rb"), os.fdopen(line, "wb"), folder)
    finally:
        os._exit(1)


def _serve(control: socket.socket, folder: str, run_as: str | None) -> None:
    try:
        from course_lib.grading.sandbox.confine import Walls

        walls = Walls(Path(folder), run_as)
    except Exception as error:
        control.send(f"{error}".encode(errors="replace"))
        return
    cells, quick = Cells(), QuickStage()
    warm_up(cells, quick)
    child.preload(["course_lib.grading.sandbox.breaches"])
    control.send(b"ready")
    while True:
        modules, lines, _, _ = socket.recv_fds(control, MESSAGE, 1)
        if not lines:
            return
        child.preload(modules.decode().split())
        walls.measure()
        quick.settle()
        pid = os.fork()
        if pid == 0:
            _become_child(cells, quick, walls, lines[0], folder)
        try:
            os.close(lines[0])
            control.send(b"%d" % pid)
            control.recv(MESSAGE)  # The word to stop, or the supervisor's death.
        finally:
            os.kill(pid, signal.SIGKILL)
            _, status = os.waitpid(pid, 0)
        control.send(b"%d" % os.waitstatus_to_exitcode(status))


def main(folder: str, run_as: str | None = None) -> None:
    control = socket.socket(fileno=os.dup(0))
    child.silence()
    with suppress(OSError):
        _serve(control, folder, run_as)
    scratch.remove(Path(folder))
    os._exit(0)  # There is nothing to flush, and an orderly end takes as long as a notebook.


if __name__ == "__main__":
    main(*sys.argv[1:])
