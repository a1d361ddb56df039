"""Runs code that may be a learner's, so that whatever it does ends as a sentence."""

import io
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

from course_lib.viz.meter import Meter, Room, Rules, Stop, is_library

STEPS = 100_000


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: type[BaseException] | None = None
    ending: str = ""
    """What went wrong, if anything did."""

    @property
    def endless(self) -> bool:
        return self.error in (Stop, RecursionError)


def attempt(run: Callable[[], Any]) -> Outcome:
    """Only an unwritten answer's `NotImplementedError`, and an interrupt, get out."""
    try:
        with redirect_stdout(io.StringIO()), Room() as room, Meter(room, STEPS, Rules()):
            return Outcome(run())
    except NotImplementedError:
        raise
    except Stop:
        return Outcome(error=Stop, ending=f"Your code is still running after {STEPS:,} steps.")
    except RecursionError:
        return Outcome(error=RecursionError, ending="Your code calls itself without end.")
    except (Exception, SystemExit) as error:
        calls = traceback.walk_tb(error.__traceback__)
        places = [f"Line {n}, in {f.f_code.co_name}," for f, n in calls if not is_library(f)]
        what = traceback.format_exception_only(error)[0].strip()[:200].rstrip(".")
        return Outcome(error=type(error), ending=f"{['The code', *places][-1]} raises {what}.")
