"""The SSV file of a fit."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tierod.loading.bench_tables import is_table
from tierod.master.network import Network
from tierod.ssp.document import Parameter
from tierod.ssp.variables import parameters_of
from tierod.ssp.wires import Start
from tierod.ssp.write import parameter_set
from tierod.values import Quantity


def fitted_set(network: Network, settings: Sequence[Start], fitted: Mapping[str, float]) -> bytes:
    """What was fitted and what was given, since the one holds only with the other."""
    given = {each.name: each for start in settings for each in _given(network, start)}
    found = {name: _parameter(network, name, value) for name, value in fitted.items()}
    return parameter_set(network.name, [*(each for name, each in given.items() if name not in found), *found.values()])


def _given(network: Network, start: Start) -> Iterator[Parameter]:
    if is_table(start.value) and start.name not in network.ports:
        # The table's own values, and the options that make room for them: its file may not be at hand later.
        owner = next(name for name in network.members if network.lone or start.name.startswith(f"{name}."))
        member, prefix = network.members[owner], "" if network.lone else f"{owner}."
        yield from (Parameter(prefix + name, str(value), "String") for name, value in member.options.items())
        yield from (_parameter(network, prefix + name, value) for name, value in member.starts.items())
        return
    elements = re.compile(re.escape(start.name) + r"(_\d+|_[xyz])+")
    known = [*network.inlets, *network.ports]
    names = [start.name] if start.name in known else list(filter(elements.fullmatch, known))
    for name in names:
        yield _parameter(network, name, network.start_value(name))
    if not names:  # A build option.
        value = start.value.number if isinstance(start.value, Quantity) else start.value
        yield Parameter(start.name, str(value), "String")


def _parameter(network: Network, name: str, value: Any) -> Parameter:
    inlet = network.settable(name)
    return next(parameters_of({name: inlet.variable}, lambda name: inlet.unit, {name: value}, ""))
