"""Runs a case beside the learner's code and reports what happened, as plain data.

Nothing here knows a right answer, so this half of a check can run in the sandbox.
"""

import builtins
import gc
import io
import linecache
import numbers
import re
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from functools import lru_cache
from types import CodeType
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from course_lib.viz.meter import Meter, Room, Rules, Stop, is_library

MAX_ITEMS = 200_000
MAX_NESTING = 60
MAX_TEXT = 20_000
CASE_FILE = "<case>"
_NUMPY = (np.ndarray, np.generic)
_CONTAINERS = (list, tuple, set, frozenset, dict)
_MAX_BITS = 1000
_OBJECTS_A_COLLECTION = 30_000
"""More than a long chain makes, so that the collector does not go through it again and again."""
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")

Outcome = Literal["returned", "raised", "unwritten", "lacking", "overran", "delegated", "crashed"]


class Request(NamedTuple):
    """All that the learner's process is told about a case."""

    code: str
    expressions: Sequence[str] = ()
    watch: Sequence[str] = ()
    names: Sequence[str] = ()
    """The notebook's names that the code can see."""
    steps: int = 100_000
    allowed: Sequence[str] = ()
    banned: Sequence[str] = ()


class Observation(NamedTuple):
    outcome: Outcome
    values: Mapping[str, Any] = {}
    detail: str = ""
    """The exception's message, or the name of what is lacking or was delegated to."""
    exception: Sequence[str] = ()
    """The names of the exception's class and of its bases."""
    function: str = ""
    line: str = ""
    """The learner's own line that was running, in `function`."""
    printed: bool = False


Probe = Callable[[Request], Observation]
Codes = Sequence[CodeType]


def plain(value: Any) -> Any:
    """Reduce a value to what JSON holds. Tuples and arrays become lists, other objects text."""
    return value if type(value) is float else _reduce(value, 0, [MAX_ITEMS])


def _reduce(item: Any, depth: int, room: list[int]) -> Any:
    """`room` holds the number of items that may still come."""
    if isinstance(item, _NUMPY) and item.size <= MAX_ITEMS:
        item = item.tolist()
    room[0] -= len(item) if isinstance(item, _CONTAINERS) else 0
    if room[0] < 0 or depth > MAX_NESTING:
        raise ValueError("the result is too large to check")
    if isinstance(item, (list, tuple)):
        return _each(item, depth + 1, room)
    if isinstance(item, str):
        return item[:MAX_TEXT]
    if item is None or type(item) in (float, bool):
        return item
    if isinstance(item, int):
        return int(item) if item.bit_length() < _MAX_BITS else "<a huge int>"
    if isinstance(item, dict):
        keys, values = _each(item, depth + 1, room), _each(item.values(), depth + 1, room)
        return dict(zip(map(str, keys), values, strict=True))
    if isinstance(item, numbers.Real):
        return float(item)
    if isinstance(item, complex):
        return f"<the complex number {item}>"
    if isinstance(item, set | frozenset):
        return {"<set>": sorted(_each(item, depth + 1, room), key=repr)}
    return f"<a {type(item).__name__} object>"


def _each(items: Iterable[Any], depth: int, room: list[int]) -> list[Any]:
    # Most items are plain already, and a call for each would double the time.
    return [
        each
        if (kind := type(each)) is float
        or (kind is int and each.bit_length() < _MAX_BITS)
        or (kind is str and len(each) <= MAX_TEXT)
        else _reduce(each, depth, room)
        for each in items
    ]


class _Sink(io.TextIOBase):
    used = False

    def write(self, text: str) -> int:
        self.used = True
        return len(text)


@lru_cache(maxsize=4096)
def compiled(source: str, mode: str) -> CodeType:
    return compile(source, CASE_FILE, mode)


def codes_of(request: Request, compiler: Callable[[str, str], CodeType] = compiled) -> Codes:
    """The case's code, then each of its expressions, then each that it watches."""
    expressions = (*request.expressions, *request.watch)
    return compiler(request.code, "exec"), *(compiler(each, "eval") for each in expressions)


class Metering(Protocol):
    """A `Meter`, or what stands in for one."""

    steps: int
    delegate: str

    def __enter__(self) -> None: ...

    def __exit__(self, *_: object) -> None: ...


class Stage(Room):
    """Where a case runs: nothing that it prints or warns of gets out."""

    def __enter__(self) -> "Stage":
        self._output, self._exits = _Sink(), ExitStack()
        self._exits.enter_context(redirect_stdout(self._output))
        self._exits.enter_context(redirect_stderr(_Sink()))
        self._exits.enter_context(warnings.catch_warnings(action="ignore"))
        self._exits.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        super().__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self._exits.close()

    def observe(
        self, notebook: Mapping[str, Any], request: Request, codes: Codes, meter: Metering
    ) -> Observation:
        # A fresh scope, so that a learner's own `sum` or `x` cannot change what the case means.
        scope = {"__name__": "case", "__builtins__": builtins}
        for name in request.names:
            if name in notebook:
                scope[name] = notebook[name]
        found: dict[str, Any] = {}
        code, self._output.used = iter(codes), False
        try:
            with meter:
                exec(next(code), scope)
                for expression in request.expressions:
                    found[expression] = eval(next(code), scope)
                for expression in request.watch:
                    with suppress(Exception):
                        found[expression] = eval(next(code), scope)
            for expression, value in found.items():
                found[expression] = plain(value)
            seen = Observation("returned", found)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            seen = Observation(**_describe(error, request.names))
        if meter.steps > request.steps:
            seen = seen._replace(outcome="overran")
        if meter.delegate:
            seen = Observation("delegated", seen.values, meter.delegate)
        return seen._replace(printed=True) if self._output.used else seen


def observe(notebook: Mapping[str, Any], request: Request, codes: Codes = ()) -> Observation:
    """Run `request` on the answers among a notebook's globals."""
    with Stage() as stage:
        meter = Meter(stage, request.steps, Rules.of(request.allowed, request.banned))
        return stage.observe(notebook, request, codes or codes_of(request), meter)


def _describe(error: BaseException, names: Sequence[str]) -> dict[str, Any]:
    report: dict[str, Any] = {"outcome": "raised"}
    frames = list(traceback.walk_tb(error.__traceback__))
    for frame, number in frames:
        file = frame.f_code.co_filename
        if not is_library(frame) and file not in (CASE_FILE, "<string>"):
            report["function"] = frame.f_code.co_qualname.replace(".<locals>", "")
            report["line"] = linecache.getline(file, number).strip()[:200]
    if isinstance(error, Stop):
        return report
    if isinstance(error, NotImplementedError):
        report["outcome"] = "unwritten"
    elif frames[-1][0].f_code.co_filename == CASE_FILE and (name := _lacking(error, names)):
        return {"outcome": "lacking", "detail": name}
    with suppress(Exception):  # A learner's own exception may be unable to describe itself.
        report["detail"] = _ADDRESS.sub("", str(error).strip())[:300]
    report["exception"] = [kind.__name__ for kind in type(error).__mro__]
    return report


_METHODS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "**": "pow", "@": "matmul"}
_UNSUPPORTED = re.compile(
    r"unsupported operand type\(s\) for (\S+?)=?(?: or pow\(\))?: '(.*)' and '(.*)'"
)
_PLAIN_TYPE = re.compile(r"int|float|numpy\..*")


def _lacking(error: BaseException, names: Sequence[str]) -> str:
    """The name or method whose absence stopped the case's own line, if that is what happened."""
    if isinstance(error, NameError) and error.name in names:
        return str(error.name)
    if isinstance(error, AttributeError) and error.name:
        owner = error.obj if isinstance(error.obj, type) else type(error.obj)
        builtin = owner.__module__ in ("builtins", "numpy")
        return "" if builtin else f"{owner.__name__}.{error.name}"
    if not isinstance(error, TypeError):
        return ""
    if (unary := re.match(r"bad operand type for unary -: '(.*)'", str(error))) and unary[
        1
    ] in names:
        return f"{unary[1]}.__neg__"
    if (binary := _UNSUPPORTED.match(str(error))) and binary[1] in _METHODS:
        symbol, left, right = binary.groups()
        if left in names and (right in names or _PLAIN_TYPE.fullmatch(right)):
            return f"{left}.__{_METHODS[symbol]}__"
        if right in names and _PLAIN_TYPE.fullmatch(left):
            return f"{right}.__r{_METHODS[symbol]}__"
    return ""
