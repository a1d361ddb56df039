"""Adds ticks to code: at each call and at each turn of a loop, enough to pay for its lines.

>>> source = "for x in xs: total += x"
>>> Ticker(source).add_ticks(tree := ast.parse(source))
>>> print(ast.unparse(tree))
for x in xs:
    __tick__()
    total += x
"""

import ast
import re
from itertools import accumulate
from types import CodeType
from typing import Any

from course_lib.checks.probe import CASE_FILE

TICK = "__tick__"
"""The builtin that a tick calls. It returns True."""
STEPS_A_TICK = 8
_ENTERING_AND_LEAVING = 2
_REPEATS = re.compile(r"\b(?:for|while|def|lambda)\b")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BLOCKS = (*_FUNCTIONS, ast.For, ast.AsyncFor, ast.While)
_PLACED = (ast.stmt, ast.expr, ast.keyword, ast.excepthandler)
_UNPLACED = (ast.arguments, ast.comprehension, ast.withitem, ast.match_case)
_SUITES = ("body", "handlers", "orelse", "finalbody", "cases")
_LOAD = ast.Load()


def lines_of(source: str) -> list[str]:
    """As Python counts them. `str.splitlines` also splits at a form feed and the like."""
    return source.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def may_repeat(source: str) -> bool:
    """If not, it needs no ticks."""
    return bool(_REPEATS.search(source))


def compile_with_ticks(source: str, mode: str) -> CodeType:
    tree: Any = source
    if may_repeat(source):
        Ticker(source).add_ticks(tree := ast.parse(source, mode=mode))
    code: CodeType = compile(tree, CASE_FILE, mode)
    return code


class Ticker:
    """Adds ticks to the nodes of one source."""

    def __init__(self, source: str) -> None:
        # A running total, from which the number over any span of lines is a difference.
        self._repeats = [0, *accumulate(map(bool, map(_REPEATS.search, lines_of(source))))]

    def add_ticks(self, node: Any) -> None:
        repeats = self._repeats
        for field in vars(node).values():
            for child in field if type(field) is list else (field,):
                # Looking at every node would take longer than the cases do.
                if isinstance(child, _PLACED):
                    if repeats[child.end_lineno or 0] > repeats[child.lineno - 1]:
                        self.add_ticks(child)
                elif isinstance(child, _UNPLACED):
                    self.add_ticks(child)
        if isinstance(node, _BLOCKS):
            _tick_block(node)
        elif isinstance(node, ast.Lambda):
            ticks = _ticks(_steps_of_lines(node), node.body)
            node.body = ast.copy_location(ast.BoolOp(ast.And(), [*ticks, node.body]), node.body)
        for loop in getattr(node, "generators", ()):
            loop.ifs[:0] = _ticks(_steps_of_lines(node), loop.target)


def _tick_block(node: Any) -> None:
    body = node.body
    documented = isinstance(node, _FUNCTIONS) and ast.get_docstring(node, False) is not None
    steps = sum(map(_steps, body[documented:]))
    steps += _steps_of_lines(node.test) if isinstance(node, ast.While) else 0
    ticks = _ticks(steps, body[min(documented, len(body) - 1)])
    body[documented:documented] = [ast.Expr(t, lineno=t.lineno, col_offset=0) for t in ticks]


def _steps(node: Any) -> int:
    """The most for one run of a statement, leaving out the bodies that have their own ticks."""
    if not hasattr(node, "body") and not isinstance(node, ast.Match):
        return _steps_of_lines(node)
    inside = [each for name in _SUITES for each in getattr(node, name, ())]
    header = max(_first_line(inside[0]) - _first_line(node), 1)
    unpaid = inside[len(node.body) :] if isinstance(node, _BLOCKS) else inside
    return (2 * header - isinstance(node, ast.If)) + sum(map(_steps, unpaid))


def _first_line(node: Any) -> int:
    return int(getattr(node, "pattern", node).lineno)


def _steps_of_lines(node: Any) -> int:
    """Python may go back to an expression's first line after each of the others."""
    return int(2 * (node.end_lineno - node.lineno) + 1)


def _ticks(steps: int, before: Any) -> list[ast.expr]:
    place = {"lineno": before.lineno, "col_offset": 0}
    count = -(-(steps + _ENTERING_AND_LEAVING) // STEPS_A_TICK)
    return [ast.Call(ast.Name(TICK, _LOAD, **place), [], [], **place)] * count
