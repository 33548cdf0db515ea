"""Ten FMUs of another tool, with 18 links and 60 real, integer and Boolean outputs recorded."""

from pathlib import Path

from benchmarks.harness import FOLDER, best, show, simulate_ssp_step, target
from fmpy.fmi2 import FMU2Slave

import tierod
from tierod.files import zipped
from tierod.toolchain.compiler import compile_library
from tierod.toolchain.platforms import HOST

TYPES, STEPS = ("Real", "Integer", "Boolean"), 100_000


def foreign_fmu():
    source = Path(__file__).with_suffix(".c").read_text()
    # The other functions do nothing. They are compiled apart, since their arguments are left out.
    written = ("Instantiate", "FreeInstance", "DoStep", *(verb + kind for verb in ("Get", "Set") for kind in TYPES))
    others = [name for name in dir(FMU2Slave) if name.startswith("fmi2") and name[4:] not in written]
    export = "__declspec(dllexport)" if HOST.system == "windows" else '__attribute__((visibility("default")))'
    stubs = "".join(f"{export} int {name}(void) {{ return 0; }}\n" for name in others)
    variables, outputs = [], []
    for kind in TYPES:
        for reference in range(4):
            causality, start = ("input", ' start="1"') if reference < 2 else ("output", "")
            variability = "continuous" if kind == "Real" else "discrete"
            variables.append(
                f'<ScalarVariable name="{kind}_{causality}_{reference % 2}" valueReference="{reference}" '
                f'causality="{causality}" variability="{variability}"><{kind}{start}/></ScalarVariable>'
            )
            if causality == "output":
                outputs.append(f'<Unknown index="{len(variables)}" dependencies="{len(variables) - 2}"/>')
    unknowns = "".join(outputs)
    description = f"""<fmiModelDescription fmiVersion="2.0" modelName="foreign" guid="0">
        <CoSimulation modelIdentifier="foreign" canHandleVariableCommunicationStepSize="true"/>
        <ModelVariables>{"".join(variables)}</ModelVariables>
        <ModelStructure><Outputs>{unknowns}</Outputs><InitialUnknowns>{unknowns}</InitialUnknowns></ModelStructure>
        </fmiModelDescription>"""
    library = compile_library(source, "foreign", HOST, stubs)
    members = {"modelDescription.xml": description.encode(), f"binaries/{HOST.folder}/foreign{HOST.extension}": library}
    (file := FOLDER / "foreign.fmu").write_bytes(zipped(members))
    return file


def package():
    system, fmu = tierod.System("foreign"), foreign_fmu()
    for number in range(10):
        system.add(f"f{number}", fmu)
        for kind in ("Real", "Integer") if number else ():
            system.connect(f"f{number - 1}.{kind}_output_0", f"f{number}.{kind}_input_0")
    return system.write(FOLDER / "foreign.ssp", platform="host")


def measure():
    print("A step of ten foreign FMUs, with 18 links and 60 outputs recorded")
    file = package()
    with tierod.Simulation(file) as simulation:
        assert (len(simulation.network.links), len(simulation.network.signals)) == (18, 60)
        ours = best(lambda: simulation.run(STEPS / 1000), simulation.reset) / STEPS
    fmpy = simulate_ssp_step(file)
    show("tierod", ours)
    show("simulate_ssp", fmpy)
    yield target("simulate_ssp over tierod", fmpy / ours, at_least=90)
