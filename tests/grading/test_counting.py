"""Running a case without the meter changes nothing. The oracle is a notebook's own check."""

import re
from contextlib import contextmanager

import pytest

from course_lib.checks.catalog import find_unit, unit_ids
from course_lib.checks.judge import judge
from course_lib.checks.probe import Request, Stage, codes_of
from course_lib.grading.running.job import grade_cells
from course_lib.grading.sandbox.supervisor import Supervisor
from tests.bank import probe_of, right_answers, wrong_answers
from tests.grading.running import grade, linux_only, lost, open_sandbox, verdict_of, with_layers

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
LEEWAY = 30
"""Steps, for the frames of the probe itself."""


@pytest.fixture(scope="module")
def sandbox():
    yield from open_sandbox()


@contextmanager
def quick_probe(sandbox, answer):
    child = Supervisor(sandbox)
    try:
        assert child.run_cell(answer, None, 20).exception == []
        yield lambda request: child.run_ahead([[request]], 20)[0][0]
    finally:
        child.stop()


def steps_of(answer, request):
    with Stage() as stage:
        meter = stage.meter(request)
        seen = stage.observe(probe_of(answer).args[0], request, codes_of(request), meter)
    assert seen.outcome == "returned", seen
    return meter.steps


@pytest.mark.parametrize("work", WORK)
def test_a_case_overruns_at_the_same_step_as_in_a_notebook(sandbox, work):
    answer = f"def f(n):\n    {WORK[work]}"
    request = Request("f(20_000)", names=("f",), steps=10**7)
    steps = steps_of(answer, request)
    assert steps > 10_000
    for budget, outcome in ((steps - LEEWAY, "overran"), (steps + LEEWAY, "returned")):
        with quick_probe(sandbox, answer) as probe:
            assert probe(request._replace(steps=budget)).outcome == outcome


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
    request = Request("", ("f(2)",), names=("f",), allowed=("course_lib.topsort",), steps=10**7)
    with quick_probe(sandbox, answer) as probe:
        assert probe(request).values == {"f(2)": [[1, 1, 2, 2], [None], "Its own words."]}


@pytest.mark.parametrize("step", ["f(n - 1)", "sum(map(f, [n - 1]))", "(lambda: f(n - 2))()"])
def test_there_is_the_same_room_to_recurse(sandbox, step):
    with quick_probe(sandbox, f"def f(n):\n    return n and {step}") as probe:
        assert probe(Request("f(950)", names=("f",))).outcome == "returned"
        assert probe(Request("f(1100)", names=("f",))).exception[0] == "RecursionError"


REFERENCE = "from course_lib import dual, ops, tensor, topsort\n"


@pytest.mark.parametrize(
    ("answer", "allowed", "banned", "outcome"),
    [
        ("f = lambda: topsort.topsort({})", (), (), "delegated"),
        ("f = lambda: topsort.topsort(graph={})", ("course_lib.topsort.topsort",), (), "returned"),
        ("f = lambda: ops.sin(1.0)", ("course_lib",), ("course_lib.ops",), "delegated"),
        ("slope = dual.derivative(abs)\nf = lambda: slope(1.0)", (), (), "delegated"),
        ("t = tensor.Tensor([1])\nf = lambda: next(iter(t))", (), (), "delegated"),
        ("f = lambda: topsort.CycleError([1, 1])", (), (), "delegated"),
        ("def f():\n    try: topsort.topsort(3)\n    except Exception: pass", (), (), "delegated"),
        ("import graphlib\nf = lambda: graphlib.TopologicalSorter()", (), (), "delegated"),
        ("def f():\n    import graphlib; graphlib.TopologicalSorter()", (), (), "delegated"),
        ("def f():\n    import graphlib", (), (), "returned"),
        (
            "f = lambda: dual.derivative(abs)(1.0)",
            ("course_lib",), ("course_lib.dual.derivative.<locals>",), "delegated",
        ),
        (
            "from course_lib.advanced.counting import CountedChain\nimport gc\n"
            "old = [CountedChain().start(0.0)]\n"
            "def f(): old.append(old[:]); old[1].append(old[1]); old.clear(); gc.collect()",
            (), (), "returned",
        ),
        (
            "import threading\ndef f():\n"
            "    t = threading.Thread(target=topsort.topsort, args=[{}]); t.start(); t.join()\n"
            "    topsort.topsort({})",
            (), (), "delegated",
        ),
    ],
)  # fmt: skip
def test_the_same_calls_are_ruled_out(sandbox, answer, allowed, banned, outcome):
    request = Request("f()", names=("f",), allowed=allowed, banned=banned)
    expected = probe_of(REFERENCE + answer)(request)
    assert expected.outcome == outcome
    with quick_probe(sandbox, REFERENCE + answer) as probe:
        seen = probe(request)
    assert (seen.outcome, seen.detail) == (outcome, expected.detail)


def test_what_one_part_allows_the_next_can_rule_out(sandbox):
    ruled_out = Request("f()", names=("f",))
    allowed = ruled_out._replace(allowed=("course_lib.topsort",))
    with quick_probe(sandbox, f"{REFERENCE}f = lambda: topsort.topsort({{}})") as probe:
        outcomes = [probe(request).outcome for request in (allowed, ruled_out) * 2]
    assert outcomes == ["returned", "delegated"] * 2


def test_an_endless_loop_that_has_no_ticks_is_still_stopped_by_its_steps(sandbox):
    result = grade(sandbox, with_layers("vars(__builtins__)['ex' + 'ec']('while True: pass')"))
    assert lost(result) == {"layers": "timeout"}
    assert "a loop never ends" in verdict_of(result, "layers").finding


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
