"""Watches running code: counts its steps, stops it at a budget, and notices delegation."""

import dis
import gc
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from types import CodeType, FrameType
from typing import Any, NamedTuple, NoReturn

RECURSION_ROOM = 1000
_CALLS_A_LOOK = 32
"""Calls between two looks at the depth of the stack."""
_LIBRARIES = sys.stdlib_module_names | {"course_lib", "numpy", "IPython", "ipykernel"}
_SOLVERS = (
    *("course_lib", "graphlib", "networkx", "toposort", "micrograd", "autograd", "torch", "jax"),
    *("tensorflow", "tinygrad", "casadi", "sympy", "mpmath", "scipy", "sklearn", "numdifftools"),
)
_MACHINERY = ("course_lib.checks.", "course_lib.viz.", "course_lib.grading.")
# Python 3.11 compiles `while True: pass` to this one instruction, and reports no line for it.
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])
_JUMPS_BACK = {code for name, code in dis.opmap.items() if "BACKWARD" in name}
_STEPS_TO_CLEAR_UP = 5000
"""For `finally` blocks, after the first `Stop`. Past these, every line is stopped."""
_STEPS_TO_IMPORT = 5_000_000
_FUNCTIONS_KEPT = 4096
_STRAIGHT_CALL = 3
"""A function with no loop must end. It is charged a call, a line and a return, and not followed."""


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def is_library_name(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def is_library(frame: FrameType) -> bool:
    return is_library_name(module_of(frame))


def _dotted(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"{name}." for name in names)


@lru_cache(maxsize=4096)
def is_solver(name: str) -> bool:
    """Whether the module or function could do a learner's work."""
    return name.partition(".")[0] in _SOLVERS and not f"{name}.".startswith(_MACHINERY)


class Rules(NamedTuple):
    """What an answer may call. Each name ends in a dot, and covers all that lies under it."""

    allowed: tuple[str, ...] = ()
    banned: tuple[str, ...] = ()

    @classmethod
    def of(cls, allowed: Sequence[str], banned: Sequence[str]) -> "Rules":
        return _rules(tuple(allowed), tuple(banned))

    def forbid(self, name: str) -> bool:
        dotted = f"{name}."
        return dotted.startswith(self.banned) or (
            not dotted.startswith(self.allowed) and is_solver(name)
        )


@lru_cache(maxsize=64)
def _rules(allowed: tuple[str, ...], banned: tuple[str, ...]) -> Rules:
    return Rules(_dotted(allowed), _dotted(banned))


class _Function(NamedTuple):
    """What the meter needs to know of a function."""

    straight: bool
    """It is the learner's, and has no loop."""
    loops: bool
    """It is the learner's, and has one."""
    spins: bool
    imports: bool
    ruled_out: str
    code: CodeType


@lru_cache(maxsize=16)
def _functions_met(rules: Rules) -> dict[int, _Function]:
    """By id, because hashing a code object is slow. Holding the object keeps its id its own."""
    return {}


def called_by_answer(frame: FrameType) -> bool:
    caller = frame.f_back
    while caller and not is_solver(module := module_of(caller)) and is_library(caller):
        if module.startswith(("importlib", "_frozen_importlib")):
            return False
        caller = caller.f_back
    return caller is None or not is_solver(module)


class Stop(BaseException):
    """Ends the metered code. Not an `Exception`, so that `except Exception` lets it by."""


class _WhenDropped:
    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action

    def __del__(self) -> None:
        self._action()


class Room:
    """Gives every answer the same room to recurse, wherever it runs and whatever it asks for.

    The meter holds it to `RECURSION_ROOM` frames above `depth`. Python's own limit is set far
    beyond, because reaching that would switch tracing off.
    """

    collecting = False
    """Freeing old garbage can run any library's code, which is not the answer's doing."""

    def __enter__(self) -> "Room":
        self.depth, frame = 0, sys._getframe().f_back
        while frame:
            self.depth, frame = self.depth + 1, frame.f_back
        self._limit, self._set_limit = sys.getrecursionlimit(), sys.setrecursionlimit
        self._set_limit(self.depth + 3 * RECURSION_ROOM)
        sys.setrecursionlimit = lambda limit, /: None
        gc.callbacks.append(self._on_collection)
        return self

    def __exit__(self, *_: object) -> None:
        gc.callbacks.remove(self._on_collection)
        sys.setrecursionlimit = self._set_limit
        self._set_limit(self._limit)

    def _on_collection(self, phase: str, _: object) -> None:
        self.collecting = phase == "start"


class Meter:
    """A step is a call of any Python function, or a line of a learner's function that loops."""

    steps = 0
    delegate = ""
    """The first ruled-out function that ran."""

    def __init__(self, room: Room, budget: int, rules: Rules) -> None:
        self.room, self.budget, self.rules = room, budget, rules

    def _meet(self, frame: FrameType) -> _Function:
        code, own = frame.f_code, not is_library(frame)
        loops = own and not _JUMPS_BACK.isdisjoint(code.co_code[::2])
        spins = loops and _JUMP_TO_ITSELF in code.co_code
        name = f"{module_of(frame)}.{code.co_qualname}"
        # Importing a library, and whatever that runs, is not using it.
        fine = code.co_name == "<module>" or not self.rules.forbid(name)
        imports = not own and code.co_name == "_find_and_load"
        return _Function(own and not loops, loops, spins, imports, "" if fine else name, code)

    def __enter__(self) -> None:
        room = self.room
        left, floor, calls_to_look = self.budget, 0, _CALLS_A_LOOK
        known, deepest = _functions_met(self.rules), room.depth + RECURSION_ROOM
        if len(known) > _FUNCTIONS_KEPT:
            known.clear()

        def rearm(frame: FrameType) -> None:
            frame.f_trace = on_line
            sys.settrace(on_call)

        def interrupt(frame: FrameType, error: BaseException) -> NoReturn:
            # When a tracer raises, Python stops tracing and then drops the frame's tracer.
            # Start again at that moment, or code that catches the error could go on for ever.
            frame.f_trace = _WhenDropped(partial(rearm, frame))  # type: ignore[assignment]
            raise error

        def on_line(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal left, floor
            left -= 1
            if left < floor and event in ("line", "opcode") and frame.f_lineno:
                floor = -_STEPS_TO_CLEAR_UP
                interrupt(frame, Stop())
            return on_line

        def on_import(left_before: int, frame: FrameType, event: str, arg: Any) -> None:
            """An import is free, since its cost depends on what happens to be loaded already."""
            nonlocal left
            if event == "return" and not floor:
                left = left_before

        def on_call(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal left, calls_to_look
            key = id(frame.f_code)
            if key not in known:
                known[key] = self._meet(frame)
            straight, loops, spins, imports, ruled_out, _ = known[key]
            left -= _STRAIGHT_CALL if straight else 1
            calls_to_look -= 1
            if calls_to_look <= 0 and (straight or loops):
                if deeper_than(deepest):
                    interrupt(frame, RecursionError("maximum recursion depth exceeded"))
                calls_to_look = _CALLS_A_LOOK
            if spins:
                frame.f_trace_opcodes = True
            if ruled_out and not (self.delegate or room.collecting) and called_by_answer(frame):
                self.delegate = ruled_out
            if imports:
                left += _STEPS_TO_IMPORT
                return partial(on_import, left - _STEPS_TO_IMPORT)
            return on_line if loops or (straight and left < floor) else None

        self._previous = sys.gettrace()
        self._left: Callable[[], int] = lambda: left
        sys.settrace(on_call)

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._previous)
        self.steps = self.budget - self._left()


def deeper_than(frames: int) -> bool:
    try:
        sys._getframe(frames)
    except ValueError:
        return False
    return True
