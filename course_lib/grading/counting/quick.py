"""Runs cases without the meter, and gives up as soon as the meter could have something to say.

Ticks bound the steps of the learner's and the case's own code, and time bounds those of libraries.
Giving up ends the process, and a fresh one with no ticks then runs the cases under the meter. So
neither a bound nor the clock ever fails a case.
"""

import builtins
import gc
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, repeat
from operator import length_hint
from typing import Any, NoReturn

from course_lib.checks.model import Unit
from course_lib.checks.probe import Codes, Observation, Request, Stage
from course_lib.grading.counting.ticks import STEPS_A_TICK, TICK
from course_lib.grading.counting.tripwires import Tripwires
from course_lib.viz.meter import RECURSION_ROOM, Rules, deeper_than, is_library_name

GiveUp = Callable[[], NoReturn]

_TICKS_A_LOOK = 256
_SHALLOW = 200
"""Frames. From this depth, the ticks before the next look cannot reach the meter's own limit."""
_QUICKEST_CALL = 20e-9
"""Seconds. A call into a library is one step, and takes longer than this."""
# Code made from text has no ticks, nor has the resuming of a generator. numba cannot compile one.
_BEYOND_TICKS = re.compile(r"(?:exec|eval|compile|yield|await|numba)\b")
# Windows counts CPU time in steps of 16 ms.
_clock = time.perf_counter if sys.platform == "win32" else time.thread_time
_BUILTINS = vars(builtins)
_IDLE = repeat(True).__next__


def can_run_quickly(unit: Unit, cells: Iterable[str]) -> bool:
    # A banned function may be made during a case, by an allowed one, and so have no wire.
    return not any(part.banned for part in unit.parts) and not any(map(_BEYOND_TICKS.search, cells))


class _Estimate:
    """Stands in for the meter during one case."""

    steps, delegate = 0, ""
    _ticks, _unused = 0, repeat(True, 0)

    def __init__(self, budget: int, give_up: GiveUp) -> None:
        self.budget, self._give_up = budget, give_up

    def __enter__(self) -> None:
        self._began = _clock()
        _BUILTINS[TICK] = chain.from_iterable(iter(self._look, None)).__next__

    def __exit__(self, *_: object) -> None:
        _BUILTINS[TICK] = _IDLE
        ticks, seconds = self._ticks - length_hint(self._unused), _clock() - self._began
        if ticks * STEPS_A_TICK + seconds / _QUICKEST_CALL > self.budget:
            self._give_up()

    def _look(self) -> Iterator[bool]:
        if self._ticks and (self._ticks * STEPS_A_TICK > self.budget or deeper_than(_SHALLOW)):
            self._give_up()
        self._ticks += _TICKS_A_LOOK
        self._unused = repeat(True, _TICKS_A_LOOK)
        return self._unused


class QuickStage(Stage):
    """Many cases share it, where under the meter each has a stage of its own."""

    give_up: GiveUp

    def __init__(self) -> None:
        self._tripwires = Tripwires(self._on_trip)
        _BUILTINS[TICK] = _IDLE

    def _on_trip(self) -> None:
        if _BUILTINS[TICK] is not _IDLE:  # Or no case is running, and we are describing its result.
            self.give_up()

    def settle(self) -> None:
        """Take stock of what is loaded before any learner's code runs."""
        self._tripwires.lay()
        self._loaded = len(sys.modules)
        gc.freeze()  # So no search meets it again, and no child's collector copies every page.

    def __enter__(self) -> "QuickStage":
        if not all(map(is_library_name, list(sys.modules)[self._loaded :])):
            self.give_up()  # The meter would count that code's lines, and it has no ticks.
        super().__enter__()
        self._set_limit(self.depth + RECURSION_ROOM)  # For recursion that has no ticks.
        self._filters, self._settings = list(warnings.filters), _settings()
        sys.meta_path.insert(0, self)
        return self

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)
        self._tripwires.disarm()
        super().__exit__()

    def find_spec(self, name: str, path: object = None, target: object = None) -> NoReturn:
        """Python asks this about a module that it has yet to load, and that so has no wires."""
        self.give_up()

    def run(self, notebook: Mapping[str, Any], request: Request, codes: Codes) -> Observation:
        self._tripwires.arm(Rules.of(request.allowed, request.banned))
        seen = self.observe(notebook, request, codes, _Estimate(request.steps, self.give_up))
        unsettled = _settings() != self._settings or warnings.filters != self._filters
        if unsettled or "RecursionError" in seen.exception:
            self.give_up()
        return seen


def _settings() -> tuple[object, ...]:
    return sys.stdout, sys.stderr, sys.getrecursionlimit()
