"""Which files learners' code may read: Python, its libraries and their side of the course."""

import site
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec, all_suffixes
from importlib.util import spec_from_file_location
from pathlib import Path

from course_lib.checks.catalog import PACKAGE

_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom")
_FONTS = ("/usr/share/fonts", "/etc/fonts", "/var/cache/fontconfig")
_INSTRUCTORS_SIDE = ("_material", "grading", "commands", "cli.py")


def learners_side() -> list[Path]:
    return [entry for entry in PACKAGE.iterdir() if entry.name not in _INSTRUCTORS_SIDE]


def readable_paths() -> list[Path]:
    installed = [Path(p) for p in sys.path if Path(p).name in ("site-packages", "dist-packages")]
    roots = [*_SYSTEM, *_FONTS, sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib"]
    # Any of these folders could hold another copy of the course, with its solutions.
    homes = [*installed, *map(Path, site.getsitepackages([sys.base_prefix]))]
    places = [home / PACKAGE.name for home in homes]
    copies = {PACKAGE, *(place.resolve() for place in places if place.exists())}
    return [*_around(copies, [*map(Path, roots), *installed]), *learners_side()]


def _around(excluded: set[Path], roots: Iterable[Path]) -> set[Path]:
    """Landlock cannot take a sub-folder back, so name everything around the excluded ones."""
    above = {parent for path in excluded for parent in path.parents}
    found: set[Path] = set()
    unseen = [root.resolve() for root in roots]
    while unseen:
        path = unseen.pop()
        if path in above:
            if path.is_dir():
                above.remove(path)
                excluded = excluded | {path}
                unseen += [p.resolve() if p.is_symlink() else p for p in path.iterdir()]
        elif path not in excluded and path.exists():
            found.add(path)
    return found


class UnlistedFinder:
    """Imports from folders such as site-packages, which may not be listed, by trying names."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        stem = name.rpartition(".")[2]
        for folder in path or sys.path:
            for ending in ("/__init__.py", *all_suffixes()):
                file = Path(folder, stem + ending)
                if file.is_file():
                    return spec_from_file_location(name, file)
        return None
