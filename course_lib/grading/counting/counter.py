"""Runs a case without the meter for as long as the meter could have nothing to say.

Ticks bound the steps of the learner's and the case's own code, and time bounds those of libraries.
The meter takes over, in mid-run, once the ticks pass the budget, the stack grows deep, something is
imported or ruled-out code is called. If the bounds and the meter's count together pass the budget,
the case is run again under the meter alone. So only the meter's own count ever fails a case.
"""

import builtins
import math
import re
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from itertools import chain, repeat
from operator import length_hint
from typing import Any

from course_lib.checks.probe import Codes, Observation, Request, Stage
from course_lib.grading.counting.ticks import STEPS_A_TICK, TICK
from course_lib.grading.counting.tripwires import Tripwires
from course_lib.viz.meter import Meter, Room, Rules, deeper_than, is_library_name

Names = Mapping[str, Any]

_TICKS_A_LOOK = 256
_SHALLOW = 200
"""Frames. From this depth, the ticks before the next look cannot reach the meter's own limit."""
_QUICKEST_CALL = 20e-9
"""Seconds. A call into a library is one step, and takes longer than this."""
_BEYOND_TICKS = re.compile(r"(?:exec|eval|compile|yield|await)\b")
"""Code made from text has no ticks, and neither has the resuming of a generator."""
# Windows counts CPU time in steps of 16 ms.
_clock = time.perf_counter if sys.platform == "win32" else time.thread_time
_BUILTINS = vars(builtins)
_IDLE = repeat(True).__next__


class _DormantMeter(Meter):
    running = awake = False
    bound = 0.0
    """On the steps that were taken before the meter woke."""
    _ticks, _unused = 0, repeat(True, 0)

    def __init__(self, room: Room, budget: int, rules: Rules, tripwires: Tripwires) -> None:
        self.room, self.budget, self.rules, self._tripwires = room, budget, rules, tripwires

    def __enter__(self) -> None:
        self._began, self.running = _clock(), True
        _BUILTINS[TICK] = chain.from_iterable(iter(self._look, None)).__next__

    def __exit__(self, *_: object) -> None:
        self.running = False
        if self.awake:
            super().__exit__()
        else:
            self._stop_ticking()

    def _look(self) -> Iterator[bool]:
        if self._ticks and (self._ticks * STEPS_A_TICK > self.budget or deeper_than(_SHALLOW)):
            self.wake()
        self._ticks += _TICKS_A_LOOK
        self._unused = repeat(True, _TICKS_A_LOOK)
        return self._unused

    def _stop_ticking(self) -> None:
        _BUILTINS[TICK] = _IDLE
        ticks, seconds = self._ticks - length_hint(self._unused), _clock() - self._began
        self.bound += ticks * STEPS_A_TICK + seconds / _QUICKEST_CALL

    def wake(self) -> None:
        if threading.current_thread() is not threading.main_thread():
            self.bound = math.inf  # The meter cannot be started from here.
        elif self.running and not self.awake:
            self.awake = True
            self._stop_ticking()
            self._tripwires.disarm()
            super().__enter__()


class Counter:
    """One for each process that runs a notebook."""

    def __init__(self) -> None:
        self.tripwires = Tripwires(self._wake)
        self.ticking = True
        """Whether all the learner's code has ticks. If not, the meter runs every case."""
        self._meter: _DormantMeter | None = None
        _BUILTINS[TICK] = _IDLE

    def watch_imports(self) -> None:
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """Python asks this about every module that it has yet to load."""
        self.ticking = self.ticking and is_library_name(name)
        self._wake()

    def before_cell(self, source: str) -> None:
        self.tripwires.disarm()
        self.ticking = self.ticking and not _BEYOND_TICKS.search(source)

    def metered(self, stage: Stage, names: Names, request: Request, codes: Codes) -> Observation:
        """Run a case as a notebook's check does."""
        self.tripwires.disarm()
        return stage.observe(names, request, codes, stage.meter(request))

    def quickly(self, stage: Stage, names: Names, request: Request, codes: Codes) -> Observation:
        """To the same effect, except that a loop that has no ticks is never stopped."""
        # A banned function may be made during the case, by an allowed one, and so have no wire.
        if request.banned or not self.ticking:
            return self.metered(stage, names, request, codes)
        rules = Rules.of(request.allowed, request.banned)
        if self.tripwires.rules is not rules:
            self.tripwires.arm(rules)
        meter = self._meter = _DormantMeter(stage, request.steps, rules, self.tripwires)
        seen = stage.observe(names, request, codes, meter)
        if meter.steps <= request.steps < meter.steps + meter.bound:
            again = self.metered(stage, names, request, codes)
            if again.outcome in ("overran", "delegated"):
                return again
        return seen

    def _wake(self) -> None:
        if self._meter:
            self._meter.wake()
