"""A table's columns as the inputs of a network."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError, unknown, warn
from tierod.formats.sheet import plain, unit_meant
from tierod.formats.tables import SignalTable, as_table
from tierod.master.network import Link, Network, Signal, Stimulus
from tierod.model.variable import Variable
from tierod.ssp.wires import Port
from tierod.text import some
from tierod.units import Unit
from tierod.values import Quantity, coerce

Columns = Mapping[str, str] | None


def driven(
    network: Network, input: Any, column: Columns = None, measured: bool = True, fixed: Collection[str] = ()
) -> Network:
    """The network with a table at its inputs, and with the table's start and stop time.

    `input` is a path, a table, a result, a data frame or a mapping of arrays. `column` gives the columns that have
    other names than ours. With `measured`, the caller has a use for columns of outputs; see `matched`.
    `fixed` names what the user has set, which a column would overwrite.
    """
    if input is None:
        if column:
            raise InputError("--column names a column of --input, which is not given")
        return network
    table = table_of(input, column)
    inputs, outputs = matched(network, table, column, measured)
    if not inputs:
        raise InputError(
            f"no column of {table.name} ({some(table.signals)}) is an input of {network.name}"
            f" ({some(_Names(network).offered)}): pair them with --column INPUT=COLUMN"
        )
    used = {*inputs.values(), *(outputs.values() if measured else ())}
    if unused := [name for name in table.signals if name not in used]:
        warn(f"{table.name}: these columns are not used: {some(unused)}")
    table, columns, variables, pinned = table.only(inputs.values()), {}, {}, dict[Port, str]()
    feeding = {port.element for port in network.sources.values()}
    for name, title in inputs.items():
        columns[name], variables[name] = converted(network, name, table, title), _variable(network, name)[0]
        if lock := _handwheel_lock(network, name, table.signals[title].unit):
            pinned[network.port(lock)] = f"it has turned the column '{title}' into steering: give that from -1 to 1"
        network = _fed(network, name)
    used_members = {link.source.element for link in (*network.links, *(each.link for each in network.outputs.values()))}
    replaced = {port.element for name in inputs if (port := network.ports.get(name))} & feeding - used_members
    idle = {
        port: f"{table.name} takes the place of {port.element}"
        for port in network.ports.values()
        if port.element in replaced
    }
    pinned |= {port: why for port, why in idle.items() if network.variable(port).causality == "parameter"}
    for name in (each for each in fixed if each in network.inlets or each in network.ports):
        if all(link.target in idle for link in network.settable(name).links):
            raise InputError(f"'{name}' would have no effect, since {idle[network.settable(name).links[0].target]}")
        if source := network.sources.get(network.settable(name).links[0].target):
            raise InputError(
                f"'{name}' follows the column '{inputs[source.name]}' of {table.name}, so it cannot be set"
            )
    experiment, first, last = network.experiment, float(table.time[0]), float(table.time[-1])
    if not all(network.described(name).takes_any_step for name in network.members):
        step = experiment.with_choices().step
        last = first + step * np.floor((last - first) / step + 1e-6).item()
    if last > first:
        experiment = replace(experiment, start_time=first, stop_time=last)
    network = replace(network, stimulus=Stimulus(table.time, columns, variables, pinned), experiment=experiment)
    _warn_of_limits(network, table.name, inputs)
    return network


def table_of(input: Any, column: Columns = None) -> SignalTable:
    """The table, with the signs and the units that `column` gives: `-Angle [deg]`."""
    asked = dict(column or {})
    return as_table(input, asked.pop("time", None)).worded(asked.values())


def matched(
    network: Network, table: SignalTable, column: Columns = None, measured: bool = True
) -> tuple[dict[str, str], dict[str, str]]:
    """The columns that feed the network and the columns that measure it, each under our name for the signal.

    Without `measured`, a component's output that `column` names is replaced by the table.
    """
    names, chosen = _Names(network), dict[str, str]()
    for word, title in (column or {}).items():
        if word != "time":
            if not (name := names.resolve(word, asked=True)):
                raise InputError(unknown(f"{network.name} has no input", word, [*names.offered, *network.ports]))
            chosen[name] = table.find(title)
    found: dict[str, list[str]] = defaultdict(list)
    for title in (each for each in table.signals if each not in chosen.values()):
        if (name := names.resolve(title) or names.resolve(table.signals[title].title)) and name not in chosen:
            found[name].append(title)
    inputs, outputs = dict[str, str](), dict[str, str]()
    for name, title in chosen.items():
        feeds = names.feeds(name) or (not measured and network.ports.get(name) in names.linked)
        if not feeds and not (measured and _variable(network, name)[0].causality != "parameter"):
            raise InputError(f"'{name}' cannot follow a table: it is not an input or a tunable parameter")
        (inputs if feeds else outputs)[name] = title
    for name, titles in found.items():
        if len(titles) > 1 and names.feeds(name):
            raise InputError(f"in {table.name}, {some(titles)} all match '{name}': choose one with --column")
        source = network.sources.get(network.ports.get(name, Port("", "")))
        # A table that has both ends of a connection is a record of it, and no reason to cut it.
        if names.feeds(name) and not (source and network.label(source) in found):
            inputs[name] = titles[0]
        elif name in network.signals:
            outputs[name] = titles[0]
    return inputs, outputs


def converted(network: Network, name: str, table: SignalTable, column: str) -> Array:
    """A column at the table's times, with no gap, in the unit of the input or the signal `name`."""
    variable, unit = _variable(network, name)
    values, given = table.values(column, hold=variable.variability != "continuous"), table.signals[column]
    if variable.type != "Real":
        for value in np.unique(given.values):
            try:
                coerce(value, variable, name=name)
            except InputError as error:
                row = int((given.values == value).argmax())
                raise InputError(f"{table.name}, {given.where(row)}: {error}") from error
        return values
    try:
        if lock := _handwheel_lock(network, name, given.unit):
            return in_unit(values, given.unit, Unit("rad"), name) / float(network.start_value(lock))
        return in_unit(values, given.unit, unit, name)
    except InputError as error:
        raise InputError(f"{table.name}, column '{given.title}': {error}") from error


def in_unit(values: Array, given: str, unit: Unit | None, name: str) -> Array:
    """Values with no unit are in the variable's already."""
    if not given or (unit and given == unit.name):
        return values
    real, meant = Variable(name, "input"), unit_meant(given, unit)
    # Far from zero, an offset costs the factor no digits.
    zero, far = (float(coerce(Quantity(number, meant), real, unit)) for number in (0.0, 2.0**80))
    return values * (far / 2.0**80) + zero


class _Names:
    """What a column's name may mean in a network."""

    def __init__(self, network: Network) -> None:
        self._network, self.linked = network, set(network.sources.values())
        takers = {port.element for port in network.ports.values() if network.variable(port).causality == "input"}
        # The outputs of a component with no inputs, such as a manoeuvre, are what a log takes the place of.
        self._commands = {port for port in self.linked if port.element and port.element not in takers}
        self._inlets = {link.target: name for name, inlet in network.inlets.items() for link in inlet.links}
        self._full, self._bare = defaultdict[str, list[str]](list), defaultdict[str, list[Port]](list)
        for name in dict.fromkeys([*network.inlets, *network.outputs, *network.ports]):
            self._full[plain(name)].append(name)
        for port in network.ports.values():
            self._bare[plain(port.name)].append(port)

    @property
    def offered(self) -> list[str]:
        ports = (port for port in self._network.ports.values() if self._network.variable(port).causality != "parameter")
        return list(dict.fromkeys([*self._network.inlets, *filter(None, map(self._entry, ports))]))

    def feeds(self, name: str) -> bool:
        variable = _variable(self._network, name)[0]
        settable = variable.causality == "input" or (variable.causality, variable.variability) == _TUNABLE
        return variable.type != "String" and (settable or self._network.ports.get(name) in self._commands)

    def resolve(self, word: str, asked: bool = False) -> str | None:
        """Our name for it. A bare name in a system is first an input from outside, and else an output."""
        network, full, ports = self._network, self._full.get(plain(word), []), self._bare.get(plain(word), [])
        if word in full:
            return word
        found = full or list(dict.fromkeys(filter(None, map(self._entry, ports))))
        if len(found) > 1:
            raise InputError(f"'{word}' may be any of {some(found)}: choose with --column INPUT=COLUMN")
        kinds = ("output", "input", "parameter") if asked else ("output",)
        others = ([network.label(port) for port in ports if network.variable(port).causality == kind] for kind in kinds)
        found = found or next(filter(None, others), [])
        if len(found) > 1 and asked:
            raise InputError(f"'{word}' may be any of {some(found)}")
        return found[0] if len(found) == 1 else None

    def _entry(self, port: Port) -> str | None:
        """The name under which a signal from outside reaches this port, if one does."""
        network, source = self._network, self._network.sources.get(port, port)
        if source in self._commands:
            return network.label(source)
        if source == port and network.variable(port).causality == "input":
            return self._inlets.get(port, network.label(port))
        return None


_TUNABLE = ("parameter", "tunable")


def _variable(network: Network, name: str) -> tuple[Variable, Unit | None]:
    if name in network.inlets:
        return network.inlets[name].variable, network.inlets[name].unit
    if name in network.outputs:
        variable = network.outputs[name].variable
        return variable, Unit.named(variable.unit)
    port = network.port(name)
    return replace(network.variable(port), name=name), network.described(port.element).unit_of(port.name)


def _handwheel_lock(network: Network, name: str, unit: str) -> str | None:
    """A log has the handwheel's angle, where a gear takes `steering` from -1 to 1. This parameter joins the two."""
    port = network.ports.get(name)
    if not port or port.name != "steering" or unit.lower() not in ("rad", "deg", "°", "degree", "degrees"):
        return None
    for each in (port, *(link.target for link in network.links if link.source == port)):
        if (lock := network.label(Port(each.element, "handwheel_lock"))) in network.ports:
            return lock
    return None


def _warn_of_limits(network: Network, owner: str, inputs: Mapping[str, str]) -> None:
    """An input saturates without a word, which would hide a column in the wrong unit."""
    for link in (each for each in network.links if not each.source.element):
        values, limits = network.stimulus.columns[link.source.name], network.variable(link.target).range
        for value in (link.carry(float(each)) for each in (values.max(), values.min())):
            if not limits.holds(value):
                reach = f"{owner}: '{inputs[link.source.name]}' takes {network.label(link.target)} to {value:g}"
                warn(f"{reach}, but it should be {limits}")
                break


def _fed(network: Network, name: str) -> Network:
    source, port = Port("", name), network.ports.get(name)
    if name in network.inlets or port is None or network.variable(port).causality != "output":
        new = [replace(link, source=source) for link in network.settable(name).links]
        targets = {link.target for link in new}
        return replace(network, links=[*(link for link in network.links if link.target not in targets), *new])

    def moved(link: Link) -> Link:
        return replace(link, source=source) if link.source == port else link

    # The result shows what the system was given, and not what the component went on to compute.
    outputs = {key: replace(signal, link=moved(signal.link)) for key, signal in network.outputs.items()}
    outputs[name] = Signal(Link(source, source), _variable(network, name)[0])
    return replace(network, links=[moved(link) for link in network.links], outputs=outputs)


def warn_outside(network: Network, start: float, stop: float) -> None:
    first, last = network.stimulus.time[[0, -1]]
    if last > first and (start < first - 1e-9 or stop > last + 1e-9):
        warn(f"the input runs from {first:g} to {last:g} s, and its ends hold outside that")
