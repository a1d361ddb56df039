"""What a run keeps for the next one: the seed, and each grade under a hash of its inputs."""

import hashlib
import json
import os
import secrets
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from course_lib.checks.catalog import PACKAGE, unit_ids
from course_lib.checks.verdict import Verdict
from course_lib.errors import CourseError
from course_lib.grading.model import Grade

SEED = "seed.txt"
CACHE = "cache"


def class_seed(out: Path, given: str | None) -> str:
    """The given seed, or else the one kept in `out`, or else a new one. It is then kept."""
    if given is not None and not given.strip():
        raise CourseError("--seed is empty; leave it out, and a secret one is made")
    try:
        (out / CACHE).mkdir(parents=True, exist_ok=True)
        if given is None and (out / SEED).exists():
            return (out / SEED).read_text(encoding="utf-8").removesuffix("\n")
        # In an ASCII locale an argument's other letters arrive as undecoded bytes.
        seed = (given or secrets.token_hex(16)).encode(errors="surrogateescape").decode()
        _write_privately(out / SEED, seed + "\n")
    except (OSError, UnicodeError) as error:
        raise CourseError(f"cannot keep the class's seed in {out}: {error}") from None
    return seed


def digest(*values: object, files: Iterable[Path] = ()) -> str:
    hashes = [hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(files)]
    return hashlib.sha256(json.dumps([values, hashes]).encode()).hexdigest()


def fingerprints(folders: Iterable[Path]) -> dict[str, str]:
    """For each unit, a hash of the course's code and of the hidden tests that bear on it."""
    code = [file for file in PACKAGE.rglob("*.py") if PACKAGE / "_material" not in file.parents]
    tests = [
        file
        for folder in folders
        for file in folder.iterdir()
        if file.is_file() and not file.name.startswith(".")
    ]
    shared = digest(sys.version, files=code + [f for f in tests if f.stem not in unit_ids()])
    return {unit: digest(shared, files=[f for f in tests if f.stem == unit]) for unit in unit_ids()}


def save(out: Path, key: str, grade: Grade) -> None:
    _write_privately(out / CACHE / f"{key}.json", json.dumps(grade, default=vars))


def load(out: Path, key: str) -> Grade | None:
    try:
        kept = json.loads((out / CACHE / f"{key}.json").read_bytes())
        verdicts = tuple(Verdict(**verdict) for verdict in kept["verdicts"])
        return Grade(kept["status"], verdicts, tuple(kept["notes"]))
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _write_privately(target: Path, text: str) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".draft-")
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
    Path(draft).replace(target)
