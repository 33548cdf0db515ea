"""SSD files from a few words, around the probes."""

from pathlib import Path

from support import probes
from support.driving import built, unpacked

HEAD = """<ssd:SystemStructureDescription xmlns:ssd="http://ssp-standard.org/SSP1/SystemStructureDescription"
  xmlns:ssc="http://ssp-standard.org/SSP1/SystemStructureCommon" xmlns:ssm="http://ssp-standard.org/SSP1/SystemStructureParameterMapping"
  xmlns:ssv="http://ssp-standard.org/SSP1/SystemStructureParameterValues" version="1.0" name="test">"""


def connector(name, kind, unit=""):
    typed = f'<ssc:Real unit="{unit}"/>' if unit else ""
    return f'<ssd:Connector name="{name}" kind="{kind}">{typed}</ssd:Connector>'


def component(name, probe, inside="", **units):
    """Also puts the probe's FMU into the current folder."""
    file = built(getattr(probes, probe))
    Path(file.name).write_bytes(file.read_bytes())
    ports = [each for each in unpacked(file)[1].modelVariables if each.causality != "local"]
    connectors = "".join(connector(each.name, each.causality, units.get(each.name)) for each in ports)
    return f'<ssd:Component name="{name}" source="{file.name}"><ssd:Connectors>{connectors}</ssd:Connectors>{inside}</ssd:Component>'  # noqa: E501


def wire(start, end, inside="", extra=""):
    def side(word, port):
        element, _, name = port.rpartition(".")
        return (f'{word}Element="{element}" ' if element else "") + f'{word}Connector="{name}"'

    return f"\n<ssd:Connection {side('start', start)} {side('end', end)} {extra}>{inside}</ssd:Connection>"


def values(given):
    """Each value is a number, or text such as "3 mm"."""
    rows = []
    for name, value in given.items():
        number, _, unit = str(value).partition(" ")
        unit = unit and f'unit="{unit}"'
        rows.append(f'<ssv:Parameter name="{name}"><ssv:Real value="{number}" {unit}/></ssv:Parameter>')
    space = 'xmlns:ssv="http://ssp-standard.org/SSP1/SystemStructureParameterValues"'
    listed = "\n".join(rows)
    return f'<ssv:ParameterSet {space} version="1.0" name="values"><ssv:Parameters>\n{listed}</ssv:Parameters></ssv:ParameterSet>'  # noqa: E501


def binding(given, extra="", inside=""):
    return f"<ssd:ParameterBinding {extra}><ssd:ParameterValues>{values(given)}</ssd:ParameterValues>{inside}</ssd:ParameterBinding>"  # noqa: E501


def bindings(*each):
    return f"<ssd:ParameterBindings>{''.join(each)}</ssd:ParameterBindings>"


def system(elements, wires=(), connectors=(), bound="", name="top"):
    return (
        f'<ssd:System name="{name}"><ssd:Connectors>{"".join(connectors)}</ssd:Connectors>{bound}'
        f"<ssd:Elements>{''.join(elements)}</ssd:Elements><ssd:Connections>{''.join(wires)}</ssd:Connections></ssd:System>"
    )


def ssd(*arguments, after="", **keywords):
    file = Path("SystemStructure.ssd")
    file.write_text(f"{HEAD}{system(*arguments, **keywords)}{after}</ssd:SystemStructureDescription>", encoding="utf-8")
    return file
