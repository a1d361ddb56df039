"""An answer counts at its check cell or at the end, and is replayed only if that could matter."""

import pytest

from tests.grading.running import (
    BLANK,
    SOLUTION,
    grade,
    index_of,
    linux_only,
    lost,
    open_sandbox,
    with_cell,
    with_layers,
)

pytestmark = linux_only

SEGFAULT = "import ctypes; ctypes.string_at(0)"


@pytest.fixture(scope="module")
def sandbox():
    yield from open_sandbox()


def rearranged():
    at = index_of("def layers(")
    answer, rest = SOLUTION[at], SOLUTION[:at] + SOLUTION[at + 1 :]
    return {
        "each cell twice": [cell for cell in SOLUTION for _ in range(2)],
        "checks deleted": [cell for cell in SOLUTION if not cell.startswith("check(")],
        "answer below its check": [*rest, answer],
        "name reused": [*SOLUTION, "layers = topsort = [1, 2]"],
        "name reused in the check's cell": [
            cell + "\nlayers = 3" * cell.startswith('check("02_topsort", "layers')
            for cell in SOLUTION
        ],
        "crash, then name reused": [*with_cell(SEGFAULT), "del layers"],
        "one script": ["\n\n".join(SOLUTION)],
        "one script with accidents": [
            "\n\n".join([*with_cell("1 / 0\nexit()\nimport os\nos._exit(0)"), "layers = 3"])
        ],
        "one script with an open bracket": ["\n\n".join([*rest, answer, "print(1"])],
        "one script with a syntax error": ["\n\n".join(with_cell("def broken(:\n    pass"))],
    }


@pytest.mark.parametrize("how", rearranged())
def test_an_answer_counts_at_its_check_cell_or_at_the_end(sandbox, how):
    assert lost(grade(sandbox, rearranged()[how])) == {}


def test_an_answer_that_is_right_only_in_between_does_not_count(sandbox):
    cells = [*rearranged()["answer below its check"], "layers = 3"]
    assert lost(grade(sandbox, cells)) == {"layers": "error"}


@pytest.fixture
def children(sandbox, monkeypatch):
    started = []
    monkeypatch.setattr(
        sandbox, "start", lambda *a, start=sandbox.start: started.append(1) or start(*a)
    )
    return started


def test_a_replay_is_made_only_when_it_could_change_a_grade(sandbox, children):
    grade(sandbox, SOLUTION)
    wrong = with_layers("return []")[: index_of("def layers(") + 3]
    assert "layers" in lost(grade(sandbox, wrong))
    assert len(children) == 2
    grade(sandbox, BLANK)
    assert len(children) == 4


BOX = "spoilt = False\ndef spoil(): globals()['spoilt'] = True"


@pytest.mark.parametrize(
    "later",
    ["def layers(graph): return []", "%%time\nspoil()", "spoil(); import os; os._exit(0)\nspoil()"],
)
def test_later_code_that_spoils_an_answer_gets_it_a_second_chance(sandbox, later):
    result = grade(sandbox, [BOX, *with_layers("assert not spoilt"), later])
    assert lost(result) == {}
    assert "`layers` counts as it stood at its check; later code breaks it." in result.notes


def test_what_a_cell_resets_between_two_checks_is_no_mess(sandbox):
    cells, at = with_layers("spoil()"), index_of("def count_paths(")
    cells[at] += """
spoilt, honest = False, count_paths
def count_paths(graph, target): return not spoilt and honest(graph, target)"""
    assert lost(grade(sandbox, [BOX, *cells])) == {}


def test_a_later_parts_cases_cannot_spoil_an_earlier_answer(sandbox):
    cells, at = with_layers("assert not spoilt"), index_of("def count_paths(")
    cells[at] = "def count_paths(graph, target): spoil()"
    assert lost(grade(sandbox, [BOX, *cells])) == {"paths": "failed"}


def test_cases_after_an_earlier_parts_first_failure_cannot_spoil_an_answer(sandbox):
    cells, at = with_layers("assert not spoilt"), index_of("def finish_order(")
    cells[at] = "def finish_order(graph, start): len(graph) > 4 and start != 'a' and spoil()"
    cells[index_of("def sums(")] = ""
    assert lost(grade(sandbox, [BOX, *cells])) == {"finish": "failed"}
