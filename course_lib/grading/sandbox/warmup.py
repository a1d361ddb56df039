"""Runs a tiny notebook in the fork server, so that no child pays for a first use."""

import json
import sys
from functools import partial

from course_lib.checks.probe import Request, observe
from course_lib.grading.counting.quick import QuickStage
from course_lib.grading.sandbox.cells import Cells
from course_lib.grading.sandbox.child import run_cases
from course_lib.grading.sandbox.requests import packed

_CELL = """
from course_lib.checks import demo, method_of
class Box: pass
@method_of(Box)
def halves(self, items: list[int]) -> list[float]:
    for _ in items:
        return [item / 2 for item in items]
@demo
def show(): pass
"""
_CASES = (
    Request("box = Box()", ("box.halves([1])", "{1: 'a'}"), names=("Box",), steps=10**12),
    Request("Box().halves(0)", names=("Box",), steps=10**12),
)
_ROUNDS = 12
"""Python adapts a function's code once it has run about ten times."""


def warm_up(cells: Cells, quick: QuickStage) -> None:
    blank, cells.ticks = dict(cells.names), True
    quick.give_up = sys.exit
    quick.settle()
    for _ in range(_ROUNDS):
        cells.run(_CELL)
        with quick:
            json.dumps(run_cases(partial(quick.run, cells.names), [packed(_CASES, True)]))
        run_cases(partial(observe, cells.names), [packed(_CASES, False)])
        cells.names.clear()
        cells.names.update(blank)
