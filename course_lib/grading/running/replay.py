"""Keeps a notebook running: after a death, a fresh child replays it without the culprit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from course_lib.checks.probe import Observation, Request
from course_lib.grading.running.source import libraries_of, libraries_of_unit, named_cells
from course_lib.grading.sandbox import limits
from course_lib.grading.sandbox.launcher import Sandbox
from course_lib.grading.sandbox.replies import CellResult
from course_lib.grading.sandbox.supervisor import Stopped, Supervisor


class Point(NamedTuple):
    """A moment in a notebook's run: after so many cells, and so many statements of the next."""

    cells: int
    statements: int = 0


@dataclass
class _Run:
    """What is known of one cell."""

    seconds: float
    upto: int | None = None
    """How many statements come before the one at which it had to be stopped."""
    note: str = ""
    checks: dict[str, Point] | None = None

    def record(self, index: int, result: CellResult) -> None:
        if self.checks is None:
            self.note = self.note or _accident(result)
            self.checks = {
                key: Point(index, at) if 0 < at < result.statements else Point(index + 1)
                for key, at in result.checks.items()
            }


class Replay:
    def __init__(
        self,
        sandbox: Sandbox,
        unit_id: str,
        sources: Sequence[str],
        blame_kills: bool = False,
        quick: bool = False,
    ) -> None:
        self.cells = named_cells(sources)
        self.end = Point(len(self.cells))
        modules = [*libraries_of_unit(unit_id), *libraries_of(self.cells)]
        self._start = partial(Supervisor, sandbox, modules, blame_kills)
        self._quick = quick
        """Only the first child is quick, so that after any trouble all is as in a notebook."""
        self._unit_id = unit_id
        backwards = reversed(range(len(self.cells)))
        self._last_change = next((n for n in backwards if not self.cells[n].inert), -1)
        self._child: Supervisor | None = None
        self._at = Point(0)
        self._runs: dict[int, _Run] = {}
        self._seconds = 0.0
        self._stops = 0
        self._smooth = True
        """Whether the cells have so far run quickly and to their end."""
        self._may_run_ahead = True

    def close(self) -> None:
        if self._child:
            self._child.stop()

    def notes(self) -> list[str]:
        notes = [f"{self.cells[n].name} {run.note}" for n, run in self._runs.items() if run.note]
        if len(self._runs) < len(self.cells):
            first = self.cells[len(self._runs)].name
            notes.append(f"{first} and those after it were not run: too many before it overran.")
        return notes

    def check_points(self, part_id: str) -> list[Point]:
        """Where the part was checked, if code that could change the answer ran afterwards."""
        key = f"{self._unit_id}/{part_id}"
        points = [r.checks[key] for r in self._runs.values() if r.checks and key in r.checks]
        return [point for point in points if point.cells <= self._last_change]

    def reach(self, point: Point) -> Supervisor:
        """A child that has run the notebook as far as `point`."""
        while True:
            resumable = self._at == point or (self._at < point and not self._at.statements)
            if not (self._child and self._child.alive and resumable):
                if self._seconds > limits.NOTEBOOK_SECONDS:
                    raise Stopped("overran", "is in a notebook that takes too long to run")
                self.close()
                self._child, self._at, self._quick = self._start(self._quick), Point(0), False
                if self._smooth:
                    self._run_together(self._child, point.cells)
            while self._at < point and self._child.alive:
                index = self._at.cells
                partly = index == point.cells
                self._run(self._child, index, point.statements if partly else None)
                self._at = point if partly else Point(index + 1)
            if self._child.alive:
                return self._child

    def probes(self, point: Point, lists: Sequence[Sequence[Request]]) -> list["PartProbe"]:
        """A probe for each list of requests, which are run ahead to save time.

        If anything goes wrong with that, asking one by one will find the culprit.
        """
        seen: list[list[Observation]] = [[] for _ in lists]
        while self._may_run_ahead and any(lists):
            try:
                seen = self.reach(point).run_ahead(lists, limits.HURRIED_SECONDS)
                break
            except Stopped:
                # Each such stop costs the notebook a replay, so only a quick child's is forgiven.
                self._may_run_ahead = bool(self._child and self._child.quick)
        return [
            PartProbe(self, point, zip(requests, own, strict=False))
            for requests, own in zip(lists, seen, strict=True)
        ]

    def _run_together(self, child: Supervisor, count: int) -> None:
        """Save round trips. If anything goes wrong, running one by one will find the culprit."""
        try:
            sources = [cell.source for cell in self.cells[:count]]
            results = child.run_cells(sources, limits.HURRIED_SECONDS)
        except Stopped:
            self._smooth = False
        else:
            for index, result in enumerate(results):
                self._runs.setdefault(index, _Run(limits.CELL_SECONDS)).record(index, result)
            self._at = Point(count)
            self._seconds += child.seconds

    def _run(self, child: Supervisor, index: int, upto: int | None) -> None:
        if index not in self._runs:
            # Half of the notebook's time is kept for replays.
            if self._stops >= limits.STOPPED_CELLS or self._seconds > limits.NOTEBOOK_SECONDS / 2:
                return
            patient = self._seconds < limits.PATIENCE_SECONDS
            self._runs[index] = _Run(limits.CELL_SECONDS if patient else limits.HURRIED_SECONDS)
        run, before = self._runs[index], child.seconds
        if run.upto == 0:
            return
        try:
            result = child.run_cell(self.cells[index].source, upto or run.upto, run.seconds)
        except Stopped as stop:
            self._stops, self._smooth = self._stops + 1, False
            done = max(child.statements - 1, 0)
            first_time = run.upto is None or self._stops < limits.STOPPED_CELLS
            run.upto = min(done, (run.upto or done + 1) - 1) if first_time else 0
            run.note = f"{stop.what}, so it was stopped at that statement."
        else:
            run.record(index, result)
        finally:
            self._seconds += child.seconds - before


def _accident(result: CellResult) -> str:
    if "SystemExit" in result.exception:
        return "called `exit()`, so it was stopped at that statement."
    if "EOFError" in result.exception:
        return "waited for input, and there is none in grading."
    if result.exception:
        kind = "SyntaxError" if "SyntaxError" in result.exception else result.exception[0]
        error = f"{kind}: {result.message}".removesuffix(": ").replace("`", "'")
        return f"raised `{error}`."
    return "has a shell or install command, which was skipped." if result.skipped_command else ""


class Spent(Exception):
    """A part has used up its limits, and no more of its cases will be run."""


class PartProbe:
    """The probe for one part at one point of a notebook, with that part's own time limit."""

    def __init__(
        self, replay: Replay, point: Point, seen: Iterable[tuple[Request, Observation]] = ()
    ) -> None:
        self._replay, self._point = replay, point
        self._left = limits.PART_SECONDS
        self._stopped = False
        self._seen = dict(seen)

    def __call__(self, request: Request) -> Observation:
        if request not in self._seen:
            if self._stopped:
                raise Spent
            self._seen[request] = self._observe(request)
        return self._seen[request]

    def _observe(self, request: Request) -> Observation:
        try:
            child = self._replay.reach(self._point)
            before = child.seconds
            seen = child.observe(request, self._left)
        except Stopped as stop:
            self._stopped = True
            return Observation(stop.outcome, detail=f"This code {stop.what}.")
        self._left -= child.seconds - before
        return seen
