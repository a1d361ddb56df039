"""Cases for a learner's `Value`: whole programs, and experiments on one operation at a time."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from course_lib.checks.expect import results_of
from course_lib.checks.model import Case
from course_lib.checks.programs import program_picture
from course_lib.closure import Value

Point = Mapping[str, Any]


def value_case(point: Point, *lines: str, topic: str = "", tolerance: float = 1e-12) -> Case:
    """The last line's result and the inputs' gradients must be those of the reference.

    Inner gradients are only drawn, never judged: a right engine may discard them.
    """
    inner = [line.partition(" = ")[0] for line in lines]
    leaves = [f"{name} = Value({x})" for name, x in point.items()]
    return _value_case(tuple(point), tuple(inner), "\n".join([*leaves, *lines]), topic, tolerance)


@lru_cache(maxsize=1024)
def _value_case(
    leaves: tuple[str, ...], inner: tuple[str, ...], code: str, topic: str, tolerance: float
) -> Case:
    code += f"\n{inner[-1]}.backward()"
    names = [*leaves, *inner]
    watch = [f"{name}.data" for name in names] + [f"{name}.grad" for name in reversed(names)]
    right = results_of({"Value": Value}, code)(*watch)
    judged = [f"{inner[-1]}.data", *(f"{name}.grad" for name in leaves)]
    return Case(
        code,
        {expression: right[expression] for expression in judged},
        topic=topic,
        tolerance=tolerance,
        floor=tolerance / 10,
        watch=[expression for expression in watch if expression not in judged],
        picture=program_picture(code, right),
    )


@dataclass(frozen=True)
class Operation:
    """One operator or method, tried so that each experiment adds one demand to `bare`."""

    topic: str
    form: str
    x: float = 2.0
    y: float = -5.0

    @property
    def point(self) -> dict[str, float]:
        return {"x": self.x, "y": self.y} if "{y}" in self.form else {"x": self.x}

    def on(self, x: str = "x", y: str = "y") -> str:
        return self.form.format(x=x, y=y)

    def at(self, x: float, y: float = -5.0) -> "Operation":
        return replace(self, x=x, y=y)

    def bare(self) -> Case:
        return value_case(self.point, f"out = {self.on()}", topic=self.topic)

    def scaled(self) -> Case:
        """The gradient that arrives is 3, not 1."""
        return value_case(
            self.point | {"k": 3.0}, f"u = {self.on()}", "out = u * k", topic=self.topic
        )

    def nested(self) -> Case:
        """The operands are results themselves, so the gradient has further to go."""
        lines = [f"{name}2 = {name} + k" for name in self.point]
        point = self.point | {"k": 0.25}
        return value_case(point, *lines, f"out = {self.on('x2', 'y2')}", topic=self.topic)

    def twice(self) -> Case:
        """Two uses of each operand, both through this operation, so no other can mask it."""
        lines = f"u = {self.on()}", f"v = {self.on()}", "out = u + v"
        return value_case(self.point, *lines, topic=self.topic)

    def doubled(self) -> Case:
        """The same node on both sides."""
        return value_case({"x": self.x}, f"out = {self.on('x', 'x')}", topic=self.topic)

    def entangled(self, k: float = -1.5, s: float = 0.75) -> Case:
        """All these demands at once, with a negative gradient arriving."""
        lines = ["p = x * s", "q = y * s", f"u = {self.on('p', 'q')}", f"v = {self.on('p', 'q')}"]
        lines += ["w = u + v", "t = w + q", "out = t * k"]
        return value_case({"x": self.x, "y": self.y, "k": k, "s": s}, *lines, tolerance=1e-11)


def experiments(*operations: Operation) -> list[Case]:
    """An operation at a time, since a later one may be built from an earlier one."""
    cases = []
    for each in operations:
        cases += [each.bare(), *([each.doubled()] if "y" in each.point else [])]
        cases += [each.scaled(), each.nested(), each.twice()]
    return cases


BASICS = Operation("`+`", "{x} + {y}", 3.0), Operation("`*`", "{x} * {y}", 3.0)
OPERATORS = (
    Operation("unary `-`", "-{x}"),
    Operation("`-`", "{x} - {y}"),
    Operation("`**`", "{x} ** 3", 1.5),
    Operation("`/`", "{x} / {y}", 3.0),
)
WITH_NUMBERS = (
    Operation("`x + number`", "{x} + 3"),
    Operation("`number + x`", "2.5 + {x}"),
    Operation("`x * number`", "{x} * 2.5"),
    Operation("`number * x`", "3 * {x}"),
    Operation("`x - number`", "{x} - 5"),
    Operation("`number - x`", "5 - {x}"),
    Operation("`x / number`", "{x} / 4"),
    Operation("`number / x`", "6 / {x}", 3.0),
)
METHODS = (
    Operation("`exp`", "{x}.exp()", 0.5),
    Operation("`log`", "{x}.log()", 4.0),
    Operation("`tanh`", "{x}.tanh()", 0.5),
    Operation("`relu`", "{x}.relu()"),
)


def triangles(count: int) -> Case:
    """Shared inner nodes, so many that no lucky order of a set of parents gets them all right.

    That order comes from addresses. Nodes made in the loop would lie alike in each turn, and so
    share their luck.
    """
    code = f"""\
x, k = Value(1.5), Value(0.75)
us, vs = [x * k for _ in range({count})], [x * k for _ in range({count})]
out = x * k
for u, v in zip(us, vs):
    out = out + (u * k + u) + (v + v * k)
out.backward()"""
    return Case(code, results_of({"Value": Value}, code)("x.grad"), topic="shared results")
