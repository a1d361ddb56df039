"""Raises an alarm when a ruled-out function is called, at no cost to any other call."""

import gc
from collections.abc import Callable, Iterable
from functools import cache, partial
from inspect import CO_GENERATOR
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from course_lib.viz.meter import Rules, is_solver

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


class _Wire(NamedTuple):
    name: str
    function: Any
    own: CodeType
    stand_in: CodeType


class Tripwires:
    """While armed, each ruled-out function holds other code, which calls `alarm` before its own."""

    def __init__(self, alarm: Callable[[], None]) -> None:
        self._alarm = alarm
        self._wires: dict[FunctionType, _Wire] = {}
        self._armed: list[_Wire] = []
        self.rules: Rules | None = None

    def lay(self) -> None:
        """Find the solvers' functions, except among frozen objects, which `gc` does not list."""
        for function in [each for each in gc.get_objects() if type(each) is FunctionType]:
            module = function.__globals__.get("__name__")
            if isinstance(module, str) and is_solver(module) and function not in self._wires:
                self._wires[function] = self._wire(module, function)

    def _wire(self, module: str, function: FunctionType) -> _Wire:
        own, trip = function.__code__, partial(self._trip, function)
        blank = _stand_in(len(own.co_freevars), bool(own.co_flags & CO_GENERATOR))
        stand_in = blank.replace(
            co_consts=tuple(trip if each == "trip" else each for each in blank.co_consts),
            co_qualname=own.co_qualname,  # The meter wakes to find this running, and must name it.
        )
        return _Wire(f"{module}.{own.co_qualname}", function, own, stand_in)

    def _trip(self, function: FunctionType, arguments: Iterable[Any], keywords: Any) -> Any:
        self.disarm()
        self._alarm()
        return function(*arguments, **keywords)

    def arm(self, rules: Rules) -> None:
        self.disarm()
        self.lay()
        self._armed = [wire for wire in self._wires.values() if rules.forbid(wire.name)]
        for wire in self._armed:
            wire.function.__code__ = wire.stand_in
        self.rules = rules

    def disarm(self) -> None:
        for wire in self._armed:
            wire.function.__code__ = wire.own
        self._armed, self.rules = [], None
