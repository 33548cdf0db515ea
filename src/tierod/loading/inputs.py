"""A table's columns as the inputs of a network."""

from collections.abc import Collection
from dataclasses import replace
from math import floor
from typing import Any

import numpy as np

from tierod.arrays import Array
from tierod.errors import InputError, warn
from tierod.formats.sheet import unit_meant
from tierod.formats.tables import SignalTable
from tierod.loading.columns import Columns, Meanings, matched, table_of
from tierod.loading.superseded import check_settings, superseded
from tierod.master.network import Network
from tierod.master.stimulus import Stimulus
from tierod.model.variable import Variable
from tierod.ssp.document import Experiment
from tierod.ssp.wires import Port
from tierod.text import some
from tierod.units import Unit
from tierod.values import Quantity, check_reach, coerce


def driven(
    network: Network, input: Any, column: Columns = None, measured: bool = True, fixed: Collection[str] = ()
) -> Network:
    """The network with a table at its inputs, and with the table's start and stop time.

    `input` is a path, a table, a result, a data frame or a mapping of arrays. `column` gives the columns that have
    other names than ours. With `measured`, the caller has a use for columns of outputs; see `matched`.
    `fixed` names what the user has set, which a column would overwrite.
    """
    table = table_of(input, column)
    inputs, outputs = matched(network, table, column, measured)
    if not inputs:
        raise InputError(
            f"no column of {table.name} ({some(table.signals)}) is an input of {network.name}"
            f" ({some(Meanings(network).offered)}): pair them with --column INPUT=COLUMN"
        )
    used = {*inputs.values(), *(outputs.values() if measured else ())}
    if unused := [name for name in table.signals if name not in used]:
        warn(f"{table.name}: these columns are not used: {some(unused)}")
    table, columns, variables, pinned = table.only(inputs.values()), {}, {}, dict[Port, str]()
    fed = network
    for name, title in inputs.items():
        columns[name], variables[name] = converted(fed, name, table, title), network.named(name)[0]
        if lock := _handwheel_lock(fed, name, table.signals[title].unit):
            pinned[network.port(lock)] = f"it has turned the column '{title}' into steering: give that from -1 to 1"
        fed = fed.fed(name)
    pinned |= superseded(network, fed, inputs, table.name)
    check_settings(network, fed, inputs, table.name, fixed)
    for link in (each for each in fed.links if not each.source.element):
        values, owner = columns[link.source.name], f"{table.name}: '{inputs[link.source.name]}'"
        reach = [link.carry(float(each)) for each in (values.max(), values.min())]
        check_reach(reach, fed.variable(link.target), f"{owner} takes {fed.label(link.target)} to")
    return replace(fed, stimulus=Stimulus(table.time, columns, variables, pinned), experiment=_over(table, network))


def _over(table: SignalTable, network: Network) -> Experiment:
    """The table's span of time, in whole steps where an FMU needs that."""
    first, last = float(table.time[0]), float(table.time[-1])
    if not network.takes_any_step:
        step = network.experiment.with_choices().step
        last = first + step * floor((last - first) / step + 1e-6)
    return replace(network.experiment, start_time=first, stop_time=last) if last > first else network.experiment


def converted(network: Network, name: str, table: SignalTable, column: str) -> Array:
    """A column at the table's times, with no gap, in the unit of the input or the signal `name`."""
    variable, unit = network.named(name)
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


def _handwheel_lock(network: Network, name: str, unit: str) -> str | None:
    """A log has the handwheel's angle, where a gear takes `steering` from -1 to 1. This parameter joins the two."""
    port = network.ports.get(name)
    if not port or port.name != "steering" or unit.lower() not in ("rad", "deg", "°", "degree", "degrees"):
        return None
    for each in (port, *(link.target for link in network.links if link.source == port)):
        if (lock := network.label(Port(each.element, "handwheel_lock"))) in network.ports:
            return lock
    return None
