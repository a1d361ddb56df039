"""Tells the statements that cannot spoil an earlier answer, which then needs no second chance."""

import ast
import builtins
import re
from collections.abc import Mapping
from types import GenericAlias, UnionType
from typing import Any, TypeGuard

from course_lib.checks import check, demo, hint, method_of, progress

Names = Mapping[str, Any]

# Without these an operation raises. Other special methods, such as `__eq__`, replace a default.
_ADDS_ONLY = re.compile(r"(?!__)\w+|__(neg|r?(add|sub|mul|truediv|pow|matmul))__")


def is_demo(statement: ast.stmt, names: Names) -> TypeGuard[ast.FunctionDef]:
    match statement:
        case ast.FunctionDef(decorator_list=[ast.Name(decorator)]):
            return names.get(decorator) is demo
    return False


def is_inert(statement: ast.stmt, names: Names) -> bool:
    """Whether, if run now, it would only call for a check or define something under a new name."""
    match statement:
        case ast.Expr(ast.Call(ast.Name(called), arguments, [])):
            asks = any(names.get(called) is own for own in (check, hint, progress))
            return asks and all(isinstance(each, ast.Constant) for each in arguments)
        case ast.Assign([ast.Name(name)], value):
            return _is_new(name, names) and _is_type(value, names)
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return _is_new(name, names) and _only_defines(statement, names)
    return False


def _is_new(name: str, names: Names) -> bool:
    return name not in names and name not in vars(builtins)


def _only_defines(statement: ast.stmt, names: Names) -> bool:
    match statement:
        case ast.FunctionDef(args=ast.arguments([], plain, star, [], _, None, defaults)):
            types = [each.annotation for each in (*plain, star) if each]
            header = [*types, *defaults, statement.returns]
            return all(_is_type(each, names) for each in header) and _adds_only(statement, names)
        case ast.ClassDef(bases=[], keywords=[], decorator_list=[]):
            return all(_only_defines(each, names) for each in statement.body)
        case ast.Expr(ast.Constant()):
            return True
    return False


def _adds_only(function: ast.FunctionDef, names: Names) -> bool:
    match function.decorator_list:
        case [ast.Call(ast.Name(decorator), [ast.Name(owner)], [])]:
            kind = names.get(owner)
            return (
                names.get(decorator) is method_of
                and type(kind) is type
                and not any(function.name in vars(each) for each in kind.__mro__)
                and bool(_ADDS_ONLY.fullmatch(function.name))
            )
    return not function.decorator_list or is_demo(function, names)


def _is_type(node: ast.expr | None, names: Names) -> bool:
    """Whether it is made of types and constants alone, as `list[float] | None` is."""
    match node:
        case ast.Name(name):
            value = names.get(name, vars(builtins).get(name))
            return issubclass(type(value), (type, GenericAlias, UnionType))
        case ast.Subscript(left, right) | ast.BinOp(left, ast.BitOr(), right):
            return _is_type(left, names) and _is_type(right, names)
        case ast.Tuple(items) | ast.List(items):
            return all(_is_type(item, names) for item in items)
    return node is None or isinstance(node, ast.Constant)
