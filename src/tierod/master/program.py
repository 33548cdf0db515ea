"""A plan as the arrays that the loop runs."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tierod.errors import RunError
from tierod.fmu.instance import Instance
from tierod.master import loop
from tierod.master.memory import Memory
from tierod.master.network import Link
from tierod.master.plan import Coupling, Feed, Get, Input, Plan, Restore, Sample, Save, Step
from tierod.ssp.wires import Port

_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)


class Program:
    def __init__(self, plan: Plan, instances: Mapping[str, Instance], memory: Memory) -> None:
        self._instances, self._memory, self._periods = instances, memory, plan.periods
        self._numbers = {name: number for number, name in enumerate(instances)}
        self.calls: list[tuple[str, str]] = []  # The member and the function of each part of each operation.
        self._operations: list[dict[str, int]] = []
        self._transfers: list[dict[str, float]] = []
        self._kept: list[object] = []  # The loop holds only their addresses.
        for call in plan.calls:
            match call:
                case Step(member):
                    self._extend(member, 1, "fmi2DoStep", step=instances[member].address("fmi2DoStep"))
                case Get(member, outputs):
                    for ports in memory.grouped(Port(member, name) for name in outputs):
                        self._get(ports)
                case Feed(_, inputs, early):
                    # Those with slopes go first, so that both calls share one list of references.
                    by_port = {
                        each.link.target: each
                        for each in sorted(inputs, key=lambda each: each.coupling == Coupling.HOLD)
                    }
                    for ports in memory.grouped(by_port):
                        self._feed(ports, [by_port[port] for port in ports], {"phase": 0} if early else {})
                case Sample(member) if memory.network.stimulus.columns:
                    self._add(member, "", kind=loop.SAMPLE, first=memory.sampled, count=memory.continuous)
                case Save(member):
                    self._add(member, "fmi2GetFMUstate", kind=loop.SAVE, values=memory.address(memory.states[member]))
                case Restore(member):
                    self._add(member, "fmi2SetFMUstate", kind=loop.RESTORE, first=memory.states[member])
        if memory.converted and any(isinstance(call, Get) for call in plan.calls):
            self._add("", "", kind=loop.CONVERT, first=len(self._transfers), count=len(memory.converted))
            for name, place in memory.converted.items():
                link = memory.network.signals[name].link
                self._transfer(link, source=memory.places[link.source], target=place)
        self.operations = _table(self._operations, loop.OPERATION)
        self.transfers = _table(self._transfers, loop.TRANSFER)
        self._sources = np.array([each["origin"] for each in self._transfers], np.uint64)

    def forget(self, tick: int = 0) -> None:
        """Start every link's history at its source's present value."""
        links = self.transfers
        links["last"] = self._memory.slots[self._sources] * links["factor"] + links["offset"]
        links["last_slope"], links["last_tick"] = 0, tick

    def _get(self, ports: Sequence[Port]) -> None:
        memory, access, member = self._memory, self._memory.access(ports[0]), ports[0].element
        first = memory.places[ports[0]]
        if access == "String":
            instance = self._instances[member]
            self._in_python(member, lambda: memory.texts.update({port: instance.get(port.name) for port in ports}), {})
        elif access == "Real":
            where = {
                "read_references": self._references(ports),
                "read_count": len(ports),
                "read_values": memory.address(first),
            }
            self._extend(member, 2, "fmi2GetReal", read=self._instances[member].address("fmi2GetReal"), **where)
        else:
            self._add(
                member,
                "fmi2Get" + access,
                ports,
                kind=loop.GET_INTEGER,
                values=memory.integers.ctypes.data,
                first=first,
            )

    def _feed(self, ports: Sequence[Port], inputs: Sequence[Input], timing: dict[str, Any]) -> None:
        memory, member, access = self._memory, ports[0].element, self._memory.access(ports[0])
        instance = self._instances[member]
        if access == "String":
            sources = {each.link.target.name: each.link.source for each in inputs}
            self._in_python(
                member,
                lambda: instance.set_all({name: memory.texts.get(port, "") for name, port in sources.items()}),
                timing,
            )
            return
        fields = {"kind": loop.SET_INTEGER, "values": memory.integers.ctypes.data}
        if access == "Real":
            fields = {
                "kind": loop.SET_REAL,
                "values": memory.address(memory.scratch),
                "slope_function": instance.address("fmi2SetRealInputDerivatives"),
                "slope_count": sum(each.coupling != Coupling.HOLD for each in inputs),
                "orders": memory.orders.ctypes.data,
                "slopes": memory.address(memory.scratch + memory.width),
            }
        self._add(member, "fmi2Set" + access, ports, first=len(self._transfers), **fields, **timing)
        for place, each in enumerate(inputs, memory.scratch):
            source = each.link.source
            at_start = not source.element and not each.ahead
            slot = memory.guesses[source] if each.guessed else memory.places[source] + at_start
            rate = {"period": self._periods.get(source.element, 1), "ahead": each.ahead}
            self._transfer(
                each.link, coupling=each.coupling, source=slot, target=place, slope=place + memory.width, **rate
            )

    def _transfer(self, link: Link, **fields: float) -> None:
        table = {"table": self._memory.tables[link.relabelling], "entries": len(link.relabelling)}
        self._transfers.append(
            {
                "origin": self._memory.places[link.source],
                "factor": link.factor,
                "offset": link.offset,
                **table,
                **fields,
            }
        )

    def _in_python(self, member: str, action: Callable[[], None], timing: dict[str, Any]) -> None:
        """Strings are rare, and live only until an FMU's next call, so Python copies them."""

        def call(instance: int) -> int:
            try:
                action()
            except RunError as error:
                self._instances[member].note(str(error))
                return 3
            return 0

        self._kept.append(callback := _Callback(call))
        self._add(member, "", kind=loop.IN_PYTHON, **timing)
        self._operations[-1]["function"] = ctypes.cast(callback, ctypes.c_void_p).value or 0

    def _add(self, member: str, function: str, ports: Sequence[Port] = (), **fields: int) -> None:
        period = self._periods.get(member, 1)
        operation = {"period": period, "phase": period - 1, "member": self._numbers.get(member, 0), "count": len(ports)}
        if function:
            operation |= {"function": self._instances[member].address(function), "references": self._references(ports)}
        self.calls += [(member, function), *[(member, "")] * (loop.PARTS - 1)]
        self._operations.append(operation | {"instance": self._instances[member].handle if member else 0} | fields)

    def _extend(self, member: str, part: int, function: str, **fields: int) -> None:
        """Joins the member's last operation where it can, since the loop's cost is mostly by the operation."""
        last, later = self._operations[-1:], self.calls[part - loop.PARTS :]
        if not (last and last[0]["phase"] == last[0]["period"] - 1 and set(later) == {(member, "")}):
            self._add(member, "")
        self._operations[-1] |= fields
        self.calls[part - loop.PARTS] = member, function

    def _references(self, ports: Sequence[Port]) -> int:
        numbers = [self._instances[port.element].description.references[port.name] for port in ports]
        self._kept.append(references := np.array(numbers, np.uint32))
        return int(references.ctypes.data)


def _table(rows: Sequence[Mapping[str, float]], record: np.dtype[Any]) -> Any:
    return np.array([tuple(row.get(name, 0) for name in record.names or ()) for row in rows], record)
