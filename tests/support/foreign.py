"""foreign.c as an FMU, with the capabilities that a test chooses."""

import zipfile
from enum import IntEnum
from pathlib import Path

from tierod.toolchain.compiler import compile_library
from tierod.toolchain.platforms import HOST

Fault = IntEnum("Fault", "error discard stop crash hang short_steps not_a_number warn fatal stop_within")

# Name, reference, causality, variability, type and start; then the input that an output follows at once.
VARIABLES = [
    ("u", 0, "input", "continuous", "Real", 0),
    ("k", 1, "parameter", "tunable", "Real", 1),
    ("y", 2, "output", "continuous", "Real", None, 1),
    ("c", 3, "parameter", "fixed", "Real", 0),
    ("at", 4, "parameter", "fixed", "Real", 0),
    ("steps", 5, "output", "discrete", "Real", None),
    ("last step", 6, "output", "discrete", "Real", None),
    ("state.x", 7, "output", "continuous", "Real", None),
    ("twice_k", 8, "calculatedParameter", "tunable", "Real", None),
    ("fault", 0, "parameter", "fixed", "Integer", 0),
    ("i_in", 1, "input", "discrete", "Integer", 0),
    ("i_out", 2, "output", "discrete", "Integer", None, 11),
    ("e_in", 3, "input", "discrete", "Enumeration", 1),
    ("e_out", 4, "output", "discrete", "Enumeration", None, 13),
    ("b_in", 0, "input", "discrete", "Boolean", "false"),
    ("b_out", 1, "output", "discrete", "Boolean", None, 15),
    ("s_in", 0, "input", "discrete", "String", ""),
    ("s_out", 1, "output", "discrete", "String", None, 17),
    ("length", 5, "output", "discrete", "Integer", None, 17),
]


def foreign_fmu(file, restores=True, step=None, unit="", items=("low", "mid", "high"), edit=lambda text: text):
    """With a `step`, it takes no other. `unit` is that of u, y and c. `edit` changes the description."""
    variables, unknowns = [], []
    for index, (name, reference, causality, variability, kind, start, *follows) in enumerate(VARIABLES, 1):
        traits = f' start="{start}"' * (start is not None) + ' declaredType="Level"' * (kind == "Enumeration")
        traits += f' unit="{unit}"' * bool(unit and name in "uyc")
        about = f'name="{name}" valueReference="{reference}" causality="{causality}" variability="{variability}"'
        variables.append(f"<ScalarVariable {about}><{kind}{traits}/></ScalarVariable>")
        if start is None:
            unknowns.append((causality, f'<Unknown index="{index}" dependencies="{"".join(map(str, follows))}"/>'))
    listed = "".join(f'<Item name="{name}" value="{number}"/>' for number, name in enumerate(items, 1))
    flags = f'canGetAndSetFMUstate="{restores}" canHandleVariableCommunicationStepSize="{not step}"'
    flags = flags.replace("True", "true").replace("False", "false")
    description = f"""<fmiModelDescription fmiVersion="2.0" modelName="Foreign" guid="0">
      <CoSimulation modelIdentifier="foreign" {flags}/>
      {f'<UnitDefinitions><Unit name="{unit}"/></UnitDefinitions>' * bool(unit)}
      <TypeDefinitions><SimpleType name="Level"><Enumeration>{listed}</Enumeration></SimpleType></TypeDefinitions>
      {f'<DefaultExperiment stepSize="{step}"/>' * bool(step)}
      <ModelVariables>{"".join(variables)}</ModelVariables>
      <ModelStructure><Outputs>{"".join(text for kind, text in unknowns if kind == "output")}</Outputs>
      <InitialUnknowns>{"".join(text for _, text in unknowns)}</InitialUnknowns></ModelStructure>
    </fmiModelDescription>"""
    library = compile_library(Path(__file__).with_suffix(".c").read_text(), "foreign", HOST)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("modelDescription.xml", edit(description))
        archive.writestr(f"binaries/{HOST.folder}/foreign{HOST.extension}", library)
    return Path(file)


def foreign(name, inside="", **traits):
    """As a component that lists no connector."""
    foreign_fmu(f"{name}.fmu", **traits)
    return f'<ssd:Component name="{name}" source="{name}.fmu">{inside}</ssd:Component>'
