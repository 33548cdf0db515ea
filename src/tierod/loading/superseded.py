"""The settings that have no effect once a table drives a network.

`fed` is the `network` with the table connected, and `columns` gives the table's title for each of our names.
"""

from collections.abc import Collection, Iterable, Mapping

from tierod.errors import InputError, warn
from tierod.master.network import Network
from tierod.ssp.wires import Port
from tierod.text import some


def superseded(network: Network, fed: Network, columns: Mapping[str, str], table: str) -> dict[Port, str]:
    """The parameters that no longer reach anything, each with the reason."""
    idle = (port for port in _idle(network, fed, columns) if network.variable(port).causality == "parameter")
    return {port: f"{table} takes the place of {port.element}" for port in idle}


def check_settings(
    network: Network, fed: Network, columns: Mapping[str, str], table: str, chosen: Collection[str]
) -> None:
    idle = _idle(network, fed, columns)
    for name in (each for each in chosen if each in network.inlets or each in network.ports):
        targets = [link.target for link in network.settable(name).links]
        if all(port in idle for port in targets):
            raise InputError(f"'{name}' would have no effect, since {table} takes the place of {targets[0].element}")
        if source := fed.sources.get(targets[0]):
            raise InputError(f"'{name}' follows the column '{columns[source.name]}' of {table}, so it cannot be set")
    partly = {network.commands[name].element for name in columns if name in network.commands}
    for member in partly - {name.rpartition(".")[0] for name in chosen}:
        if left := [name for name, port in fed.commands.items() if port.element == member]:
            warn(f"{table} has no column for {some(left)}, which {member} goes on giving")


def _idle(network: Network, fed: Network, names: Iterable[str]) -> list[Port]:
    """The variables of the members whose every used output the columns of these names have replaced."""
    used = {link.source.element for link in (*fed.links, *(each.link for each in fed.outputs.values()))}
    feeding = {port.element for port in network.sources.values()}
    replaced = {network.ports[name].element for name in names if name in network.ports} & feeding - used
    return [port for port in network.ports.values() if port.element in replaced]
