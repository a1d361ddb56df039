"""Grades many submissions on all cores, and only those that are not graded yet."""

import multiprocessing
import os
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path

import psutil

from course_lib.checks.catalog import find_unit, unit_ids
from course_lib.checks.hidden import HIDDEN, hidden_cases
from course_lib.checks.model import Case
from course_lib.errors import CourseError
from course_lib.grading.model import Grade, Submission
from course_lib.grading.running import store, worker

_QUEUED_A_WORKER = 64
"""Enough that the others stay busy while one notebook runs into its time limit."""


def grade_all(
    submissions: Iterable[Submission],
    out: Path,
    *,
    seed: str | None = None,
    jobs: int | None = None,
    tests: Path | None = None,
    trusted: bool = False,
    run_as: str | None = None,
    private: Sequence[Path] = (),
) -> Iterator[tuple[Submission, Grade]]:
    """Yield each submission with its grade, in order, keeping the seed and a cache in `out`.

    `tests` holds more hidden cases. Learners' code must be unable to read those, the seed and the
    `private` paths, or this raises `CourseError`. `run_as` confines it by that user's permissions
    in place of Landlock, and `trusted` does not confine it. Workers may be spawned, so a script
    that calls this needs the usual `if __name__ == "__main__"`.
    """
    if jobs is not None and jobs < 1:
        raise CourseError(f"the number of jobs must be at least 1, not {jobs}")
    seed = store.class_seed(out, seed)
    folders = (HIDDEN, tests.resolve()) if tests else (HIDDEN,)
    if tests:
        _check_private_tests(tests, seed)
    settings = worker.Settings(out.resolve(), seed, folders, trusted, run_as, tuple(private))
    return _in_order(submissions, settings, jobs or cores())


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool(ProcessPoolExecutor):
    """Workers that end when this process does, even if it is killed."""

    def __init__(self, jobs: int) -> None:
        self._far_end, self._lifeline = multiprocessing.Pipe(duplex=False)
        # A fork saves each worker its imports, but is safe only on Linux and with no other thread.
        may_fork = sys.platform == "linux" and psutil.Process().num_threads() == 1
        context = multiprocessing.get_context("fork" if may_fork else "spawn")
        super().__init__(jobs, context, worker.begin, (self._far_end, self._lifeline))

    def abandon(self) -> None:
        """End the workers without waiting for their jobs."""
        self._lifeline.close()
        self.shutdown(cancel_futures=True)
        self._far_end.close()


@dataclass
class _Job:
    submission: Submission
    key: str = ""
    result: Grade | Future[Grade] | None = None


class _Batch:
    def __init__(self, settings: worker.Settings, jobs: int) -> None:
        self.settings, self.jobs = settings, jobs
        self.fingerprints = store.fingerprints(settings.folders)
        self.pool = Pool(jobs)
        self.waiting: deque[_Job] = deque()

    def add(self, submission: Submission) -> None:
        job = _Job(submission)
        self.waiting.append(job)
        if submission.problem or not submission.unit:
            job.result = Grade("unreadable")
            return
        tests = self.fingerprints[submission.unit], self.settings.seed, self.settings.trusted
        job.key = store.digest(tests, submission.unit, list(submission.cells))
        self._start(job)

    def _start(self, job: _Job) -> None:
        job.result = store.load(self.settings.out, job.key)
        if job.result is None:
            work = self.settings, str(job.submission.unit), job.submission.cells, job.key
            try:
                job.result = self.pool.submit(worker.grade, *work)
            except BrokenProcessPool:
                job.result = None

    def take(self) -> tuple[Submission, Grade]:
        job = self.waiting.popleft()
        return job.submission, self._wait_for(job) or self._recover(job)

    def _wait_for(self, job: _Job) -> Grade | None:
        try:
            return job.result.result() if isinstance(job.result, Future) else job.result
        except BrokenProcessPool:
            return None

    def _recover(self, job: _Job) -> Grade:
        """A worker died. Run this job alone, so that it is not blamed for another's."""
        for _ in range(worker.ATTEMPTS):
            self.pool.abandon()
            self.pool = Pool(self.jobs)
            self._start(job)
            if grade := self._wait_for(job):
                break
        for other in self.waiting:
            if not isinstance(other.result, Grade):
                self._start(other)
        return grade or worker.failure("its worker process kept dying")


def _in_order(
    submissions: Iterable[Submission], settings: worker.Settings, jobs: int
) -> Iterator[tuple[Submission, Grade]]:
    batch = _Batch(settings, jobs)
    try:
        for submission in submissions:
            batch.add(submission)
            if len(batch.waiting) >= _QUEUED_A_WORKER * jobs:
                yield batch.take()
        while batch.waiting:
            yield batch.take()
    finally:
        batch.pool.abandon()


def _check_private_tests(folder: Path, seed: str) -> None:
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder of tests")
    files = [file for file in sorted(folder.glob("*.py")) if re.match(r"\d", file.name)]
    if not files:
        raise CourseError(f"{folder} holds no tests: name each file as in {unit_ids()[0]}.py")
    for file in files:
        if file.stem not in unit_ids():
            raise CourseError(
                f"{file} is named after no unit; the units are {', '.join(unit_ids())}"
            )
        try:
            for cases in hidden_cases(find_unit(file.stem), seed, [folder]).values():
                for case in cases:
                    _check_case(case)
        except (Exception, SystemExit) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise CourseError(f"{file} must define a working `cases(rng)`: {cause}") from None


def _check_case(case: object) -> None:
    if not isinstance(case, Case):
        raise TypeError(f"a {type(case).__name__} is not a Case")
    compile(case.code, "a case", "exec")
    for expression in (*case.expect, *case.watch):
        compile(expression, "a case", "eval")
