"""IPython as a notebook expects it, but with no output, no history and no other programs."""

import ast
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

_WRAPPERS = ("time", "timeit", "capture", "prun", "debug")
_INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")


def parse_plain(source: str, name: str) -> ast.Module | None:
    """None unless it is plain Python, which has no magics. A bare `ls` or `exit` is IPython's."""
    with suppress(SyntaxError):
        return None if source.strip().isidentifier() else ast.parse(source, name)
    return None


class Shell(InteractiveShell):
    execute: Callable[[str], None]
    """Runs the body of a cell magic."""
    skipped_command = False

    @classmethod
    def start(cls, execute: Callable[[str], None]) -> "Shell":
        config = Config()
        config.HistoryManager.enabled = False
        shell = cls.instance(config=config)
        shell.execute = execute
        shell.builtin_trap.__enter__()  # For good: this puts `get_ipython` among the builtins.
        return shell

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        self.skipped_command |= magic_name in _INSTALLERS
        if magic_name == "time":
            return super().run_line_magic(magic_name, line, _stack_depth + 1)
        return None

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> None:
        if magic_name in _WRAPPERS:
            self.execute(cell)
        elif magic_name == "writefile":
            super().run_cell_magic(magic_name, line, cell)  # type: ignore[no-untyped-call]

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        self.skipped_command = True
        return SList()

    def system(self, cmd: str) -> None:
        self.skipped_command = True

    def ask_exit(self) -> None:
        raise SystemExit

    def _do_nothing(self, *args: Any, **kwargs: Any) -> None:
        pass

    enable_gui = showtraceback = showsyntaxerror = init_virtualenv = _do_nothing
