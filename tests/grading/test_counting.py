"""A quick child gives up, or sees what a notebook's check sees. That check is the oracle."""

import re
from contextlib import suppress

import pytest

from course_lib.checks.catalog import find_unit, unit_ids
from course_lib.checks.judge import judge
from course_lib.checks.probe import Request, Stage, codes_of
from course_lib.grading.counting.quick import can_run_quickly
from course_lib.grading.running.job import grade_cells
from course_lib.grading.sandbox.supervisor import Stopped, Supervisor
from course_lib.viz.meter import Meter, Rules
from tests.bank import probe_of, right_answers, wrong_answers
from tests.grading.running import (
    UNIT,
    grade,
    linux_only,
    lost,
    open_sandbox,
    verdict_of,
    with_cell,
    with_layers,
)

pytestmark = linux_only

CHEAP_LINES = "\n".join(["        x = n"] * 60)
WORK = {
    "an empty loop": "for _ in range(n): pass",
    "a while loop": "while n:\n        n -= 1",
    "a long, cheap body": f"for _ in range(n // 30):\n{CHEAP_LINES}",
    "lines after a loop": f"for _ in range(n // 30):\n        for _ in (): pass\n{CHEAP_LINES}",
    "a long else": f"for _ in range(n // 30):\n      for _ in (): pass\n      else:\n{CHEAP_LINES}",
    "a long test": "while (\n" + "        n and\n" * 30 + "        n):\n        n -= 20",
    "a comprehension": "[x for x in range(n) if not x]",
    "nested comprehensions": "{x: {y for y in range(100)} for x in range(n // 100)}",
    "a generator expression": "sum(x for x in range(n))",
    "a generator": "def g():\n        yield from range(n)\n    list(g())",
    "many yields": "def g():\n" + "        yield\n" * 50 + "    for _ in range(n // 50): list(g())",
    "a lambda": "list(map(lambda x: x, range(n)))",
    "a lambda as a default": "def g(h=lambda x: x): list(map(h, range(n)))\n    g()",
    "a documented function": "def g(x):\n        'Nothing.'\n    list(map(g, range(n)))",
    "recursion": "def g(k): return k and g(k - 1) + g(k - 1)\n    g(13)",
    "deep recursion": "def g(k): return k and g(k - 1)\n    for _ in range(20): g(900)",
    "exceptions": "for _ in range(n):\n        try: raise KeyError\n        except KeyError: pass",
    "a loop in a handler": "try: 1 / 0\n    except Exception:\n        for _ in range(n): pass",
    "a loop in a match": "match n:\n        case _:\n            for _ in range(n): pass",
    "a loop in a class": "class Box:\n        for _ in range(n): pass",
    "calls into a library": "import copy\n    copy.deepcopy([[x] for x in range(n // 10)])",
    "code made from text": "exec('for _ in range(n): pass')",
    "an import half way": "for _ in range(n): pass\n    import this\n    for _ in range(n): pass",
}
REFERENCE = "from course_lib import dual, nodes, ops, tensor, topsort\n"
AMPLE = 10**9


@pytest.fixture(scope="module")
def sandbox():
    yield from open_sandbox()


def quickly(sandbox, answer, *requests):
    """What the grader takes from a quick child: its observations, or None."""
    child = Supervisor(sandbox, quick=True)
    try:
        assert child.run_cell(answer, None, 20).exception == []
        with suppress(Stopped):
            if can_run_quickly(UNIT, [answer]):
                return [seen for [seen] in child.run_ahead([[each] for each in requests], 20)]
        return None
    finally:
        child.stop()


def call(code="f()", **options):
    return Request("", (code,), names=("f",), **{"steps": AMPLE} | options)


def steps_of(answer, request):
    with Stage() as stage:
        meter = Meter(stage, request.steps, Rules())
        seen = stage.observe(probe_of(answer).args[0], request, codes_of(request), meter)
    assert seen.outcome == "returned", seen
    return meter.steps


@pytest.mark.parametrize("work", WORK)
def test_no_case_gets_through_with_one_step_too_many(sandbox, work):
    answer = f"def f(n):\n    {WORK[work]}"
    steps = steps_of(answer, call("f(20_000)"))
    assert steps > 10_000
    assert quickly(sandbox, answer, call("f(20_000)", steps=steps - 1)) is None


def test_a_plain_answer_runs_once_and_without_the_meter(sandbox):
    answer = """
import sys
from course_lib.topsort import topsort
runs = []
def f(n):
    "Its own words."
    runs.append(sys.gettrace())
    return [x for x in topsort({1: [2]}) for _ in range(n)], runs, f.__doc__
"""
    [seen] = quickly(sandbox, answer, call("f(2)", allowed=("course_lib.topsort.topsort",)))
    assert seen.values == {"f(2)": [[1, 1, 2, 2], [None], "Its own words."]}


LINKS = """
from dataclasses import dataclass
from functools import reduce
@dataclass(frozen=True)
class Link:
    rest: object
f = lambda n: hash(reduce(lambda rest, _: Link(rest), range(n), None)) * 0
"""


@pytest.mark.parametrize(
    "answer",
    [
        "def f(n): return n and f(n - 1)",
        "def f(n): return n and sum(map(f, [n - 1]))",
        "def f(n):\n    try: return n and f(n - 1)\n    except RecursionError: return 0",
        LINKS,
    ],
)
def test_deep_recursion_is_left_to_the_meter(sandbox, answer):
    assert quickly(sandbox, answer, call("f(50)"))[0].values == {"f(50)": 0}
    assert quickly(sandbox, answer, call("f(1100)")) is None


@pytest.mark.parametrize(
    ("answer", "allowed"),
    [
        ("f = lambda: topsort.topsort({})", ()),
        ("f = lambda: ops.sin(1.0)", ("course_lib.topsort",)),
        ("slope = dual.derivative(abs)\nf = lambda: slope(1.0)", ()),
        ("t = tensor.Tensor([1])\nf = lambda: next(iter(t))", ()),
        ("f = lambda: topsort.CycleError([1, 1])", ()),
        ("def f():\n    try: topsort.topsort(3)\n    except BaseException: pass", ()),
        ("import graphlib\nf = lambda: graphlib.TopologicalSorter()", ()),
        ("def f():\n    import graphlib; graphlib.TopologicalSorter()", ()),
        (
            "f = lambda: topsort.post_order([1], lambda _: topsort.topsort({}))",
            ("course_lib.topsort.post_order",),
        ),
    ],
)
def test_ruled_out_code_is_left_to_the_meter(sandbox, answer, allowed):
    assert probe_of(REFERENCE + answer)(call(allowed=allowed)).outcome == "delegated"
    assert quickly(sandbox, REFERENCE + answer, call(allowed=allowed)) is None


@pytest.mark.parametrize(
    ("answer", "allowed"),
    [
        ("f = lambda: topsort.topsort(graph={1: [2]})", "course_lib.topsort.topsort"),
        ("f = lambda: topsort.topsort(None)", "course_lib.topsort.topsort"),
        ("f = lambda: len(nodes.Node(2.0).history())", "course_lib.nodes.Node"),
    ],
)
def test_an_allowed_function_may_use_ruled_out_helpers(sandbox, answer, allowed):
    request = call(allowed=(allowed, "course_lib.ops"))
    [seen], due = (
        quickly(sandbox, REFERENCE + answer, request),
        probe_of(REFERENCE + answer)(request),
    )
    assert seen[:4] == (*due[:3], list(due.exception))


def test_what_one_part_allows_the_next_can_rule_out(sandbox):
    answer, allowed = f"{REFERENCE}f = lambda: topsort.topsort({{}})", ("course_lib.topsort",)
    assert quickly(sandbox, answer, call("0"), call(allowed=allowed), call("0"))
    assert quickly(sandbox, answer, call(allowed=allowed), call()) is None


def test_a_module_of_the_learners_own_is_left_to_the_meter(sandbox):
    answer = "open('mine.py', 'w').write('def f(): pass')\nfrom mine import f"
    assert quickly(sandbox, answer, call()) is None


@pytest.mark.parametrize(
    "change", ["warnings.simplefilter('error')", "limit(900)", "sys.stdout = io.StringIO()"]
)
def test_a_setting_that_would_outlast_its_case_is_left_to_the_meter(sandbox, change):
    answer = f"import io, sys, warnings\nlimit = sys.setrecursionlimit\ndef f(): {change}"
    assert quickly(sandbox, answer, call()) is None


@pytest.mark.parametrize(("turns", "failures"), [(19_000, {}), (21_000, {"layers": "timeout"})])
def test_ticks_cost_no_steps(sandbox, turns, failures):
    """The meter counts five lines a turn here, and would count a sixth for a tick."""
    body = f"""for _ in range({turns} * (not graph)):
        x = (
            graph
        )
        x = 1
        x = 2"""
    assert lost(grade(sandbox, with_layers(body))) == failures


def test_a_cache_that_a_quick_run_filled_saves_no_steps(sandbox):
    helper = (
        "import functools\n@functools.cache\ndef slow():\n    for _ in range(55_000):\n        pass"
    )
    assert lost(grade(sandbox, [helper, *with_layers("slow()")])) == {"layers": "timeout"}


def test_an_endless_loop_that_has_no_ticks_is_still_stopped_by_its_steps(sandbox):
    result = grade(sandbox, with_layers("vars(__builtins__)['ex' + 'ec']('while True: pass')"))
    assert lost(result) == {"layers": "timeout"}
    assert "a loop never ends" in verdict_of(result, "layers").finding


def test_numba_can_compile_a_learners_function(sandbox):
    pytest.importorskip("numba")
    cell = "def twice(n): return 2 * n\nimport numba\nassert numba.njit(twice)(1) == 2"
    result = grade(sandbox, with_cell(cell))
    assert (lost(result), result.notes) == ({}, ())


@pytest.mark.parametrize("unit_id", unit_ids())
def test_the_whole_bank_gets_the_same_verdicts_as_in_a_notebook(sandbox, unit_id):
    unit = find_unit(unit_id)
    no_hidden = {part.id: [] for part in unit.parts}
    wrong = [(each.name, each.source(unit_id)) for each in wrong_answers(unit_id)]
    for name, source in [*right_answers(unit_id).items(), *wrong]:
        probe = probe_of(source)
        expected = [judge(unit, part, probe) for part in unit.parts]
        unchecked = re.sub(r"(?m)^check\(.*", "", source)  # Only the end of it counts.
        graded = grade_cells(sandbox, unit, [unchecked, ""], no_hidden).verdicts
        for ours, due in zip(graded, expected, strict=True):
            assert (ours.passed, ours.diagnosis) == (due.passed, due.diagnosis), (name, due.part)
