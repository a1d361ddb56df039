"""Cases about graphs written as dicts: sample and random graphs, valid orders, their pictures."""

import itertools
import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from course_lib.checks.expect import show
from course_lib.checks.model import Case, Rule, Seen
from course_lib.viz import Diagram

Graph = Mapping[Any, Sequence[Any]]

SORTED = "topsort(graph)"


def parse(edges: str) -> dict[str, list[str]]:
    """A graph in which every node is a key, from edges between one-letter nodes.

    >>> parse("ac bc d")
    {'a': ['c'], 'c': [], 'b': ['c'], 'd': []}
    """
    graph: dict[str, list[str]] = {node: [] for node in edges.replace(" ", "")}
    for edge in edges.split():
        graph[edge[0]] += edge[1:]
    return graph


TREE, DIAMOND = parse("ab ac"), parse("ab ac bd cd")
# Each starts at "a". Together they tell the wrong searches below from one another.
ROOTED = [
    parse(edges)
    for edges in ("ab ad bc cd", "ad ab bc cd", "ab ac bd ce df ef", "ab ac ad db", "ad ac ab db")
]
ONLY_TARGET, REPEATED_EDGE, TWO_STARTS = {"a": ["b"]}, parse("ab ab"), parse("a b")
MIXED: Graph = {1: ["a", (2, 3)], "a": [], (2, 3): [], "b": []}
FALSY: Graph = {1: [0], 0: [2], 2: []}
LOOP, LASSO = parse("ab ba"), parse("ab bc cb")

NODE_CLASS = """\
class Node:
    def __init__(self, name, *parents):
        self.name, self.parents = name, parents

"""


def chain(length: int, step: int = 1) -> str:
    """With `step` −1 the edges run against the order of the keys."""
    last = length if step > 0 else -1
    return (
        f"graph = {{i: [i {'+' if step > 0 else '-'} 1] for i in range({length})}} | {{{last}: []}}"
    )


def star(leaves: int, lead_in: bool = True) -> str:
    """Without a lead-in, the hub is where a search starts."""
    rays = f"range(2, {leaves})"
    return f"graph = {{{'0: [1], ' * lead_in}1: list({rays})}} | {{i: [] for i in {rays}}}"


def ladder(rungs: int) -> str:
    return f"graph = {{i: [i + 1, i + 1] for i in range({rungs})}} | {{{rungs}: []}}"


def nodes_of(graph: Graph) -> list[Any]:
    return list(dict.fromkeys(itertools.chain(graph, *graph.values())))


def _restore(order: Any) -> list[Any]:
    if not isinstance(order, list):
        raise TypeError("not a list")
    if list not in set(map(type, order)):
        return order
    return [tuple(node) if isinstance(node, list) else node for node in order]


def _places(order: Sequence[Any]) -> dict[Any, int]:
    return dict(zip(order, itertools.count()))


def _backward_edge(graph: Graph, place: Mapping[Any, int]) -> tuple[Any, Any] | None:
    """`place` must hold every node."""
    for u, successors in graph.items():
        for v in successors:
            if place[u] > place[v]:
                return u, v
    return None


def order_fault(graph: Graph, seen: Any, nodes: set[Any] | None = None) -> str:
    """The first thing wrong with an order, or nothing."""
    order = _restore(seen)
    place, nodes = _places(order), nodes or set(nodes_of(graph))
    if len(order) == len(place) == len(nodes) and nodes.issuperset(place):
        edge = _backward_edge(graph, place)
        return f"The edge `{edge[0]!r} → {edge[1]!r}` points backwards." if edge else ""
    for node, count in Counter(order).items():
        if node not in nodes:
            return f"`{show(node)}` is not in this graph."
        if count > 1:
            return f"`{node!r}` is listed {count} times."
    return next(f"`{node!r}` is missing." for node in nodes_of(graph) if node not in place)


def valid_order(
    graph: Graph, wanted: str = "every node once, with each edge pointing forwards"
) -> Rule:
    fault = partial(order_fault, graph, nodes=set(nodes_of(graph)))
    return Rule(wanted, lambda seen: not fault(seen), fault)


def labelled(
    graph: Graph, label: Callable[[Any], str], wrong: Sequence[Any], edge: object = None
) -> str:
    """The graph with the learner's result under each node, and the wrong places marked."""
    diagram = Diagram()
    keys = {node: index for index, node in enumerate(nodes_of(graph))}
    for node, key in keys.items():
        diagram.node(key, str(node), label(node), style="wrong" if node in wrong else "plain")
    for u in graph:
        for v in graph[u]:
            diagram.edge(keys[u], keys[v], style="wrong" if (u, v) == edge else "plain")
    return diagram.svg()


def order_picture(
    graph: Graph, expression: str, right: Sequence[Any] = ()
) -> Callable[[Seen], str]:
    """Marks the first departure from `right` if only that order will do, else a backward edge."""

    def picture(seen: Seen) -> str:
        order = _restore(seen[expression])

        def places(node: Any) -> str:
            found = [f"#{index}" for index, each in enumerate(order, 1) if each == node]
            return " ".join(found[:3]) or "not listed"

        if right:
            moved = [mine for mine, due in zip(order, right, strict=False) if mine != due]
            return labelled(graph, places, [*moved, *right[len(order) :], *order[len(right) :]][:1])
        wrong = [node for node in nodes_of(graph) if order.count(node) != 1][:1]
        edge = None if wrong else _backward_edge(graph, _places(order))
        return labelled(graph, places, wrong, edge)

    return picture


def order_case(graph: Graph, topic: str = "") -> Case:
    expect = {SORTED: valid_order(graph)}
    return Case(f"graph = {graph!r}", expect, topic=topic, picture=order_picture(graph, SORTED))


def random_dag(rng: random.Random, size: int, untidy: bool = False) -> dict[Any, list[Any]]:
    """Shuffled throughout. An untidy graph repeats edges and leaves out keys with no successors."""
    nodes = rng.sample(range(100), size)
    density = rng.uniform(0.2, 0.6)
    graph = {u: [v for v in nodes[i + 1 :] if rng.random() < density] for i, u in enumerate(nodes)}
    for targets in graph.values():
        if untidy and targets and rng.random() < 0.3:
            targets.append(rng.choice(targets))
        rng.shuffle(targets)
    keys = [u for u in nodes if graph[u] or not untidy or rng.random() < 0.5] or nodes[:1]
    return {u: graph[u] for u in rng.sample(keys, len(keys))}


def with_cycle(rng: random.Random, graph: dict[Any, list[Any]]) -> dict[Any, list[Any]]:
    ring = rng.sample(list(graph), rng.randint(1, min(5, len(graph))))
    for u, v in zip(ring, [*ring[1:], ring[0]], strict=True):
        graph[u].insert(rng.randint(0, len(graph[u])), v)
    return graph
