"""Where SSP's rules meet each other, and FMUs that say little about themselves."""

import re
from pathlib import Path

import pytest

import tierod
from support.foreign import foreign, foreign_fmu
from support.systems import binding, bindings, connector, ssd, system, wire

SUPPRESS = 'suppressUnitConversion="true"'


def last(name, file="SystemStructure.ssd", **keywords):
    return tierod.run(file, stop_time=0.1, **keywords)[name][-1]


def bound(**given):
    return bindings(binding({name.replace("_", "."): value for name, value in given.items()}))


def declared(*connectors):
    return f"<ssd:Connectors>{''.join(connectors)}</ssd:Connectors>"


def raw(name, value):
    row = f'<Parameters><Parameter name="{name}">{value}</Parameter></Parameters>'
    return bindings(
        f"<ParameterBinding><ParameterValues><ParameterSet>{row}</ParameterSet></ParameterValues></ParameterBinding>"
    )


def silent(text):
    return re.sub(r' dependencies="\d*"', "", text)


def test_a_loop_that_no_fmu_declares_is_solved_or_named(caplog):
    wires = [wire("a.y", "b.u"), wire("b.y", "a.u")]
    ssd([foreign("a", bound(c=0.6), edit=silent), foreign("b", bound(k=-2), edit=silent)], wires)
    assert last("a.y") == pytest.approx(0.2)
    foreign_fmu("a.fmu", restores=False, edit=silent)
    assert last("a.y", set={"b.k": -0.5}) == pytest.approx(0.4)
    assert "may be algebraic, through a.y, b.y" in caplog.text


def test_a_possible_loop_that_does_not_settle_is_stepped_as_any_other():
    ssd([foreign("a", edit=silent), foreign("b", bound(k=0), edit=silent)], [wire("a.y", "b.u"), wire("b.y", "a.u")])
    with tierod.Simulation("SystemStructure.ssd", set={"a.c": 1}) as simulation:
        simulation.set("b.k", 1)
        simulation.advance(0.003)
        assert simulation.get("a.y") == 3


@pytest.mark.parametrize(("connectors", "expected"), [("", 2000), (declared(connector("c", "parameter", "m")), 2)])
def test_a_variable_without_a_unit_takes_its_connectors(connectors, expected):
    ssd([foreign("a", connectors + bound(c="2000 mm"))])
    assert last("a.y") == pytest.approx(expected)


def test_a_mapping_converts_to_a_systems_connector_before_it_transforms():
    entry = '<MappingEntry source="z" target="p"><LinearTransformation offset="100"/></MappingEntry>'
    mapped = bindings(
        binding(
            {"z": "2 m"}, inside=f"<ParameterMapping><ParameterMapping>{entry}</ParameterMapping></ParameterMapping>"
        )
    )
    ssd([foreign("a", unit="m")], [wire("p", "a.c")], [connector("p", "parameter", "mm")], mapped)
    assert last("a.y") == pytest.approx(2.1)


@pytest.mark.parametrize(("kind", "target"), [("input", "u"), ("parameter", "c")])
@pytest.mark.parametrize("order", [1, -1])
def test_a_connection_beats_a_binding_beside_it(kind, target, order):
    given = dict([("p", 3), (f"a_{target}", 9)][::order])
    ssd([foreign("a")], [wire("p", f"a.{target}")], [connector("p", kind)], bound(**given))
    assert last("a.y") == 3


def test_a_dotted_name_sets_all_that_it_can_mean(caplog):
    wires = ['<Connection startConnector="a.gain" endElement="a" endConnector="c"/>']
    ssd([foreign("a")], wires, [connector("a.gain", "parameter")], bound(a_gain=7))
    assert (last("a.y"), caplog.text) == (7, "")


def test_a_source_may_be_a_system_in_the_same_file():
    inner = system([foreign("b", bound(c=4))], name="s").replace("<ssd:System ", '<ssd:System id="lib" ')
    ssd([inner, '<Component name="t" type="application/x-ssp-definition" source="#lib"/>'])
    assert last("t.b.y") == 4


def test_a_difference_of_temperature_gets_no_offset():
    def relative(text):
        return text.replace(' unit="', ' relativeQuantity="true" unit="')

    ssd(
        [foreign("a", bound(c="2 K"), unit="degC", edit=relative), foreign("b", unit="degF", edit=relative)],
        [wire("a.y", "b.u")],
    )
    assert last("b.y") == pytest.approx(3.6)


@pytest.mark.parametrize(
    ("name", "value", "output", "expected"),
    [
        ("e_in", '<Enumeration><Value value="high"/></Enumeration>', "e_out", 3),
        ("s_in", '<String><Value value="ab"/></String>', "length", 2),
        ("c", '<Float64 value="1.5"/>', "y", 1.5),
        ("at", '<Real value="INF"/>', "y", 0),
        ("nothing", '<Binary value="00"/>', "y", 0),
    ],
)
def test_other_ways_to_write_a_value(name, value, output, expected):
    ssd([foreign("a", raw(name, value))])
    assert last(f"a.{output}") == expected


def test_variables_give_the_direction_where_connectors_do_not():
    ssd([foreign("a", bound(c=3)), foreign("b")], [wire("b.u", "a.y")])
    assert last("b.y") == 3


def test_an_output_has_the_files_own_enumeration():
    table = (
        '<EnumerationMappingTransformation><MapEntry source="low" target="on"/><MapEntry source="mid" target="off"/>'
    )
    table += '<MapEntry source="high" target="off"/></EnumerationMappingTransformation>'
    types = '<Enumerations><Enumeration name="S"><Item name="off" value="5"/><Item name="on" value="6"/></Enumeration></Enumerations>'  # noqa: E501
    port = '<Connector name="o" kind="output"><Enumeration name="S"/></Connector>'
    ssd([foreign("a")], [wire("a.e_out", "o", table)], [port], after=types)
    assert last("o") == 6


def test_a_package_keeps_a_suppressed_conversion_and_a_dotted_output():
    wires = [
        wire("a.y", "b.u", extra=SUPPRESS),
        '<Connection startElement="b" startConnector="y" endConnector="a.out"/>',
    ]
    file = ssd([foreign("a", bound(c=2), unit="m"), foreign("b", unit="mm")], wires, [connector("a.out", "output")])
    assert last("a.out", tierod.pack(file, output="p.ssp", platform="host")) == 2


def test_a_package_keeps_units_apart_that_share_a_name():
    def gallon(litres):
        return lambda text: text.replace(
            '<Unit name="gal"/>', f'<Unit name="gal"><BaseUnit m="3" factor="{litres}e-3"/></Unit>'
        )

    parts = [foreign("a", bound(c=2), unit="gal", edit=gallon(3.785)), foreign("b", unit="gal", edit=gallon(4.546))]
    package = tierod.pack(ssd(parts, [wire("a.y", "b.u")]), output="p.ssp", platform="host")
    assert (last("a.y", package), last("b.y", package)) == pytest.approx((2, 2 * 3.785 / 4.546))


def test_a_replaced_component_that_is_absent_has_its_connectors_units():
    ports = declared(connector("c", "parameter", "m"), connector("y", "output", "m"))
    ssd(
        [f'<Component name="a" source="absent.fmu">{ports}{bound(c=2)}</Component>', foreign("b")], [wire("a.y", "b.u")]
    )
    assert not Path("absent.fmu").exists()
    assert last("b.y", replace={"a": foreign_fmu("theirs.fmu", unit="mm")}) == pytest.approx(2)


@pytest.mark.parametrize("ends", [("p", "o"), ("o", "p")])
@pytest.mark.parametrize("kind", ["input", "parameter"])
def test_an_output_may_come_straight_from_the_systems_own_value(kind, ends):
    ssd([foreign("a")], [wire(*ends)], [connector("p", kind, "m"), connector("o", "output", "mm")], bound(p=4))
    assert (last("o"), last("o", set={"p": "2 cm"})) == pytest.approx((4000, 20))
