"""What the grader needs to know of a submission's source before it runs."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from course_lib.checks.catalog import PACKAGE, find_unit
from course_lib.grading.intake.reading import statements
from course_lib.grading.sandbox.readable import learners_side

_INERT = re.compile(r"""\s*(?:(?:check|hint|progress)\([\w"', ]*\))?\s*(?:#.*)?""")
_DEMO = re.compile(r"^@demo\n.*(?:\n(?: .*)?$)*+", re.MULTILINE)  # Never run in grading.
_ANY_IMPORT = re.compile(r"^(?:from|import) (\w+)", re.MULTILINE)
_IMPORT = re.compile(r"^(?:from|import) course_lib.*(?:\n .*)*", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    name: str
    """How a note refers to it."""
    source: str

    @property
    def inert(self) -> bool:
        """Whether it only asks for checks and hints, and so cannot change an answer."""
        return all(_INERT.fullmatch(" ".join(line.split())) for line in self.source.splitlines())


def named_cells(sources: Sequence[str]) -> list[Cell]:
    """A script that came as one cell is cut up, so that an accident costs only its statement."""
    if len(sources) != 1:
        return [_cell(f"Code cell {number}", source) for number, source in enumerate(sources, 1)]
    cells, line = [], 1
    for statement in statements(sources[0]):
        cells.append(_cell(f"The code at line {line}", statement))
        line += statement.count("\n")
    return cells


def _cell(place: str, source: str) -> Cell:
    opening = source.strip().partition("\n")[0].strip().replace("`", "'")
    opening = opening.encode("utf-8", "replace").decode()
    return Cell(f"{place} (`{opening[:40]}{'…' * (len(opening) > 40)}`)", source)


def libraries_of(cells: Sequence[Cell]) -> list[str]:
    """The modules worth importing once for all children. They come from a fixed list."""
    text = _DEMO.sub("", "\n".join(cell.source for cell in cells))
    words = set(re.findall(r"\w+", " ".join(_IMPORT.findall(text))))
    modules = [name for name in _course_modules() if words.issuperset(name.split("."))]
    heavy = {"matplotlib": "matplotlib.pyplot", "ipywidgets": "ipywidgets"}
    return modules + [module for word, module in heavy.items() if word in text]


@cache
def libraries_of_unit(unit_id: str) -> list[str]:
    """Those that its checks and its cases import."""
    cases = [case for part in find_unit(unit_id).parts for case in part.visible]
    named = {name for case in cases for name in _ANY_IMPORT.findall(case.code)}
    own = libraries_of([Cell("", case.code) for case in cases])
    return [f"course_lib.checks.unit{unit_id}", *own, *sorted(named & sys.stdlib_module_names)]


@cache
def _course_modules() -> list[str]:
    files = [file for entry in learners_side() for file in [entry, *entry.rglob("*.py")]]
    return sorted(
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        for file in files
        if file.suffix == ".py"
    )
