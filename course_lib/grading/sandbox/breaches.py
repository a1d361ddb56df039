"""Runs in a child, and tries what the walls must stop."""

import os
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module


def breaches(files: list[bytes], out: bytes, filtered: bool) -> list[str]:
    """Those that succeed. `filtered` is whether seccomp must be at work."""
    attempts: dict[str, Callable[[], object]] = {
        f"can read {file}": lambda file=file: os.close(os.open(file, os.O_RDONLY))  # type: ignore[misc]
        for file in map(os.fsdecode, files)
    }
    attempts[f"can write to {os.fsdecode(out)}"] = lambda: os.unlink(tempfile.mkstemp(dir=out)[1])  # noqa: PTH108
    attempts["can signal other processes"] = lambda: os.kill(os.getppid(), 0)
    attempts["can start processes"] = lambda: os.fork() or os._exit(0)
    if filtered:
        attempts["can open sockets"] = lambda: socket.socket().close()
    found = []
    for breach, attempt in attempts.items():
        with suppress(OSError):
            attempt()
            found.append(breach)
    # Walls that are too tight would fail right answers. None of these is loaded yet.
    for module in ("colorsys", "numpy.polynomial", "course_lib.checks.hidden"):
        try:
            import_module(module)
        except (ImportError, OSError):
            found.append(f"cannot import {module}, so right answers would fail")
    return found
