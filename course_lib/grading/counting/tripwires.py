"""Raises an alarm when an answer calls a ruled-out function, at no cost to any other call."""

import gc
import sys
from collections.abc import Callable
from functools import cache, partial
from inspect import CO_GENERATOR
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from course_lib.viz.meter import Rules, called_by_answer, is_solver

# It runs with another function's globals, so what it calls takes the place of a constant.
_STAND_IN = """
def enclosing({cells}):
    def stand_in(*arguments, **keywords):
        return ({resume} "trip".__call__(arguments, keywords))
        [{cells}]
    return stand_in
"""


@cache
def _stand_in(cells: int, generator: bool) -> CodeType:
    """A function accepts only code of its own kind, and with as many free variables."""
    scope: dict[str, Any] = {}
    names = ", ".join(f"cell{number}" for number in range(cells))
    exec(_STAND_IN.format(cells=names, resume="yield from" * generator), scope)
    code: CodeType = scope["enclosing"](*range(cells)).__code__
    return code


def _can_hand_out_code(code: CodeType) -> bool:
    """A closure or a generator that it made would have no wire."""
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return bool(code.co_flags & CO_GENERATOR) or any(
        not each.co_name.endswith("comp>") or _can_hand_out_code(each) for each in inner
    )


def _copy_of(f: FunctionType) -> FunctionType:
    copy = FunctionType(f.__code__, f.__globals__, f.__name__, f.__defaults__, f.__closure__)
    copy.__kwdefaults__ = f.__kwdefaults__
    return copy


class _Wire(NamedTuple):
    name: str
    function: Any
    own: CodeType
    stand_in: CodeType


class Tripwires:
    """While armed, each ruled-out function holds other code, which looks at who is calling."""

    def __init__(self, alarm: Callable[[], None]) -> None:
        self._alarm = alarm
        self._wires: dict[FunctionType, _Wire] = {}
        self._copies: set[FunctionType] = set()
        self._armed: list[_Wire] = []
        self._rules: Rules | None = None

    def lay(self) -> None:
        """Find the solvers' functions, except among frozen objects, which `gc` does not list."""
        for function in [each for each in gc.get_objects() if type(each) is FunctionType]:
            module = function.__globals__.get("__name__")
            known = function in self._wires or function in self._copies
            if isinstance(module, str) and is_solver(module) and not known:
                self._wires[function] = self._wire(module, function)

    def _wire(self, module: str, function: FunctionType) -> _Wire:
        own, copy = function.__code__, _copy_of(function)
        self._copies.add(copy)
        blank = _stand_in(len(own.co_freevars), bool(own.co_flags & CO_GENERATOR))
        constants = [partial(self._trip, copy) if c == "trip" else c for c in blank.co_consts]
        stand_in = blank.replace(co_consts=tuple(constants))
        return _Wire(f"{module}.{own.co_qualname}", function, own, stand_in)

    def _trip(self, copy: FunctionType, arguments: Any, keywords: Any) -> Any:
        """An allowed function may use any helper."""
        if called_by_answer(sys._getframe(1)) or _can_hand_out_code(copy.__code__):
            self._alarm()
        return copy(*arguments, **keywords)

    def arm(self, rules: Rules) -> None:
        if rules is not self._rules:
            self.disarm()
            self.lay()
            self._rules = rules
            self._armed = [wire for wire in self._wires.values() if rules.forbid(wire.name)]
            for wire in self._armed:
                wire.function.__code__ = wire.stand_in

    def disarm(self) -> None:
        for wire in self._armed:
            wire.function.__code__ = wire.own
        self._armed, self._rules = [], None
