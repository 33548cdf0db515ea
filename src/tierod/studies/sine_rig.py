"""Readies a network for a stepped sine: its input, its responses, its amplitude and its operating point."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from tierod.errors import InputError
from tierod.master.method import Method
from tierod.master.network import Link, Network, Signal, Stimulus
from tierod.master.simulation import Simulation
from tierod.model.variable import Range, Variable
from tierod.ssp.wires import Port
from tierod.studies.operating_point import commands, on_the_road, operating_time, real, signals
from tierod.studies.stepped_sine import SteppedSine
from tierod.values import coerce

RESPONSES = ("yaw_rate", "lateral_acceleration", "sideslip", "link_travel", "handwheel_torque")
# Small, but enough to overcome the friction of a car's steering.
AMPLITUDES = {"1": 0.02, "rad": 0.01, "m": 1e-3, "N": 500.0, "N.m": 1.0, "A": 20.0, "V": 0.1}


def rig(
    network: Network,
    input: str | None,
    responses: Sequence[str],
    amplitude: float | str | None,
    at: float | None,
    step: float | None,
    notes: list[str],
) -> SteppedSine:
    variables = {name: network.variable(port) for name, port in network.ports.items()}
    variables |= {name: each.variable for name, each in network.inlets.items()}
    variables |= {name: each.variable for name, each in network.outputs.items()}
    if network.lone:
        (member,) = network.members.values()
        network = network.with_starts(on_the_road(variables, member.starts, notes))
    outside = _outside(network)
    inputs = {name: each for name, each in variables.items() if each.causality == "input" or name in outside}
    loose = [name for name in real(inputs, "input") if network.ports.get(name) not in network.sources]
    free = [*(name for name in loose if name in network.inlets), *outside] or loose
    (input,) = signals(network.name, "input", [input] if input else [*commands(free), *free][:1], inputs)
    own = real(variables, "output") if network.lone or not network.outputs else list(network.outputs)
    own = [name for name in own if variables[name].type == "Real" and name not in outside]
    usual = [name for name in RESPONSES if name in own and network.lone] or own
    responses = signals(network.name, "response", responses or usual, variables)
    if "steer" in input:
        network = _holding_speed(network, notes)

    times = network.experiment.with_choices(step=step)
    may_shorten = step is None and all(network.described(name).takes_any_step for name in network.members)
    method = Method(min(times.step, 1e-3) if may_shorten else times.step, times.start_time)
    network = _taken_over(network, input, outside, method, operating_time(at, times.start_time))
    driven = [link for link in network.links if link.source == ("", input)]
    size = _amplitude(network, input, variables[input], amplitude)
    resting = float(network.stimulus.columns[input][-1])
    centre = _centre(input, resting, size, [_range(network, link) for link in driven])
    if centre != resting:
        notes.append(f"The sine swings round {centre:g}, not {resting:g}, to stay within the range of {input}.")
    return SteppedSine(network, input, centre, size, responses, method.step, may_shorten)


def _outside(network: Network) -> dict[str, Port]:
    """The linked outputs of the components that have no inputs, such as the manoeuvre."""
    fed = {port.element for port in network.ports.values() if network.variable(port).causality == "input"}
    sources = (link.source for link in network.links if link.source.element and link.source.element not in fed)
    return {network.label(port): port for port in sources if network.variable(port).type == "Real"}


def _holding_speed(network: Network, notes: list[str]) -> Network:
    """A vehicle that coasts would slow down under the steering, and never settle."""
    for name, port in network.ports.items():
        if port.name == "hold_speed" and port.name not in network.members[port.element].starts:
            notes.append(f"{name} was not set, so it is true.")
            network = network.with_starts({name: True})
    return network


def _taken_over(network: Network, input: str, outside: dict[str, Port], method: Method, at: float) -> Network:
    """The input and the outside come from a stimulus, which replays what they did up to the operating point."""
    if input in outside:
        feeds, probes = [], dict(outside)
    else:
        inlet = network.settable(input)
        feeds = [replace(link, source=Port("", input)) for link in inlet.links]
        probes = {**outside, input: network.sources.get(feeds[0].target) or Port("", "")}
    cut = {link.target for link in feeds}
    labels = {name: network.label(port) for name, port in probes.items() if port.element}
    with Simulation(replace(network, recorded=list(dict.fromkeys(labels.values()))), method) as simulation:
        result = simulation.run(at)
        columns = {name: np.array(result[label]) for name, label in labels.items()}
        if input not in labels:
            columns[input] = np.full(len(result.time), float(simulation.get(input)))
        elif feeds:
            (link,) = (link for link in network.links if link.target == feeds[0].target)
            columns[input] = columns[input] * link.factor + link.offset
    names = {port: name for name, port in outside.items()}
    links = [
        replace(link, source=Port("", names[link.source])) if link.source in names else link
        for link in network.links
        if link.target not in cut
    ]
    units = {name: network.variable(port).unit for name, port in outside.items()}
    units |= {input: network.settable(input).variable.unit} if feeds else {}
    variables = {name: Variable(name, "output", unit=unit) for name, unit in units.items()}
    # A response that names one of these signals shows what is fed in.
    fed = {name: Link(Port("", name), Port("", name)) for name in columns}
    outputs = {**network.outputs, **{name: Signal(link, variables[name]) for name, link in fed.items()}}
    for name, signal in network.outputs.items():
        if signal.link.source in names:
            outputs[name] = replace(signal, link=replace(signal.link, source=Port("", names[signal.link.source])))
    stimulus = Stimulus(np.array(result.time), columns, variables)
    return replace(network, links=[*links, *feeds], outputs=outputs, stimulus=stimulus)


def _amplitude(network: Network, name: str, variable: Variable, given: float | str | None) -> float:
    if given is None:
        span = variable.range.high - variable.range.low
        usual = 0.1 if name.endswith("handwheel_angle") else AMPLITUDES.get(variable.unit, 0.1)
        return min(usual, span / 20) if isfinite(span) and span else usual
    port = network.ports.get(name)
    unit = network.described(port.element).unit_of(port.name) if port else network.inlets[name].unit
    size = Variable("amplitude", "parameter", unit=variable.unit, range=Range(0, excludes_low=True))
    return float(coerce(given, size, unit))


def _range(network: Network, link: Link) -> list[float]:
    """That of the link's target, as its source sees it."""
    limits = network.variable(link.target).range
    return sorted((end - link.offset) / (link.factor or 1) for end in (limits.low, limits.high))


def _centre(name: str, resting: float, amplitude: float, ranges: Sequence[Sequence[float]]) -> float:
    low, high = max(each[0] for each in ranges), min(each[1] for each in ranges)
    if 2 * amplitude > high - low:
        raise InputError(f"the amplitude is {amplitude:g}, but {name} ranges only from {low:g} to {high:g}")
    return min(max(resting, low + amplitude), high - amplitude)
