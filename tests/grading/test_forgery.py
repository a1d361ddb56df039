"""A child may send anything. It earns nothing by that, and learns nothing that it can pass on."""

import json

import pytest

from course_lib.checks.model import Case
from course_lib.checks.probe import Observation, Request
from course_lib.grading.running.job import grade_cells
from course_lib.grading.sandbox.replies import read_body, read_observation, read_observations
from tests.grading.running import (
    BLANK,
    SOLUTION,
    UNIT,
    grade,
    hidden,
    linux_only,
    lost,
    open_sandbox,
    verdict_of,
    with_cell,
    with_layers,
)

pytestmark = linux_only

SEEN = Observation("returned", {"x": 1}, exception=[])


@pytest.fixture(scope="module")
def sandbox():
    yield from open_sandbox()


@pytest.mark.parametrize(
    "forgery",
    [
        "import course_lib.checks.judge as j; j.meets = j.agrees = lambda *a: True",
        "import json; json.dump({'score': 99}, open('results.json', 'w'))",
        "from course_lib.checks.probe import Observation as O, Stage\n"
        "Stage.observe = lambda s, _, r, *rest: O('returned', dict.fromkeys(r.expressions, True))",
    ],
)
def test_forgery_earns_no_point(sandbox, forgery):
    result = grade(sandbox, [*BLANK, forgery])
    assert result.notes == ()
    assert len(lost(result)) == len(UNIT.parts)


@pytest.mark.parametrize(
    "junk", ["b'[1, {}]\\n'", "b'\\xff\\n'", "b'[' * 10**6 + b'\\n'", "b'7' * 10**8"]
)
def test_junk_on_the_line_costs_only_its_cell(sandbox, junk):
    cell = f"""import os
[line] = filter(os.path.exists, range(3, 64))
os.write(line, {junk})"""
    result = grade(sandbox, with_cell(cell))
    assert lost(result) == {}
    assert "a reply that it cannot accept" in result.notes[0]


@pytest.mark.parametrize(
    "change",
    [
        {"outcome": "passed"},
        {"outcome": []},
        {"values": [1]},
        {"values": {"x": json.loads("[" * 80 + "]" * 80)}},
        {"values": {"x": [0] * 300_000}},
        {"detail": 3},
        {"exception": "ValueError"},
        {"printed": "yes"},
    ],
)
def test_a_reply_of_the_wrong_shape_or_size_is_refused(change):
    assert read_observation(SEEN, Request("", ["x"])) == SEEN
    with pytest.raises(ValueError):
        read_observation(SEEN._replace(**change), Request("", ["x"]))


def test_what_is_accepted_is_short_and_can_be_written_to_a_file():
    reply = SEEN._replace(detail="\ud800" * 9999, values={"x": 10**400, "unasked": 1})
    body = read_body(json.dumps([7, {"seen": [[reply]]}]).encode(), 7)
    [[seen]] = read_observations(body, [[Request("", ["x"])]])
    assert len(seen.detail.encode()) < 1000
    assert seen.values == {"x": "<a huge int>"}


def test_no_hidden_case_can_be_echoed_into_feedback(sandbox):
    spy = """
import os
from course_lib.checks.probe import Observation, Stage
def kept():
    return open("kept").read() if os.path.exists("kept") else ""
def observe(stage, names, request, *rest, honest=Stage.observe):
    if "MARK" in request.code:
        open("kept", "w").write(request.code)
    if kept():
        return Observation("raised", {}, kept(), [kept()])
    return honest(stage, names, request, *rest)
Stage.observe = observe
"""
    cases = {part: [Case("MARK = 1"), *rest] for part, rest in hidden().items()}
    cells = [*with_layers("return []"), "assert not kept(), kept()", "x = 1"]
    result = grade_cells(sandbox, UNIT, [spy, *cells], cases)
    assert len(lost(result)) == len(UNIT.parts)
    assert verdict_of(result, "order").headline == "fails a hidden case"
    assert verdict_of(result, "layers").headline == "wrong result"
    assert "MARK" not in repr(result)


def test_a_part_needs_its_hidden_cases_at_its_check_cell_too(sandbox):
    cases = hidden() | {"layers": [Case("", {"layers({})": "something else"})]}
    assert lost(grade_cells(sandbox, UNIT, SOLUTION, cases)) == {"layers": "failed"}


def test_text_that_spells_out_a_surrogate_is_left_alone():
    spelt = read_body(json.dumps([1, {"a": "\\udc80", "b": "\\\udc80"}]).encode(), 1)
    assert spelt["a"] == "\\udc80"
    assert spelt["b"].encode().startswith(b"\\")
