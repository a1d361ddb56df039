"""Has a child test the walls, before any learner's code runs."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from course_lib.checks.probe import Request
from course_lib.errors import CourseError
from course_lib.grading.sandbox.launcher import Sandbox, refusal
from course_lib.grading.sandbox.supervisor import Supervisor

_FILES_A_FOLDER = 30


def prove_confinement(sandbox: Sandbox, secrets: Iterable[Path], out: Path) -> None:
    """Raise `CourseError` if a child can read a secret, write to `out` or reach outside."""
    # As bytes, since the child's locale is not the instructor's.
    files = [bytes(file.resolve()) for path in secrets for file in _sample(path)]
    arguments = files, bytes(out.resolve()), sandbox.run_as is None
    code = f"from {__package__}.breaches import breaches\nfound = breaches{arguments}"
    child = Supervisor(sandbox)
    try:
        seen = child.observe(Request(code, ("found",), steps=10**7), seconds=60)
    finally:
        child.stop()
    if seen.outcome != "returned":
        raise refusal(f"the test of the sandbox failed ({seen.detail})")
    if found := seen.values["found"]:
        who = f"as the user {sandbox.run_as}" if sandbox.run_as else "in the sandbox"
        raise CourseError(f"refusing to grade: {who}, learners' code {found[0]}")


def _sample(path: Path) -> Iterator[Path]:
    # Not hidden folders: the course's own `.venv` may stand among the submissions.
    inside = (file for file in path.rglob("*") if "/." not in f"/{file.relative_to(path)}")
    return islice(filter(Path.is_file, inside if path.is_dir() else [path]), _FILES_A_FOLDER)
