"""An accident costs only the parts that it really breaks, and the feedback names it."""

from dataclasses import replace

import pytest

from course_lib.checks.model import Mistake
from course_lib.grading.running.job import grade_cells
from course_lib.grading.sandbox import limits
from tests.grading.running import (
    SOLUTION,
    UNIT,
    grade,
    index_of,
    linux_only,
    lost,
    open_sandbox,
    verdict_of,
    with_cell,
    with_layers,
)

pytestmark = linux_only

HOG = "hoard = []\nwhile True: hoard.append(b'x' * 10**7)"
SEGFAULT = "import ctypes; ctypes.string_at(0)"
SPIN_IN_C = "import itertools; sum(itertools.repeat(0))"


@pytest.fixture(scope="module")
def sandbox():
    yield from open_sandbox()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(limits, "CELL_SECONDS", 0.4)
    monkeypatch.setattr(limits, "PART_SECONDS", 1.5)


@pytest.mark.parametrize(
    "cell",
    [
        "task = asyncio.create_task(asyncio.to_thread(print))\nawait task",
        "async def main(): pass\nasyncio.run(main())",
    ],
)
def test_a_cell_may_await(sandbox, cell):
    result = grade(sandbox, with_cell(f"import asyncio\n{cell}"))
    assert (lost(result), result.notes) == ({}, ())


@pytest.mark.parametrize(
    ("cell", "note"),
    [
        ("exit()", "called `exit()`"),
        ("import sys; sys.exit(3)", "called `exit()`"),
        ("import os; os._exit(0)", "ended or crashed Python"),
        ("import os; os.abort()", "ended or crashed Python"),
        (SEGFAULT, "ended or crashed Python"),
        (HOG, "512 MB of memory"),
        ("bytearray(10**11)", "512 MB of memory"),
        ("def broken(:\n    pass", "SyntaxError"),
        ("name = input('Who? ')", "waited for input"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("raise ValueError('\\ud800')", "ValueError: ?"),
    ],
)
def test_an_accident_in_a_scratch_cell_costs_nothing_and_is_named(sandbox, cell, note):
    result = grade(sandbox, with_cell(cell))
    assert lost(result) == {}
    [said] = result.notes
    assert said.startswith(f"Code cell 2 (`{cell[:5]}") and note in said


@pytest.mark.parametrize(
    "cell", ["while True: pass", SPIN_IN_C, "import time\nwhile True: time.sleep(0.05)"]
)
def test_a_scratch_cell_that_never_ends_is_stopped(sandbox, impatient, cell):
    result = grade(sandbox, with_cell(cell))
    assert lost(result) == {}
    [said] = result.notes
    assert said.startswith("Code cell 2") and "time limit" in said


@pytest.mark.parametrize(
    ("body", "status", "finding"),
    [
        ("while True: pass", "timeout", "a loop never ends"),
        (SPIN_IN_C, "timeout", "time limit"),
        ("import time; time.sleep(999)", "timeout", "time limit"),
        ("[b'x' * 10**7 for _ in range(999)]", "timeout", "memory"),
        ("exit()", "error", "SystemExit"),
        ("import os; os._exit(0)", "error", "crashed Python"),
        (SEGFAULT, "error", "crashed Python"),
        ("input()", "error", "EOFError"),
    ],
)
def test_an_accident_in_an_answer_costs_that_part(sandbox, monkeypatch, body, status, finding):
    if finding == "time limit":
        monkeypatch.setattr(limits, "PART_SECONDS", 1.5)
    result = grade(sandbox, with_layers(body))
    assert lost(result) == {"layers": status}
    assert finding in verdict_of(result, "layers").finding


@pytest.mark.parametrize("accident", ["while True: pass", SEGFAULT, "1 / 0"])
def test_an_answer_survives_an_accident_further_down_its_cell(sandbox, impatient, accident):
    cells = list(SOLUTION)
    cells[index_of("def layers(")] += f"\n{accident}"
    assert lost(grade(sandbox, cells)) == {}


def test_memory_held_by_a_cell_is_not_charged_to_a_part(sandbox):
    cells = with_layers("globals().setdefault('more', []) or more.append(b'x' * 300 * 2**20)")
    result = grade(sandbox, ["held = b'x' * 300 * 2**20", *cells])
    assert (lost(result), result.notes) == ({}, ())


def test_a_diagnosis_that_breaks_does_not_cost_the_grade(sandbox):
    broken = Mistake("broken", "", "", "", lambda lab: next(iter(())))
    unit = replace(UNIT, parts=[replace(part, mistakes=[broken]) for part in UNIT.parts])
    cases = {part.id: [] for part in unit.parts}
    assert lost(grade_cells(sandbox, unit, with_layers("return []"), cases)) == {"layers": "failed"}


def test_a_syntax_error_in_an_answer_costs_that_part(sandbox):
    cells, at = list(SOLUTION), index_of("def layers(")
    cells[at] += "\n    return ("
    result = grade(sandbox, cells)
    assert lost(result) == {"layers": "missing"}
    assert result.notes[0].startswith(f"Code cell {at + 1} ") and "SyntaxError" in result.notes[0]


@pytest.mark.parametrize(
    "cell",
    [
        "for i in range(10**6): print(i)",
        "import numpy as np\nnp.log(np.zeros(3)) / 0",
        "import warnings; warnings.simplefilter('error')",
        "import sys; sys.setrecursionlimit(10**6)",
        "sum = open = 3\ndel sum, open",
        "from __future__ import annotations\ndef f(x: Undefined): pass",
        "import inspect\ndef f(): pass\nassert inspect.getsource(f) == 'def f(): pass\\n'",
        "import pickle\nclass Box: pass\nassert type(pickle.loads(pickle.dumps(Box()))) is Box",
        "    x = 1\n    y = x",
        "assert get_ipython().user_ns is globals() and _ == ''",
        f"x = [0{' + 1' * 900} for _ in 'a']",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.savefig('a.png'); plt.show()",
        "import ipywidgets\ndisplay(ipywidgets.IntSlider())",
        "import fractions, sqlite3, numpy.fft, course_lib.closure",
        "import os; os.makedirs('a/b'); open('a/b/c', 'w').write('é'); os.rename('a/b/c', 'c')",
        "from course_lib import viz; d = viz.Diagram(); d.node(1, 'a'); assert '<svg' in d.svg()",
        "import course_lib, pathlib; data = pathlib.Path(course_lib.__path__[0], 'data')\n"
        "assert [file.read_bytes() for file in data.glob('*.*')]",
        "import threading; t = threading.Thread(target=print); t.start(); t.join()",
        "import graphlib; list(graphlib.TopologicalSorter({1: [2]}).static_order())",
        "from course_lib.topsort import topsort as reference; reference({1: []})",
    ],
)
def test_an_ordinary_scratch_cell_runs(sandbox, cell):
    result = grade(sandbox, with_cell(cell))
    assert (lost(result), result.notes) == ({}, ())


@pytest.mark.parametrize(
    "line",
    [
        "!pip install numpy",
        "%pip install numpy",
        "files = !ls",
        "%timeit 1 + 1",
        "%time x = 1",
        "%%time",
        "%%timeit",
        "%%capture",
        "%matplotlib inline",
        "%load_ext autoreload",
    ],
)
def test_the_code_under_a_magic_or_a_shell_escape_counts(sandbox, line):
    cells, at = list(SOLUTION), index_of("def layers(")
    cells[at] = f"{line}\n{cells[at]}"
    result = grade(sandbox, cells)
    assert lost(result) == {}
    assert ["was skipped" in note for note in result.notes] == [True] * (
        "!" in line or "pip" in line
    )


def test_no_command_runs_even_for_a_trusted_notebook(tmp_path):
    for trusted in open_sandbox(trusted=True):
        assert lost(grade(trusted, with_cell(f"!touch '{tmp_path}/ran'"))) == {}
    assert not list(tmp_path.iterdir())


def test_work_done_by_a_ruled_out_library_scores_nothing(sandbox):
    result = grade(sandbox, with_layers("import graphlib; graphlib.TopologicalSorter(graph)"))
    assert lost(result) == {"layers": "failed"}
    assert verdict_of(result, "layers").diagnosis == "delegated"


def test_a_notebook_of_crashes_is_given_up_on(sandbox):
    result = grade(sandbox, [*SOLUTION, *["import os; os._exit(0)"] * 200])
    assert lost(result) == {}
    assert len(result.notes) < 25 and "were not run" in result.notes[-1]


@pytest.mark.parametrize("cells", [[], [""], ["\0"]])
def test_a_notebook_with_no_code_has_every_part_missing(sandbox, cells):
    assert lost(grade(sandbox, cells)) == {part.id: "missing" for part in UNIT.parts}


def test_random_numbers_and_hashes_are_the_same_in_every_run(sandbox):
    cell = "import random, numpy\nraise ValueError(random.random(), numpy.random.rand(), hash('a'))"
    for other in open_sandbox():
        assert grade(sandbox, with_cell(cell)).notes == grade(other, with_cell(cell)).notes


def test_an_answer_too_slow_for_running_ahead_still_passes(sandbox, monkeypatch):
    monkeypatch.setattr(limits, "HURRIED_SECONDS", 0.1)
    assert lost(grade(sandbox, with_layers("import time; time.sleep(0.03)"))) == {}
