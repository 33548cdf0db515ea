"""An order for a graph that may have cycles."""

import heapq
from collections.abc import Hashable, Sequence
from typing import TypeVar

from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Node = TypeVar("Node", bound=Hashable)


def order(nodes: Sequence[Node], edges: Sequence[tuple[Node, Node, int]]) -> tuple[list[Node], list[Node]]:
    """The nodes with sources first, and those of them that lie on a cycle.

    Each edge has a source, a target and a positive cost of cutting it. A cycle is entered where that costs least.
    """
    index = {node: position for position, node in enumerate(nodes)}
    sources, targets = [index[edge[0]] for edge in edges], [index[edge[1]] for edge in edges]
    graph = coo_array(([1] * len(edges), (sources, targets)), shape=(len(nodes) + 1,) * 2)
    group = connected_components(graph, connection="strong")[1].tolist()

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
