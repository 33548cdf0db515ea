"""Master algorithms. Each is plain Python that lists the calls of one step, and touches no FMU."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from tierod.master.network import Link, Network
from tierod.master.ordering import order
from tierod.ssp.flatten import Port


class Coupling(IntEnum):
    HOLD = 0  # The source's latest value.
    INTERPOLATE = 1  # A line to the value that the source has already reached.
    EXTRAPOLATE = 2  # A line on from the source's past values.


@dataclass(frozen=True)
class Feed:
    member: str
    inputs: Sequence[tuple[Link, Coupling]]


@dataclass(frozen=True)
class Step:
    member: str


@dataclass(frozen=True)
class Get:
    member: str
    outputs: Sequence[str]


Plan = list[Feed | Step | Get]


def gauss_seidel(network: Network) -> Plan:
    """Members step in the order of the signals, each along lines through its inputs. It is of second order."""
    incoming, outputs, costs = _incoming(network), _outputs(network), _cost_of_cutting(network)
    edges = [(link.source.element, link.target.element, costs[link.target]) for link in network.links]
    stepped: set[str] = set()

    def coupling(link: Link) -> Coupling:
        continuous = all(network.variable(port).variability == "continuous" for port in (link.source, link.target))
        if not continuous or not network.described(link.target.element).takes_slopes:
            return Coupling.HOLD
        return Coupling.INTERPOLATE if link.source.element in stepped else Coupling.EXTRAPOLATE

    plan: Plan = []
    for member in order(list(network.members), edges)[0]:
        feed = Feed(member, [(link, coupling(link)) for link in incoming[member]])
        plan += [feed, Step(member), Get(member, outputs[member])]
        stepped.add(member)
    return plan


def jacobi(network: Network) -> Plan:
    """Every member holds the inputs of the step's start, as most importers do. It is of first order."""
    incoming, outputs = _incoming(network), _outputs(network)
    plan: Plan = [Feed(member, [(link, Coupling.HOLD) for link in incoming[member]]) for member in network.members]
    return plan + [call for member in network.members for call in (Step(member), Get(member, outputs[member]))]


ALGORITHMS: dict[str, Callable[[Network], Plan]] = {"gauss-seidel": gauss_seidel, "jacobi": jacobi}


def initialisation(network: Network) -> tuple[Plan, list[Port]]:
    """Values passed on one at a time, each after those that it depends on, and the ports on algebraic loops."""
    feeding = {link.target: link for link in network.links}
    sources = dict.fromkeys(link.source for link in network.links)
    # An output that may depend on all its member's inputs does so through one node, to keep the graph small.
    hubs = {member: Port(member, "") for member in network.members}
    edges = [(link.source, link.target, 1) for link in network.links]
    edges += [(target, hubs[target.element], len(edges)) for target in feeding]
    for output in sources:
        inputs = network.described(output.element).initial_feed_through.get(output.name)
        knowns = [hubs[output.element]] if inputs is None else [Port(output.element, name) for name in sorted(inputs)]
        edges += [(known, output, 1) for known in knowns if known in feeding or not known.name]
    ports, cyclic = order([*sources, *feeding, *hubs.values()], edges)
    plan: Plan = [
        Feed(port.element, [(feeding[port], Coupling.HOLD)]) if port in feeding else Get(port.element, [port.name])
        for port in ports
        if port.name
    ]
    return plan, [port for port in cyclic if port in sources]


def observation(network: Network) -> Plan:
    """Only reads the outputs."""
    return [Get(member, names) for member, names in _outputs(network).items()]


def _incoming(network: Network) -> dict[str, list[Link]]:
    incoming = defaultdict(list)
    for link in network.links:
        incoming[link.target.element].append(link)
    return incoming


def _outputs(network: Network) -> dict[str, list[str]]:
    outputs = defaultdict(list)
    links = [*(signal.link for signal in network.signals.values()), *network.links]
    for port in dict.fromkeys(link.source for link in links):
        outputs[port.element].append(port.name)
    return outputs


def _cost_of_cutting(network: Network) -> dict[Port, int]:
    """An extrapolated input's error shows at once in the outputs that it feeds through to, and spreads from there."""
    passed_on = {link.source for link in network.links}
    harm: Counter[Port] = Counter()
    for member in network.members:
        for output, inputs in network.described(member).feed_through.items():
            for name in [""] if inputs is None else inputs:
                harm[Port(member, name)] += 1000 if Port(member, output) in passed_on else 1
    return {link.target: 1 + harm[link.target] + harm[Port(link.target.element, "")] for link in network.links}
