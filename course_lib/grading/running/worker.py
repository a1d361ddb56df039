"""A process of the pool. It holds one sandbox and the hidden cases, and grades what it is sent."""

import gc
import os
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection, wait
from multiprocessing.util import Finalize
from pathlib import Path

from course_lib.checks.catalog import MATERIAL, find_unit
from course_lib.checks.hidden import HIDDEN, hidden_cases
from course_lib.checks.model import Case
from course_lib.errors import CourseError
from course_lib.grading.model import Grade
from course_lib.grading.running import store
from course_lib.grading.running.job import grade_cells
from course_lib.grading.sandbox.launcher import INTERRUPTIONS, Sandbox
from course_lib.grading.sandbox.selftest import prove_confinement

ATTEMPTS = 3
_sandboxes: list[Sandbox] = []
_changing = threading.RLock()


@dataclass(frozen=True)
class Settings:
    out: Path
    seed: str
    folders: tuple[Path, ...]
    """Where the hidden cases are."""
    trusted: bool = False
    run_as: str | None = None
    private: tuple[Path, ...] = ()


def begin(lifeline: Connection, graders_end: Connection) -> None:
    """Set the worker up to end as soon as the grader closes `lifeline`, or dies."""

    def leave(after: Sequence[Connection] = ()) -> None:
        if after:
            wait(after)
        _changing.acquire()  # For good: the main thread must not open another, or exit first.
        try:
            _close_sandbox()
        finally:
            os._exit(1)

    graders_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Once one worker has left, the pool terminates the rest, which must still clear up.
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=leave).start())
    Finalize(None, _close_sandbox, exitpriority=0)  # A forked worker skips `atexit`.
    threading.Thread(target=leave, args=([lifeline],), daemon=True).start()


def grade(settings: Settings, unit_id: str, cells: Sequence[str], key: str) -> Grade:
    """One self-contained job. Its result is kept under `key`, unless the grader itself failed."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            hidden = hidden_for(unit_id, settings.seed, settings.folders)
            blame_kills = settings.trusted and attempt == ATTEMPTS
            result = grade_cells(
                sandbox_for(settings), find_unit(unit_id), cells, hidden, blame_kills
            )
        except CourseError:
            raise
        except INTERRUPTIONS as error:
            _close_sandbox()
            cause = str(error)
        except Exception as error:
            # Its message could quote a hidden case.
            return failure(f"{type(error).__name__} in the checks of {unit_id}")
        else:
            store.save(settings.out, key, result)
            return result
    return failure(cause)


def failure(cause: str) -> Grade:
    return Grade("grader_error", notes=(f"The grader failed ({cause}). Run it again.",))


def sandbox_for(settings: Settings) -> Sandbox:
    """This process's sandbox, which has proved itself against the real secrets."""
    if not _sandboxes:
        with _changing:
            _sandboxes.append(Sandbox(settings.trusted, settings.run_as))
        secrets = [settings.out / store.SEED, HIDDEN, MATERIAL / "solutions", *settings.folders]
        try:
            if not settings.trusted:
                prove_confinement(_sandboxes[0], [*secrets, *settings.private], settings.out)
        except BaseException:
            _close_sandbox()
            raise
    return _sandboxes[0]


def _close_sandbox() -> None:
    with _changing, suppress(IndexError, OSError):
        _sandboxes.pop().close()


@cache
def hidden_for(unit_id: str, seed: str, folders: tuple[Path, ...]) -> dict[str, list[Case]]:
    if not (HIDDEN / f"{unit_id}.py").is_file():
        raise CourseError(f"this copy of the course has no hidden tests for {unit_id}")
    cases = hidden_cases(find_unit(unit_id), seed, folders)
    gc.freeze()  # All that is loaded by now stays, so the collector need not go through it.
    return cases
