"""Finds which unit some code answers, from the checks that it calls and the names it defines."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from textwrap import dedent

from course_lib.checks.catalog import MATERIAL, find_part, find_unit, unit_ids
from course_lib.checks.model import Unit
from course_lib.errors import CourseError
from course_lib.grading.intake.files import Unreadable
from course_lib.grading.intake.reading import read_cells

# The optional backslashes find calls in the raw JSON of a damaged notebook too.
_CALL = re.compile(
    r"""(?:check(?<!\wcheck)|hint(?<!\whint))\(\s*(?:unit=)?\\?["']?(\w+)\\?["']?,\s*(?:part=)?\\?["'](\w+)"""
)
# Neither a method `exp` nor `step = 0.1` answers a part that asks for that name.
_DEFINED = re.compile(r"(?m)^(?:(?:def|[ \t]*+class) +(\w+)|(\w++) *(?::[^=\n]*+)?= *[^\W\d])")


def checked_parts(code: str) -> set[tuple[str, str]]:
    """The unit and part of each call to `check` or `hint`."""
    found = set()
    for name, part_id in set(_CALL.findall(code)):
        with suppress(CourseError):
            unit = find_unit(name)
            found.add((unit.id, find_part(unit, part_id).id))
    return found


def checked_units(code: str) -> list[str]:
    """The units whose checks the code calls, the most called first."""
    counts = Counter(unit for unit, _ in sorted(checked_parts(code)))
    return [unit for unit, _ in counts.most_common()]


def merged_units(cells: Sequence[str]) -> set[str]:
    """The units with most of their checks here: several, if exercises were pasted together."""
    counts = Counter(unit for unit, _ in checked_parts("\n".join(cells)))
    return {unit for unit, count in counts.items() if 2 * count > len(find_unit(unit).parts)}


def _defined(code: str) -> set[str]:
    return {function or variable for function, variable in _DEFINED.findall(code)}


def _lines(code: str) -> set[str]:
    return {line for line in map(str.strip, code.splitlines()) if line and line[0] != "#"}


def _material(folder: str, name: str) -> str:
    file = MATERIAL / folder / f"{name}.ipynb"
    with suppress(FileNotFoundError, Unreadable):
        return "\n".join(read_cells(file.name, file.read_bytes()))
    return ""


@cache
def _lessons() -> dict[str, tuple[str, set[str]]]:
    names = sorted(file.stem for file in (MATERIAL / "notebooks").glob("*.ipynb"))
    return {name: (code := _material("notebooks", name), _lines(code)) for name in names}


@cache
def _blank(unit_id: str) -> list[str]:
    return _material("exercises", unit_id).split()


def is_untouched(unit_id: str, cells: Sequence[str]) -> bool:
    """Whether the code is still that of the exercise as it was handed out."""
    return "\n".join(cells).split() == _blank(unit_id)


def _refuse_a_lesson(code: str) -> None:
    """A lesson to which the learner has added answers or checks is graded after all."""
    lines = _lines(code)
    for name, (lesson, lesson_lines) in _lessons().items():
        if 2 * len(lines & lesson_lines) <= len(lesson_lines):
            continue
        asked = set(find_unit(name).names) if name in unit_ids() else set()
        answers = asked & (_defined(code) - _defined(lesson))
        if not answers and checked_parts(code) <= checked_parts(lesson):
            exercise = f"exercises/{name}.ipynb" if asked else "a notebook from exercises/"
            raise Unreadable(f"it is the lesson {name}, not the exercise; hand in {exercise}")


def _attempts(unit: Unit, defined: set[str]) -> bool:
    return any(defined.issuperset(part.needs) for part in unit.parts)


def _lacks_methods(unit_id: str, defined: set[str], code: str) -> bool:
    """A `Value` with no `backward` is a later unit's helper, and not an autograd."""
    part = next(part for part in find_unit(unit_id).parts if defined.issuperset(part.needs))
    called = set(re.findall(r"\.(\w+)\(", part.visible[0].code))
    is_class = part.needs[0][0].isupper()
    return is_class and bool(called) and called.isdisjoint(re.findall(r"\w+", code))


def _claims(defined: set[str]) -> dict[str, float]:
    """The points of each unit that these names bear on. A name shared by units counts less."""
    units = [find_unit(each) for each in unit_ids()]
    sharers = Counter(name for unit in units for name in unit.names)

    def claim(unit: Unit) -> float:
        return sum(
            part.points / len(part.needs) / sharers[name]
            for part in unit.parts
            for name in part.needs
            if name in defined
        )

    return {unit.id: claim(unit) for unit in units if _attempts(unit, defined)}


def identify(cells: Sequence[str], wanted: str | None = None) -> str:
    """The unit that the cells answer. `wanted` settles doubt, and refuses any other unit."""
    code = "\n".join(map(dedent, cells))
    _refuse_a_lesson(code)
    if found := checked_units(code):
        if wanted in (None, *found):
            return wanted or found[0]
        raise Unreadable(f"it is the exercise for {found[0]}, not {wanted}")
    defined = _defined(code)
    if wanted and _attempts(find_unit(wanted), defined):
        return wanted
    claims = _claims(defined)
    if not claims:
        if wanted:
            return wanted
        raise Unreadable("it calls no check and defines no name that an exercise asks for")
    best = max(claims, key=claims.__getitem__)
    later = [unit for unit in claims if unit > best and not _lacks_methods(unit, defined, code)]
    if later and _lacks_methods(best, defined, code):
        best = max(later, key=claims.__getitem__)
    if wanted:
        raise Unreadable(f"it answers {best}, not {wanted}")
    used = defined & set(find_unit(best).names)
    rivals = [unit for unit in claims if used <= set(find_unit(unit).names)]
    # Names that several units ask for go to the one that opens with them, if only one does.
    openers = [unit for unit in rivals if set(find_unit(unit).parts[0].needs) <= defined]
    if len(rivals) > 1 and len(openers) != 1:
        raise Unreadable(f"it calls no check, and could answer {' or '.join(rivals)}; use --unit")
    return best if len(rivals) == 1 else openers[0]
