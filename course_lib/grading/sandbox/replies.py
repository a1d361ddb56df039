"""Reads what a child sends. A child can send anything, so each field is checked and bounded."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from course_lib.checks.probe import Observation, Outcome, Request, plain

_TEXT = 300
_ITEMS = 100
_OUTCOMES = get_args(Outcome)
_KINDS = (str, dict, str, list, str, str, bool)
"""Of the fields of an `Observation`, once it has been JSON."""
# Half a surrogate pair cannot be written to a report. An honest child escapes no surrogate.
_SURROGATE = re.compile(r"(?<!\\)((?:\\\\)*+)\\u[dD][89a-fA-F]")


@dataclass(frozen=True)
class CellResult:
    exception: list[str]
    message: str
    checks: dict[str, int]
    """For each `unit/part` that was checked, how many of the cell's statements had begun."""
    statements: int
    skipped_command: bool


def read_body(line: bytes, number: int) -> dict[str, Any]:
    """Like the other readers, this raises `ValueError` on what no honest child sends."""
    try:
        text = line.decode("utf-8", "replace")
        reply = json.loads(_SURROGATE.sub(r"\1\\ufff", text) if "\\u" in text else text)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    match reply:
        case [int(echo), dict(body)] if echo == number:
            return body
    raise ValueError("not a reply to this request")


def read_cell_result(body: dict[str, Any]) -> CellResult:
    checks = _field(body, "checks", dict)
    return CellResult(
        _names(_field(body, "exception", list)),
        _field(body, "message", str)[:_TEXT],
        {name: _field(checks, name, int) for name in list(checks)[:_ITEMS]},
        _field(body, "statements", int),
        _field(body, "skipped_command", bool),
    )


def read_cell_results(body: dict[str, Any], count: int) -> list[CellResult]:
    results = _field(body, "results", list)
    if len(results) != count or not all(isinstance(each, dict) for each in results):
        raise ValueError("not a result for each cell")
    return list(map(read_cell_result, results))


def read_observation(fields: object, request: Request) -> Observation:
    if not isinstance(fields, (list, tuple)) or tuple(map(type, fields)) != _KINDS:
        raise ValueError("not an observation")
    outcome, values, detail, exception, function, line, printed = fields
    if outcome not in _OUTCOMES:
        raise ValueError("not an outcome")
    asked = (*request.expressions, *request.watch)
    return Observation(
        outcome,
        {each: plain(values[each]) for each in asked if each in values},
        detail[:_TEXT],
        exception and _names(exception),
        function[:_TEXT],
        line[:_TEXT],
        printed,
    )


def read_observations(
    body: dict[str, Any], lists: Sequence[Sequence[Request]]
) -> list[list[Observation]]:
    found = []
    for replies, requests in zip(_field(body, "seen", list), lists, strict=True):
        if type(replies) is not list or (requests and not replies):
            raise ValueError("no observation")
        found.append(list(map(read_observation, replies, requests)))
    return found


def _field(body: dict[str, Any], name: str, kind: type) -> Any:
    if type(body.get(name)) is not kind:
        raise ValueError(f"{name} is not a {kind.__name__}")
    return body[name]


def _names(exception: list[Any]) -> list[str]:
    return [str(name)[:_TEXT] for name in exception[:_ITEMS]]
