"""Writes the component reference from the declarations: `python -m docs.reference`."""

from pathlib import Path

import tierod

PAGE = Path(__file__).with_name("components.md")
KINDS = {
    "option": "Option",
    "input": "Input",
    "output": "Output",
    "parameter": "Parameter",
    "calculatedParameter": "Calculated",
}


def row(variable):
    start = variable["start"]
    default = "" if start is None else f"{start:.6g}" if isinstance(start, float) else str(start)
    cells = f"`{variable['name']}`", KINDS[variable["causality"]], variable["unit"], default, variable["range"]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (*cells, variable["description"])) + " |"


def section(name):
    found = tierod.info(name)
    variables = [each for kind in KINDS for each in found["options"] + found["variables"] if each["causality"] == kind]
    heading = "| Name | Kind | Unit | Default | Range | Meaning |\n|---|---|---|---|---|---|"
    return "\n".join([f"## {name}\n\n{found['description']}\n", heading, *map(row, variables)])


def text():
    names = sorted(tierod.list()["components"])
    about = "Each with its default options. `tierod info NAME --set OPTION=VALUE` shows what other options give."
    index = " · ".join(f"[{name}](#{name.lower()})" for name in names)
    return "\n\n".join(["<!-- Written by reference.py -->\n# Components", about, index, *map(section, names)]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
