"""Runs a notebook's cells a statement at a time. IPython only translates their magics."""

import ast
import codeop
import linecache
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import CO_COROUTINE
from types import CodeType
from typing import Any

from course_lib.checks.notebook import checked, demo
from course_lib.grading.counting.ticks import Ticker, lines_of, may_repeat
from course_lib.grading.sandbox.shell import Shell, parse_plain

_ONLY_COMMENTS = re.compile(r"(?:#[^\0\r\n]*+|\n)*+")
_AWAITS = re.compile("await|async")
_ACCIDENTAL = re.compile(r" at 0x[0-9a-fA-F]+|<cell \d+>, ")


class _CutShort(BaseException):
    pass


class Cells:
    ticks = False
    """Whether to compile them with ticks."""

    def __init__(self) -> None:
        self._shell = Shell.start(self._execute)
        self.names: dict[str, Any] = self._shell.user_ns
        self._compile = codeop.Compile()  # It remembers `from __future__` lines.
        self._compile.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._number = 0

    def run(
        self, source: str, upto: int | None = None, announce: Callable[[], None] | None = None
    ) -> dict[str, Any]:
        """Run a cell, or only its first `upto` statements, and say how that went."""
        self._upto, self._announce, self._begun = upto, announce, 0
        self._checks: dict[str, int] = {}
        self._shell.skipped_command = False
        exception, message = [], ""
        try:
            self._execute(source)
        except _CutShort:
            pass
        except BaseException as error:
            exception = [kind.__name__ for kind in type(error).__mro__]
            with suppress(Exception):
                message = _ACCIDENTAL.sub("", str(error))[:200]
        self._note_checks()
        return {
            "exception": exception,
            "message": message,
            "checks": self._checks,
            "statements": self._begun,
            "skipped_command": self._shell.skipped_command,
        }

    def _note_checks(self) -> None:
        while checked:
            self._checks["/".join(map(str, checked.pop()))] = self._begun

    def _parse(self, source: str, name: str) -> tuple[str, ast.Module]:
        if tree := parse_plain(source, name):  # Looking for magics takes longer than most cells.
            return source, tree
        source = self._shell.transform_cell(source)  # type: ignore[no-untyped-call]
        return source, ast.parse(source, name)

    def _execute(self, source: str) -> None:
        if _ONLY_COMMENTS.fullmatch(source):
            return
        self._number += 1
        name = f"<cell {self._number}>"
        source, tree = self._parse(source, name)
        linecache.cache[name] = len(source), None, [f"{line}\n" for line in lines_of(source)], name
        statements = self._statements(source, tree, name)
        if _AWAITS.search(source) and self._shell.should_run_async(source, transformed_cell=source):
            self._shell.loop_runner(self._in_event_loop(statements))
        else:
            for code in statements:
                exec(code, self.names)

    async def _in_event_loop(self, statements: Iterator[CodeType]) -> None:
        for code in statements:
            result = eval(code, self.names)
            if code.co_flags & CO_COROUTINE:
                await result

    def _is_demo(self, function: ast.FunctionDef) -> bool:
        match function.decorator_list:
            case [ast.Name(decorator)]:
                return self.names.get(decorator) is demo
        return False

    def _statements(self, source: str, tree: ast.Module, name: str) -> Iterator[CodeType]:
        """Each is compiled once the one before has run, since that can change what it needs."""
        ticker = self.ticks and may_repeat(source) and Ticker(source)
        for statement in tree.body:
            if isinstance(statement, ast.FunctionDef) and self._is_demo(statement):
                statement.body = [ast.copy_location(ast.Pass(), statement)]  # It is never called.
            elif ticker:
                with suppress(RecursionError):  # The compiler takes deeper expressions.
                    ticker.add_ticks(statement)
            code = self._compile(ast.Module([statement], []), name, "exec")  # type: ignore[arg-type]
            self._note_checks()
            if self._begun == self._upto:
                raise _CutShort
            self._begun += 1
            if self._announce:
                self._announce()
            yield code
