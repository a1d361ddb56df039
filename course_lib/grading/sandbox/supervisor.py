"""Puts requests to one child, and stops it from outside when it passes a limit."""

import marshal
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal, TypeVar

import psutil

from course_lib.checks.probe import Observation, Request
from course_lib.grading.sandbox import limits, scratch
from course_lib.grading.sandbox.launcher import Sandbox, SandboxLost
from course_lib.grading.sandbox.replies import (
    CellResult,
    read_body,
    read_cell_result,
    read_cell_results,
    read_observations,
)
from course_lib.grading.sandbox.requests import packed

Reply = TypeVar("Reply")
Lists = Sequence[Sequence[Request]]

_POLL = 0.02
_WALL_SECONDS = 600
_START_SECONDS = 120
_OUT_OF_MEMORY = f"used more than {limits.MEMORY // limits.MB} MB of memory"


class Stopped(Exception):
    """The learner's code ended its process or passed a limit. The child is gone."""

    def __init__(self, outcome: Literal["crashed", "overran"], what: str) -> None:
        self.outcome, self.what = outcome, what
        """`what` completes the sentence "This code …", and is never the child's own text."""


class Supervisor:
    """`blame_kills` counts a SIGKILL against the code, which only trusted code can send.

    A `quick` child runs ahead without the meter, and is `Stopped` if that leaves any doubt.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        modules: Sequence[str] = (),
        blame_kills: bool = False,
        quick: bool = False,
    ) -> None:
        self._scratch, self._blame_kills, self.quick = sandbox.scratch, blame_kills, quick
        self._child = sandbox.start(modules)
        self._process = psutil.Process(self._child.pid)
        self._child.line.settimeout(_POLL)
        self._looked = time.monotonic()
        self._number = self._memory = self._held_by_cells = 0
        self._asleep = self._cpu = 0.0
        self.alive = True
        self.statements = 0
        """How many statements of the last lone cell began."""
        try:
            # On Windows, the process that was started may be only a launcher.
            pid = self._ask("hello", quick, _START_SECONDS, dict)["pid"]
        except Stopped as stop:
            raise SandboxLost(f"a new child {stop.what}") from None
        if sandbox.trusted:
            self._process = psutil.Process(pid)
            self._look(silent=False)  # So that starting up is not charged to the first cell.

    @property
    def seconds(self) -> float:
        return self._cpu + self._asleep

    def run_cell(self, source: str, upto: int | None, seconds: float) -> CellResult:
        self._held_by_cells = 0
        result = self._ask("cell", (source, upto), seconds, read_cell_result)
        self._held_by_cells = self._memory
        self._stop_if_out_of_memory(result.exception)
        return result

    def run_cells(self, sources: Sequence[str], seconds: float) -> list[CellResult]:
        """In one exchange. That is quicker, but if the child is stopped it does not say where."""
        results = self._ask(
            "cells", sources, seconds, partial(read_cell_results, count=len(sources))
        )
        self._held_by_cells = self._memory
        self._stop_if_out_of_memory([name for result in results for name in result.exception])
        return results

    def observe(self, request: Request, seconds: float) -> Observation:
        """Run one case under the meter."""
        return self._observe([[request]], seconds, quickly=False)[0][0]

    def run_ahead(self, lists: Lists, seconds: float) -> list[list[Observation]]:
        """Observations of the first so many requests of each list, in one exchange."""
        return self._observe(lists, seconds, self.quick)

    def _observe(self, lists: Lists, seconds: float, quickly: bool) -> list[list[Observation]]:
        kind = "quick cases" if quickly else "cases"
        body = [packed(tuple(requests), quickly) for requests in lists]
        found = self._ask(kind, body, seconds, partial(read_observations, lists=lists))
        self._stop_if_out_of_memory([name for own in found for o in own for name in o.exception])
        return found

    def stop(self) -> int:
        """End the child, and return its exit code."""
        if not self.alive:
            return 0
        self.alive = False
        try:
            return self._child.kill()
        finally:
            self._child.line.close()

    def _stop_if_out_of_memory(self, exception: Sequence[str]) -> None:
        if "MemoryError" in exception:
            self.stop()
            raise Stopped("overran", _OUT_OF_MEMORY)

    def _ask(self, kind: str, body: Any, seconds: float, read: Callable[[Any], Reply]) -> Reply:
        self._number += 1
        request = marshal.dumps((self._number, kind, body))
        received = bytearray()
        # Cases are many and quick, so a look after each would cost more than they do.
        excess = self._exchange(request, received, self.seconds + seconds, look="cell" in kind)
        reply = bytes(received.lstrip(b"."))
        self.statements = len(received) - len(reply)
        if excess := excess or self._overfull():
            self.stop()
            raise Stopped("overran", excess)
        with suppress(ValueError, RecursionError):
            return read(read_body(reply, self._number))
        if not reply:
            self._stop_after_death()
            raise Stopped("crashed", "ended or crashed Python")
        self.stop()
        raise Stopped("crashed", "sent the grader a reply that it cannot accept")

    def _exchange(self, request: bytes, received: bytearray, deadline: float, look: bool) -> str:
        """Send a request and collect a line. If a limit is passed first, say which."""
        line, give_up = self._child.line, time.monotonic() + _WALL_SECONDS
        while time.monotonic() < give_up:
            done = silent = False
            try:
                while request:
                    request = request[line.send(request) :]
                chunk = line.recv(2**16)
                received += chunk
                done = not chunk or b"\n" in chunk or len(received) > limits.REPLY
            except TimeoutError:
                silent = True
            except ConnectionError:
                done = True
            if silent or (done and look) or time.monotonic() > self._looked + _POLL:
                if excess := self._look(silent) or ("" if done else self._overfull()):
                    return excess
                if self.seconds > deadline:
                    return "ran past its time limit"
            if done:
                return ""
        self.stop()
        raise SandboxLost("the machine is too busy to run the learner's code")

    def _stop_after_death(self) -> None:
        """Tell the code's own exit from a kill by the machine or its owner."""

        for _ in range(round(limits.CELL_SECONDS / _POLL)):
            if self._status() == psutil.STATUS_ZOMBIE:
                # Only now is the exit code not that of our own kill.
                if self.stop() in (-9, -signal.SIGTERM) and not self._blame_kills:
                    raise SandboxLost("the learner's process was killed from outside")
                return
            time.sleep(_POLL)
        self.stop()

    def _status(self) -> str:
        try:
            return str(self._process.status())
        except psutil.NoSuchProcess:
            return str(psutil.STATUS_ZOMBIE)

    def _look(self, silent: bool) -> str:
        """Bring the child's time up to date, and name any other limit that it has passed."""
        self._looked = time.monotonic()
        with suppress(psutil.NoSuchProcess), self._process.oneshot():
            before, self._cpu = self._cpu, sum(self._process.cpu_times()[:2])
            if silent and self._cpu == before:
                # Waiting for a core or for the disk is not charged. Windows cannot tell.
                sleeping = psutil.WINDOWS or self._status() == psutil.STATUS_SLEEPING
                self._asleep += _POLL * sleeping
            self._memory = self._process.memory_info().rss
            if self._memory - self._held_by_cells > limits.MEMORY:
                return _OUT_OF_MEMORY
            if self._process.num_threads() > limits.THREADS:
                return f"started more than {limits.THREADS} threads"
        return ""

    def _overfull(self) -> str:
        if scratch.overfull(self._scratch):
            return f"wrote more than {limits.DISK // limits.MB} MB or {limits.FILES:,} files"
        return ""
