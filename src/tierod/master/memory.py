"""The arrays that the programs of one simulation share."""

from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np

from tierod.arrays import Array
from tierod.fmu.instance import ACCESS
from tierod.master.network import Network
from tierod.master.plan import Get, observation
from tierod.ssp.wires import Port


class Memory:
    """Slots hold every output's latest value. A member's outputs of one type lie side by side, for one call to fill.

    `trail` always holds the number of the member that is being called, and the time.
    """

    def __init__(self, network: Network, trail: Array | None = None) -> None:
        self.network, free, stimulus = network, count(), network.stimulus
        gets = (call for call in observation(network).calls if isinstance(call, Get))
        groups = self.grouped(Port(get.member, name) for get in gets for name in get.outputs)
        self.places = {port: next(free) for group in groups for port in group}
        self.guesses = {link.source: next(free) for link in network.links}
        self.states = {member: next(free) for member in network.members}  # Each holds the address of a saved state.
        self.converted = {name: next(free) for name, each in network.signals.items() if each.link.converts}
        # A column of the stimulus has two slots, for the end of a step and for its start.
        names = sorted(stimulus.columns, key=lambda name: stimulus.variables[name].variability != "continuous")
        self.continuous = sum(stimulus.variables[name].variability == "continuous" for name in names)
        self.sampled = next(free)
        self.places |= {Port("", name): self.sampled + 2 * column for column, name in enumerate(names)}
        # Last comes room for the values and the slopes of one call.
        self.scratch, self.width = self.sampled + 2 * len(names), len(network.links) + 1
        self.slots = np.zeros(self.scratch + 2 * self.width)
        self.integers = np.zeros(len(self.places) + self.width, np.int32)
        self.orders = np.ones(self.width, np.int32)
        self.texts: dict[Port, Any] = {}
        self.recorded = {
            name: self.converted.get(name, self.places[each.link.source]) for name, each in network.signals.items()
        }

        tables = dict.fromkeys(
            link.relabelling for link in (*network.links, *(each.link for each in network.signals.values()))
        )
        self.tables = dict(zip(tables, np.cumsum([0, *map(len, tables)]).tolist(), strict=False))
        relabellings = np.array([pair for table in tables for pair in table], float).reshape(-1, 2)
        inputs = np.empty((len(stimulus.time), len(names)))
        for column, name in enumerate(names):
            inputs[:, column] = stimulus.columns[name]
        self.trail = np.zeros(2) if trail is None else trail
        self._constant = relabellings, np.array(stimulus.time, float), inputs, self.trail
        self.columns = np.array(list(self.recorded.values()), np.uint64)
        self.watch([])

    def watch(self, ports: Iterable[Port]) -> None:
        """From now on, a run ends when one of these is not finite."""
        self.watched = list(ports)
        places = np.array([self.places[port] for port in self.watched], np.uint64)
        self.arrays = (self.slots, self.integers, self.columns, places, *self._constant)

    def value(self, port: Port) -> float:
        return self.slots.item(self.places[port])

    def access(self, port: Port) -> str:
        return ACCESS[self.network.variable(port).type]

    def grouped(self, ports: Iterable[Port]) -> list[list[Port]]:
        groups: dict[tuple[str, str], list[Port]] = {}
        for port in ports:
            groups.setdefault((port.element, self.access(port)), []).append(port)
        return list(groups.values())

    def address(self, place: int) -> int:
        return self.slots.ctypes.data + place * self.slots.itemsize
