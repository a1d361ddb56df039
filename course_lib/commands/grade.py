"""`adcourse grade`: a class's download in; grades, feedback and a report out."""

import os
from pathlib import Path
from typing import Annotated

import typer

from course_lib.errors import CourseError


def grade(
    path: Annotated[Path, typer.Argument(help="A notebook, a folder, or a Canvas or Moodle zip.")],
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    unit: Annotated[str | None, typer.Option(help="Grade this unit and no other.")] = None,
    seed: Annotated[
        str | None, typer.Option(help="The class's secret seed. Default: made once, kept in --out.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Notebooks at a time. Default: one a core.")
    ] = None,
    tests: Annotated[Path | None, typer.Option(help="A folder of your own private cases.")] = None,
    gradebook: Annotated[
        Path | None, typer.Option(help="A Canvas gradebook or Moodle worksheet to fill in.")
    ] = None,
    trusted: Annotated[
        bool, typer.Option("--trusted", help="No sandbox: only for code that you trust.")
    ] = False,
) -> None:
    """Grade a class's download on the hidden tests, and write feedback and a report.

    Run it again to resume: only what has changed is graded.
    """
    # Or numpy starts a thread a core in every worker, and each spins while it waits.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    from course_lib.checks.catalog import unit_id
    from course_lib.grading.intake.submissions import intake
    from course_lib.grading.output import progress_bar, terminal
    from course_lib.grading.reports import classroom
    from course_lib.grading.reports.gradebook import read_gradebook
    from course_lib.grading.running.batch import grade_all

    classroom.require_hidden_tests()
    if path.resolve() in (out.resolve(), out.resolve() / "feedback"):
        raise CourseError("--out would write among the submissions; name a folder of its own")
    if out.is_file():
        raise CourseError(f"{out} is a file; --out names a folder for the results")
    if gradebook and gradebook.resolve() == (out / classroom.FILLED).resolve():
        raise CourseError(f"{gradebook} would be overwritten; give the platform's own file")
    sheet = read_gradebook(gradebook) if gradebook else None
    skip = [each for each in (out, tests, gradebook) if each]
    with (
        progress_bar() as track,
        intake(path, None if unit is None else unit_id(unit), skip) as found,
    ):
        graded = grade_all(
            found, out, seed=seed, jobs=jobs, tests=tests, trusted=trusted, private=[path]
        )
        summary = classroom.write_outputs(track(graded, len(found)), found.other_files, out, sheet)
    terminal().print("\n".join(summary))
