"""Damaged files give a result or one of our own errors, and nothing else."""

import json
import os
import random
import re
from pathlib import Path

import pytest

import tierod
from support.foreign import foreign
from support.systems import binding, bindings, connector, ssd, system, wire

ROUNDS = int(os.environ.get("TIEROD_FUZZ_ROUNDS", 100))
WORDS = [
    "",
    "0",
    "-1",
    "1e999",
    "nan",
    "1,5",
    "true",
    "a",
    "a.y",
    "u",
    "..",
    ".",
    "#",
    "%",
    "%00",
    "m/",
    "degC",
    "é" * 300,
]
WORDS += ["input", "output", "parameter", "inout", "SystemStructure.ssd", "a.fmu", "component", "9" * 5000, "m**99999"]


def damaged(text, chance):
    """With a value changed, an element or an attribute dropped or doubled, or the end cut off."""
    for _ in range(chance.randint(1, 2)):
        values = list(re.finditer(r'"[^"]*"|[\d.]+', text))
        wholes = list(re.finditer(r'<[^<>]*/>| \w+="[^"]*"|"[^"]*": [^,{[]*,|\w+ = [^,{]*,', text))
        if wholes and chance.random() < 0.25:
            place = chance.choice(wholes)
            new = place[0] * chance.choice([0, 2])
        else:
            place = chance.choice(values)
            new = chance.choice(
                [chance.choice(values)[0], f'"{chance.choice(WORDS)}"', f'"{chance.choice(WORDS)}"', "0", "-1"]
            )
        text = text[: place.start()] + new + text[place.end() :]
    return text[: chance.choice([None] * 20 + [len(text) // 2])]


def assert_survives(file, attempt):
    original, chance, refused = file.read_text(), random.Random(0), 0
    attempt()
    for _ in range(ROUNDS):
        file.write_text(damaged(original, chance), encoding="utf-8")
        try:
            attempt()
        except tierod.TierodError:
            refused += 1
    assert 0 < refused < ROUNDS


def test_ssp():
    linear = '<ssc:LinearTransformation factor="3" offset="1"/>'
    table = '<ssc:IntegerMappingTransformation><ssc:MapEntry source="4" target="9"/></ssc:IntegerMappingTransformation>'
    mapping = f'<ssd:ParameterMapping><ssm:ParameterMapping><ssm:MappingEntry source="p.x" target="a.c">{linear}</ssm:MappingEntry></ssm:ParameterMapping></ssd:ParameterMapping>'  # noqa: E501
    ports = [connector("in", "input", "span"), connector("out", "output", "mm")]
    inner = system([foreign("b", unit="m")], [wire("in", "b.u"), wire("b.y", "out")], ports, name="sub")
    wires = [wire("in", "a.u"), wire("a.y", "sub.in", linear), wire("sub.out", "out"), wire("a.i_out", "a.i_in", table)]
    after = '<ssd:Units><ssc:Unit name="span"><ssc:BaseUnit m="1" factor="0.25" offset="0.5"/></ssc:Unit></ssd:Units>'
    after += '<ssd:DefaultExperiment startTime="0" stopTime="1"/>'
    bound = bindings(binding({"x": "2 km"}, 'prefix="p."', mapping), binding({"in": 3, "sub.b.k": 2}))
    file = ssd([foreign("a", unit="m"), inner], wires, ports, bound, after=after)
    assert_survives(file, lambda: (tierod.info(file), tierod.run(file, stop_time=0.002)))


def test_a_map():
    file, system = Path("map.toml"), ssd([foreign("a"), foreign("b", unit="m")], [wire("a.y", "b.u")])
    file.write_text('[a]\ny = { name = "state.x", sign = -1, gain = 2.5, unit = "mm" }\n[a.constants]\n"u" = 1.5\n')
    assert_survives(file, lambda: tierod.run(system, stop_time=0.002, replace={"a": "a.fmu"}, map=file))


@pytest.mark.parametrize("case", ["rack_pinion_hmmwv_sine", "rotary_arm_man_sine", "brake_shafts_hold"])
def test_chrono_files(case):
    content = json.loads((Path(__file__).parents[1] / "cases" / case / "parameters.json").read_text())
    Path("part.json").write_text(json.dumps(content))
    assert_survives(Path("part.json"), lambda: tierod.info("part.json"))
