"""Cases as they travel to a child: compiled once for a class, and not again in each child."""

import marshal
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from course_lib.checks.probe import Codes, Request, codes_of, compiled
from course_lib.grading.counting.ticks import compile_with_ticks

_with_ticks = lru_cache(maxsize=4096)(compile_with_ticks)


@lru_cache(maxsize=4096)
def packed(requests: tuple[Request, ...], ticks: bool) -> bytes:
    compiler = _with_ticks if ticks else compiled
    cases: Any = [(tuple(request), codes_of(request, compiler)) for request in requests]
    return marshal.dumps(cases)


def unpacked(cases: bytes) -> Iterator[tuple[Request, Codes]]:
    return ((Request._make(fields), codes) for fields, codes in marshal.loads(cases))
