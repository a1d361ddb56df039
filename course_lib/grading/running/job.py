"""Grades one notebook's cells in a sandbox.

Code that has been shown a hidden case could keep it and repeat it in any later message. So every
word of feedback is settled before the first hidden case runs, and only statuses are taken after.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from course_lib.checks.judge import Lab, judge, request_for, status_of
from course_lib.checks.model import Case, Part, Unit
from course_lib.checks.verdict import Verdict
from course_lib.grading.counting.quick import can_run_quickly
from course_lib.grading.model import Grade
from course_lib.grading.running.replay import PartProbe, Point, Replay
from course_lib.grading.sandbox.launcher import INTERRUPTIONS, Sandbox

CasesByPart = Mapping[str, Sequence[Case]]

_NOTES = 20
_CHECKS_A_PART = 5


def grade_cells(
    sandbox: Sandbox,
    unit: Unit,
    cells: Sequence[str],
    hidden: CasesByPart,
    blame_kills: bool = False,
) -> Grade:
    quick = can_run_quickly(unit, cells)
    with closing(Replay(sandbox, unit.id, cells, blame_kills, quick)) as replay:
        visible = {part.id: part.visible for part in unit.parts}
        verdicts = {
            part.id: _visible_verdict(unit, part, probe)
            for part, probe in _probes(replay, replay.end, unit, unit.parts, visible)
        }
        notes = replay.notes()
        if len(notes) > _NOTES + 2:
            notes[_NOTES:-1] = [f"{len(notes) - _NOTES - 1} more cells went wrong."]
        second_chances = [
            (point, part)
            for part in unit.parts
            for point in replay.check_points(part.id)[-_CHECKS_A_PART:]
        ]

        passing = [part for part in unit.parts if verdicts[part.id].passed]
        for part, probe in _probes(replay, replay.end, unit, passing, hidden):
            verdicts[part.id] = _hidden_verdict(unit, part, probe, hidden[part.id])

        for point, part in sorted(second_chances, key=lambda chance: chance[0]):
            if verdicts[part.id].passed:
                continue
            if not Lab(unit, part, PartProbe(replay, point)).passes(*part.visible):
                continue
            [(_, probe)] = _probes(replay, point, unit, [part], hidden)
            if (verdict := _hidden_verdict(unit, part, probe, hidden[part.id])).passed:
                verdicts[part.id] = verdict
                notes.append(f"`{part.id}` counts as it stood at its check; later code breaks it.")
    return Grade("graded", tuple(verdicts.values()), tuple(notes))


def _probes(
    replay: Replay, point: Point, unit: Unit, parts: Sequence[Part], cases: CasesByPart
) -> Iterator[tuple[Part, PartProbe]]:
    lists = [[request_for(unit, part, case) for case in cases[part.id]] for part in parts]
    return zip(parts, replay.probes(point, lists), strict=True)


def _visible_verdict(unit: Unit, part: Part, probe: PartProbe) -> Verdict:
    try:
        return judge(unit, part, probe)
    except INTERRUPTIONS:
        raise
    except Exception:
        # The part's limits are spent, or an odd answer broke a picture or a diagnosis. The grade
        # still stands: state the failure, which the probe remembers, and no more.
        lab = Lab(unit, part, probe)
        lab.find_failure(part.visible)
        bare = replace(part, cases=lambda: [replace(lab.case, picture=None)], mistakes=())
        return judge(unit, bare, probe)


def _hidden_verdict(unit: Unit, part: Part, probe: PartProbe, cases: Sequence[Case]) -> Verdict:
    lab = Lab(unit, part, probe)
    if not lab.find_failure(cases):
        return Verdict(unit.id, part.id, "passed", "all visible and hidden cases pass")
    if lab.seen.outcome == "delegated":
        finding = "On a hidden case, code that this part rules out did the work."
        headline = "the work is done by other code"
        return Verdict(unit.id, part.id, "failed", headline, finding, diagnosis="delegated")
    finding = (
        "This passes the visible cases but not a hidden one of the same kind. Read the statement "
        "again, and try inputs of your own."
    )
    return Verdict(unit.id, part.id, status_of(lab.case, lab.seen), "fails a hidden case", finding)
