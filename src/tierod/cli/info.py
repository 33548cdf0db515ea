import json
from pathlib import Path
from typing import Annotated

from typer import Option

import tierod
from tierod.cli import options
from tierod.cli.tables import show_table


def info(
    target: options.Target,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.ssv", help="Write every parameter to a file to edit.")
    ] = None,
    set: options.Set = None,
    parameters: options.Parameters = None,
) -> None:
    """Show the variables of a component or an FMU, or the structure of a system."""
    found = tierod.info(target, set=options.settings(set), parameters=parameters, output=output)
    if as_json:
        print(json.dumps(found, indent=2))
        return
    print(": ".join(filter(None, (found["name"], found["description"]))), end="\n\n")
    columns = {"unit": "Unit", "start": "Start", "range": "Range", "description": "Meaning"}
    variables = [*found.get("options", ()), *found.get("variables", ())]
    for causality in dict.fromkeys(each["causality"] for each in variables):
        group = [each for each in variables if each["causality"] == causality]
        shown = {key: header for key, header in columns.items() if any(each[key] not in (None, "") for each in group)}
        show_table(
            f"{causality.capitalize()}s", [*shown.values()], ([each[key] for key in ("name", *shown)] for each in group)
        )
    for title, listed, keys in (
        ("Connectors", "connectors", ("name", "kind", "unit")),
        ("Components", "components", ("name", "source", "description")),
        ("Systems", "systems", ("name", "description")),
        ("Connections", "connections", ("start", "end", "system")),
    ):
        show_table(title, [""] * (len(keys) - 1), ([each[key] for key in keys] for each in found.get(listed, ())))
    if "platforms" in found:
        print("Platforms:", ", ".join(found["platforms"]) or "none")
