import json
from typing import Any

import click

import tierod
from tierod.cli import options
from tierod.cli.printing import show_table


@click.command(epilog=options.TARGET)
@click.argument("target")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@options.output("FILE.ssv", "Write every parameter to a file to edit.")
@options.settings
def info(as_json: bool, **keywords: Any) -> None:
    """Show a component's variables or a system's structure."""
    found = tierod.info(**keywords)
    if as_json:
        print(json.dumps(found, indent=2))
        return
    print(": ".join(filter(None, (found["name"], found["description"]))), end="\n\n")
    columns = {"unit": "Unit", "start": "Start", "range": "Range", "description": "Meaning"}
    variables = [*found.get("options", ()), *found.get("variables", ())]
    for causality in dict.fromkeys(variable["causality"] for variable in variables):
        group = [variable for variable in variables if variable["causality"] == causality]
        shown = {key: header for key, header in columns.items() if any(each[key] not in (None, "") for each in group)}
        title = "Calculated parameters" if causality == "calculatedParameter" else f"{causality.capitalize()}s"
        show_table(title, [*shown.values()], ([each[key] for key in ("name", *shown)] for each in group))
    for title, listed, keys in (
        ("Connectors", "connectors", ("name", "kind", "unit")),
        ("Components", "components", ("name", "source", "description")),
        ("Systems", "systems", ("name", "description")),
        ("Connections", "connections", ("start", "end", "system")),
        ("Followers", "followers", ("follower", "leader")),
    ):
        show_table(title, [""] * (len(keys) - 1), ([each[key] for key in keys] for each in found.get(listed, ())))
    if len(found.get("variants", ())) > 1:
        print("Variants:", ", ".join(found["variants"]))
    if "platforms" in found:
        print("Platforms:", ", ".join(found["platforms"]) or "none")
