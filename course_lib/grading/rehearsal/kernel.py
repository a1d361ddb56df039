"""The kernel's half of `adcourse check`: runs cells as the grader does, and keeps a journal.

Each statement and each judging of a part is a numbered step, written down before it begins. If
the kernel dies, the journal's last line names the step that the next kernel must leave out.
"""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from course_lib import checks
from course_lib.checks import notebook
from course_lib.checks.catalog import find_part, find_unit
from course_lib.checks.verdict import Status, Verdict
from course_lib.grading.sandbox.child import preload
from course_lib.grading.sandbox.shell import Shell, parse_plain
from course_lib.viz.mode import GRADING_VARIABLE


class Journal:
    current: "Journal"

    def __init__(self, shell: Any, unit: str, file: str, fatal: dict[int, str]) -> None:
        self._shell, self._unit, self._file, self._fatal = shell, find_unit(unit), Path(file), fatal
        self._steps = count()
        self._statement = 0

    def _write(self, **entry: object) -> None:
        with self._file.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(entry) + "\n")

    def may_continue(self) -> bool:
        self._statement = next(self._steps)
        self._write(step=self._statement)
        return self._statement not in self._fatal

    def check(self, unit: str | int, part: str) -> None:
        """Stands in for `check`. As in grading, a failure does not stop the cell."""
        if find_unit(unit) is not self._unit:
            return
        step = next(self._steps)
        self._write(step=step, part=find_part(self._unit, part).id)
        if cause := self._fatal.get(step):
            status: Status = "error" if "crashed" in cause else "timeout"
            headline, finding = "stopped before it finished", f"This code {cause}."
            verdict = Verdict(self._unit.id, part, status, headline, finding)
        else:
            [verdict] = notebook.final_verdicts(unit, self._shell.user_ns, [part])
        self._write(step=self._statement, verdict=asdict(verdict))

    def finish(self) -> None:
        for part in self._unit.parts:
            self.check(self._unit.id, part.id)


class _Stepwise(Shell):
    """The grader's shell, for a kernel, in which IPython runs the cells itself."""

    def transform_cell(self, raw_cell: str) -> str:
        if parse_plain(raw_cell, "<cell>"):
            return raw_cell
        return str(super().transform_cell(raw_cell))  # type: ignore[no-untyped-call]

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> Any:
        run: Any = super().run_code
        return not Journal.current.may_continue() or await run(code_obj, result, async_=async_)


def begin(shell: Any, unit: str, file: str, fatal: dict[int, str], modules: Sequence[str]) -> None:
    os.environ[GRADING_VARIABLE] = "1"
    preload(modules)
    journal = Journal.current = Journal(shell, unit, file, fatal)
    checks.check = notebook.check = journal.check
    kind = type(shell)
    reporting = {"showtraceback": kind.showtraceback, "showsyntaxerror": kind.showsyntaxerror}
    shell.execute = lambda cell: shell.run_cell(cell).raise_error()
    shell.ast_node_interactivity = "none"
    shell.__class__ = type("Rehearsal", (_Stepwise, kind), reporting)
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115


def finish() -> None:
    Journal.current.finish()
