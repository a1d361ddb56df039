"""Many notebooks: the same grades however they are run, and no work done twice."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

import psutil
import pytest

from course_lib.checks.catalog import MATERIAL, unit_ids
from course_lib.errors import CourseError
from course_lib.grading.model import Submission
from course_lib.grading.running import store
from course_lib.grading.running.batch import grade_all
from course_lib.grading.sandbox.supervisor import Supervisor
from tests.bank import code_cells, right_answers, wrong_answers
from tests.grading.running import (
    BLANK,
    SOLUTION,
    UNIT,
    handed_in,
    linux_only,
    lost,
    open_sandbox,
    verdict_of,
    with_cell,
    with_layers,
)

pytestmark = linux_only

PRIVATE = """
from course_lib.checks.model import Case
def cases(rng):
    return {"layers": [Case("", {"layers({1: []})": %s})]}
"""


def grades(submissions, out, **options):
    results = list(grade_all(submissions, out, **{"seed": "s", "jobs": 2} | options))
    assert [submission for submission, _ in results] == list(submissions)
    return [grade for _, grade in results]


def cached(out):
    return {file: file.stat().st_ino for file in (out / store.CACHE).glob("*.json")}


def test_every_solution_gets_full_marks_and_every_blank_none(tmp_path):
    work = [
        handed_in(code_cells(folder, unit), folder, unit)
        for unit in unit_ids()
        for folder in ("solutions", "exercises")
    ]
    for submission, grade in zip(work, grades(work, tmp_path), strict=True):
        assert (grade.status, grade.notes) == ("graded", ()), submission.unit
        passed = {verdict.passed for verdict in grade.verdicts}
        assert passed == {submission.student == "solutions"}, (submission.unit, lost(grade))


def test_one_job_many_jobs_and_trusted_agree_with_the_bank(tmp_path):
    sample = [(unit, each) for unit in unit_ids() for each in wrong_answers(unit)[:1]]
    work = [handed_in([wrong.source(unit), ""], unit=unit) for unit, wrong in sample]
    work += [handed_in([source]) for source in list(right_answers(UNIT.id).values())[:2]]
    work += [handed_in(with_cell("import os; os._exit(0)")), handed_in(with_layers("exit()"))]
    runs = [
        grades(work, tmp_path / str(number), **options)
        for number, options in enumerate([{"jobs": 1}, {"jobs": 3}, {"trusted": True}])
    ]
    one, many, trusted = (
        [(grade.notes, [(v.status, v.diagnosis) for v in grade.verdicts]) for grade in run]
        for run in runs
    )
    assert one == many == trusted
    for (unit, wrong), grade in zip(sample, runs[0], strict=False):
        verdict = verdict_of(grade, wrong.part)
        assert (verdict.passed, verdict.diagnosis) == (False, wrong.diagnosis), (unit, wrong.name)


def test_a_class_gets_the_right_grades_twice(tmp_path):
    wrong = wrong_answers(UNIT.id)[:18]
    work = [handed_in([each.source(UNIT.id), ""]) for each in wrong]
    work += map(handed_in, [SOLUTION, BLANK, with_layers("while True: pass")])
    first = grades(work, tmp_path / "first")
    assert all(each.part in lost(grade) for each, grade in zip(wrong, first, strict=False))
    assert [len(lost(grade)) for grade in first[-3:]] == [0, len(UNIT.parts), 1]
    assert grades(work, tmp_path / "second") == first == grades(work, tmp_path / "first")


@pytest.mark.parametrize("trusted", [False, True])
def test_a_run_that_is_given_up_leaves_no_process_and_no_folder(tmp_path, monkeypatch, trusted):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    work = [handed_in(BLANK), *[handed_in(with_cell("while True: pass"))] * 4]
    results = grade_all(work, tmp_path / "out", jobs=2, trusted=trusted)
    next(results)
    mine = [process for each in multiprocessing.active_children() for process in tree(each.pid)]
    results.close()
    assert mine and eventually(lambda: all(map(ended, mine)))
    assert [file.name for file in tmp_path.iterdir()] == ["out"]


def tree(pid):
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def test_a_submission_with_a_problem_is_unreadable(tmp_path):
    [grade] = grades([Submission("ada", None, "a.pdf", problem="a PDF")], tmp_path)
    assert (grade.status, grade.verdicts) == ("unreadable", ())


def test_submissions_are_taken_only_as_they_are_needed(tmp_path):
    endless = (Submission(str(n), None, "", problem="empty") for n in count())
    assert len(list(islice(grade_all(endless, tmp_path, jobs=1), 5))) == 5
    assert int(next(endless).student) < 100


def test_the_seed_is_made_once_and_kept_privately(tmp_path):
    seed = store.class_seed(tmp_path / "a", None)
    assert store.class_seed(tmp_path / "a", None) == seed != store.class_seed(tmp_path / "b", None)
    assert (tmp_path / "a" / store.SEED).stat().st_mode & 0o077 == 0
    assert store.class_seed(tmp_path / "a", "mine") == store.class_seed(tmp_path / "a", None)


def test_a_rerun_grades_only_what_changed(tmp_path):
    out, tests = tmp_path / "out", tmp_path / "tests"
    tests.mkdir()
    work = [
        handed_in(SOLUTION),
        handed_in(code_cells("exercises", "03_closure"), unit="03_closure"),
    ]

    def regraded(**options):
        before = cached(out)
        results = grades(work, out, jobs=1, **options)
        return len(cached(out).items() - before.items()), lost(results[0])

    assert regraded() == (2, {})
    assert regraded() == (0, {})
    work[0] = handed_in(with_cell("x = 1"))
    assert regraded() == (1, {})
    for expected, failures in (("[[1]]", {}), ("[[2]]", {"layers": "failed"})):
        (tests / f"{UNIT.id}.py").write_text(PRIVATE % expected, encoding="utf-8")
        assert regraded(tests=tests) == (1, failures)
    assert regraded(seed="another") == (2, {})
    for file in cached(out):
        file.write_bytes(file.read_bytes()[:50])
    assert regraded() == (2, {})


def test_a_change_to_the_checks_changes_every_key(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "PACKAGE", tmp_path)
    before = store.fingerprints([])
    (tmp_path / "judge.py").write_text("stricter = True", encoding="utf-8")
    assert not before.items() & store.fingerprints([]).items()


def test_a_fault_in_the_checks_is_a_grader_error_and_is_not_kept(tmp_path):
    faulty = "__import__('course_lib.checks.model').checks.model.Rule('', lambda seen: undefined)"
    (tmp_path / f"{UNIT.id}.py").write_text(PRIVATE % faulty, encoding="utf-8")
    broken, blank = grades(
        [handed_in(SOLUTION), handed_in(BLANK)], tmp_path / "out", tests=tmp_path
    )
    assert (broken.status, broken.verdicts, blank.status) == ("grader_error", (), "graded")
    assert len(cached(tmp_path / "out")) == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("notes.txt", "", "holds no tests"),
        ("02_topsrt.py", "", "named after no unit"),
        ("02_topsort.py", "def cases(:", "SyntaxError"),
        ("02_topsort.py", "", "must define a working `cases"),
        ("02_topsort.py", "cases = lambda rng: {'ordre': []}", "has no part 'ordre'"),
        ("02_topsort.py", "cases = lambda rng: {'order': [3]}", "is not a Case"),
        ("02_topsort.py", (PRIVATE % 1).replace('""', '"x = ("'), "SyntaxError"),
    ],
)
def test_bad_private_tests_are_one_clear_line(tmp_path, name, text, message):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(CourseError, match=message) as error:
        grade_all([], tmp_path / "out", tests=tmp_path)
    assert "\n" not in str(error.value)
    with pytest.raises(CourseError, match="not a folder"):
        grade_all([], tmp_path / "out", tests=tmp_path / name)


def test_time_without_a_core_is_not_charged():
    """A stopped process stands for one that a busy machine does not get round to."""
    for sandbox in open_sandbox():
        child = Supervisor(sandbox)
        os.kill(pid := child._child.pid, signal.SIGSTOP)
        with subprocess.Popen(["sh", "-c", f"sleep 1; kill -CONT {pid}"]):
            assert child.run_cell("x = 1", None, seconds=0.3).exception == []
        child.stop()


GRADER = """
import sys
from pathlib import Path
from course_lib.grading.running.batch import grade_all
from tests.grading.running import handed_in, lost, with_layers
work = [[*with_layers("return []" if n % 2 else "pass"), f"import time; time.sleep(0.1) # {n}"]
        for n in range(8)]
for _, grade in grade_all(map(handed_in, work), Path(sys.argv[1]), jobs=2):
    print(lost(grade), grade.notes, flush=True)
"""
UNDISTURBED = [b"{} ()\n", b"{'layers': 'failed'} ()\n"] * 4


def start_grader(out, script=GRADER):
    command, environment = [sys.executable, "-c", script, out], os.environ | {"TMPDIR": str(out)}
    return subprocess.Popen(command, cwd=MATERIAL, env=environment, stdout=subprocess.PIPE)


def eventually(find):
    for _ in range(6000):
        with suppress(psutil.NoSuchProcess):
            if found := find():
                return found
        time.sleep(0.01)
    raise AssertionError("it never happened")


def generation(pid, depth):
    """Workers are at depth 1, fork servers at 2 and learners' processes at 3."""
    family = [psutil.Process(pid)]
    for _ in range(depth):
        family = [child for process in family for child in process.children()]
    return [process for process in family if "resource_tracker" not in str(process.cmdline())]


def ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("depth", range(4), ids=["grader", "worker", "fork server", "child"])
def test_a_kill_changes_no_grade_and_leaves_no_process(tmp_path, depth):
    with start_grader(tmp_path) as grader:
        lines = [grader.stdout.readline()]
        family = tree(grader.pid)
        eventually(lambda: [victim.kill() for victim in generation(grader.pid, depth)[:1]])
        lines += grader.stdout
    eventually(lambda: all(map(ended, family)))
    if depth == 0:
        kept = cached(tmp_path)
        with start_grader(tmp_path) as grader:
            lines = list(grader.stdout)
        assert kept and kept.items() <= cached(tmp_path).items()
    assert lines == UNDISTURBED


@pytest.mark.parametrize("depth", [0, 2], ids=["grader", "fork server"])
def test_an_endless_child_does_not_outlive_a_kill(tmp_path, depth):
    script = GRADER.replace("time.sleep(0.1)", "open('spinning', 'w'); time.sleep(9999)")

    def spinning():
        servers = generation(grader.pid, 2)
        # A process that is just starting has no command line yet.
        ready = [s for s in servers if Path(*s.cmdline()[-1:], "spinning").exists()]
        return ready and (ready[0], ready[0].children()[0])

    with start_grader(tmp_path, script) as grader:
        server, child = eventually(spinning)
        (server if depth else grader).kill()
        eventually(lambda: ended(child))
        grader.kill()
    eventually(lambda: ended(server))
