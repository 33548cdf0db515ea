"""A plan as the arrays that the loop runs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tierod.errors import RunError
from tierod.fmu.instance import Instance
from tierod.master import loop
from tierod.master.network import Link, Network
from tierod.master.plan import Coupling, Feed, Get, Plan, Step, observation
from tierod.ssp.flatten import Port

_ACCESS = {"Real": "Real", "Integer": "Integer", "Enumeration": "Integer", "Boolean": "Boolean"}


class Memory:
    """The slots that hold every output's latest value, which the programs of one simulation share.

    A member's outputs of one type lie side by side, so that one call fills them.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        gets = [call for call in observation(network) if isinstance(call, Get)]
        ports = (Port(get.member, name) for get in gets for name in get.outputs)
        self.places = {port: place for place, port in enumerate(p for group in self.grouped(ports) for p in group)}
        # After the outputs comes room for the values and the slopes of one call.
        self.scratch, self.width = len(self.places), len(network.links) + 1
        self.slots = np.zeros(self.scratch + 2 * self.width)
        self.integers = np.zeros(self.scratch + self.width, np.int32)
        self.orders = np.ones(self.width, np.int32)
        self.columns = np.array([self.places[each.link.source] for each in network.signals.values()], np.uint64)

    def access(self, port: Port) -> str:
        return _ACCESS[self.network.variable(port).type]

    def grouped(self, ports: Iterable[Port]) -> list[list[Port]]:
        groups: dict[tuple[str, str], list[Port]] = {}
        for port in ports:
            groups.setdefault((port.element, self.access(port)), []).append(port)
        return list(groups.values())

    def address(self, place: int) -> int:
        return self.slots.ctypes.data + place * self.slots.itemsize


class Program:
    def __init__(self, plan: Plan, instances: Mapping[str, Instance], memory: Memory) -> None:
        self._instances, self._memory = instances, memory
        self._calls: list[tuple[Instance, str]] = []
        self._fields: list[dict[str, int]] = []
        self._links: list[tuple[Any, ...]] = []
        self._references: list[NDArray[np.uint32]] = []  # The loop holds only their addresses.
        for call in plan:
            match call:
                case Step(member):
                    self._add(member, "fmi2DoStep", [], kind=loop.STEP)
                case Get(member, outputs):
                    for ports in memory.grouped(Port(member, name) for name in outputs):
                        self._get(ports)
                case Feed(_, inputs):
                    # Those with slopes go first, so that both calls share one list of references.
                    links = {link.target: (link, how) for link, how in sorted(inputs, key=lambda each: -each[1])}
                    for ports in memory.grouped(links):
                        self._feed(ports, [links[port] for port in ports])
        rows = [tuple(fields.get(name, 0) for name in loop.OPERATION.names or ()) for fields in self._fields]
        self._operations, self._transfers = np.array(rows, loop.OPERATION), np.array(self._links, loop.TRANSFER)

    def forget(self) -> None:
        """Start every link's history at its source's present value."""
        links = self._transfers
        links["last"], links["last_slope"] = self._memory.slots[links["source"]] * links["factor"] + links["offset"], 0

    def run(self, clock: NDArray[np.float64], first: int, rows: NDArray[np.float64]) -> tuple[int, RunError | None]:
        """Fills `rows`, a step each. Returns how many it filled, and the error that stopped it."""
        memory = self._memory
        done, failed, status = loop.run(
            self._operations, self._transfers, memory.slots, memory.integers, memory.columns, clock, first, rows
        )
        if failed < 0:
            return done, None
        instance, function = self._calls[failed]
        time = clock[0] + (first + done) * clock[1] / clock[2]
        return done, RunError(instance.failure(status, f"in {function} at {time:.10g} s"))

    def _get(self, ports: Sequence[Port]) -> None:
        memory, access = self._memory, self._memory.access(ports[0])
        first = memory.places[ports[0]]
        real = {"kind": loop.GET_REAL, "values": memory.address(first)}
        whole = {"kind": loop.GET_INTEGER, "values": memory.integers.ctypes.data, "first": first}
        self._add(ports[0].element, "fmi2Get" + access, ports, **(real if access == "Real" else whole))

    def _feed(self, ports: Sequence[Port], links: Sequence[tuple[Link, Coupling]]) -> None:
        memory, member, access = self._memory, ports[0].element, self._memory.access(ports[0])
        fields = {"kind": loop.SET_INTEGER, "values": memory.integers.ctypes.data}
        if access == "Real":
            fields = {
                "kind": loop.SET_REAL,
                "values": memory.address(memory.scratch),
                "slope_function": self._instances[member].address("fmi2SetRealInputDerivatives"),
                "slope_count": sum(how != Coupling.HOLD for _, how in links),
                "orders": memory.orders.ctypes.data,
                "slopes": memory.address(memory.scratch + memory.width),
            }
        self._add(member, "fmi2Set" + access, ports, first=len(self._links), **fields)
        for place, (link, how) in enumerate(links, memory.scratch):
            source = memory.places[link.source]
            self._links.append((how, source, place, place + memory.width, link.factor, link.offset, 0, 0))

    def _add(self, member: str, function: str, ports: Sequence[Port], **fields: int) -> None:
        instance = self._instances[member]
        references = np.array([instance.description.references[port.name] for port in ports], np.uint32)
        self._calls.append((instance, function))
        self._references.append(references)
        addresses = {"function": instance.address(function), "references": references.ctypes.data}
        self._fields.append({**addresses, "instance": instance.handle, "count": len(ports), **fields})
