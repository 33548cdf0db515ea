import json
from collections import Counter
from itertools import groupby

import click

import tierod
from tierod.cli import options
from tierod.cli.printing import show_table


@click.command(epilog="FILE is anyone's FMI 2.0 .fmu or .ssp file. The exit status is 1 if a check fails.")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", callback=options.expanded)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option("--time-limit", default=60.0, metavar="S", help="For one call into an FMU; by default, 60.")
def check(files: tuple[str, ...], as_json: bool, time_limit: float) -> int:
    """Inspect FMUs and SSPs, and try them out."""
    findings = tierod.check(*files, time_limit=time_limit)
    counts = Counter(finding.status for finding in findings)
    if as_json:
        print(json.dumps([finding._asdict() for finding in findings], indent=2))
    else:
        for file, group in groupby(findings, lambda each: each.file):
            print(file)
            rows = ([each.check, "FAIL" if each.status == "fail" else each.status, each.message] for each in group)
            show_table("Check", ["Status", "Finding"], rows)
        print(f"{counts['pass']} passed, {counts['warn']} warned, {counts['fail']} failed, {counts['skip']} skipped")
    return 1 if counts["fail"] else 0
