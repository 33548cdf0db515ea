"""An order for a graph that may have cycles."""

import heapq
from collections.abc import Hashable, Iterator, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def order(nodes: Sequence[Node], edges: Sequence[tuple[Node, Node, int]]) -> tuple[list[Node], list[Node]]:
    """The nodes with sources first, and those of them that lie on a cycle.

    Each edge has a source, a target and a positive cost of cutting it. A cycle is entered where that costs least.
    """
    index = {node: position for position, node in enumerate(nodes)}
    sources, targets = [index[edge[0]] for edge in edges], [index[edge[1]] for edge in edges]
    group = _strong_components(len(nodes), sources, targets)

    # What a node still waits for: edges from outside its cycle, which are never cut, and the cost of those inside.
    waiting = [[0, 0] for _ in nodes]
    successors: list[list[tuple[int, int, int]]] = [[] for _ in nodes]
    for source, target, (_, _, cost) in zip(sources, targets, edges, strict=True):
        inside = int(group[source] == group[target])
        waiting[target][inside] += cost
        successors[source].append((target, inside, cost))
    cyclic = [node for node, (_, inside) in zip(nodes, waiting, strict=True) if inside]

    queue = sorted((*wait, position) for position, wait in enumerate(waiting))
    placed: dict[int, Node] = {}
    while queue:
        position = heapq.heappop(queue)[-1]
        if position not in placed:
            placed[position] = nodes[position]
            for target, inside, cost in successors[position]:
                waiting[target][inside] -= cost
                heapq.heappush(queue, (*waiting[target], target))
    return list(placed.values()), cyclic


def _strong_components(count: int, sources: Sequence[int], targets: Sequence[int]) -> dict[int, int]:
    """Kosaraju's algorithm. Nodes that reach each other get the same number."""
    forward, backward = ([list[int]() for _ in range(count)] for _ in range(2))
    for source, target in zip(sources, targets, strict=True):
        forward[source].append(target)
        backward[target].append(source)
    seen: set[int] = set()
    finished = [node for root in range(count) for node in _depth_first(root, forward, seen)]
    seen.clear()
    return {node: root for root in reversed(finished) for node in _depth_first(root, backward, seen)}


def _depth_first(root: int, neighbours: Sequence[Sequence[int]], seen: set[int]) -> Iterator[int]:
    """The nodes not yet seen that `root` reaches, each after those below it."""
    path = [] if root in seen else [(root, iter(neighbours[root]))]
    seen.add(root)
    while path:
        for node in path[-1][1]:
            if node not in seen:
                seen.add(node)
                path.append((node, iter(neighbours[node])))
                break
        else:
            yield path.pop()[0]
