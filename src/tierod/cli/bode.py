from typing import Any

import click

import tierod
from tierod.cli import options
from tierod.cli.tables import show_table


@click.command(epilog=options.TARGET)
@click.argument("target")
@click.option("--input", metavar="NAME", help="Where the sine goes in; by default, the steering or the demand.")
@click.option("--response", multiple=True, metavar="NAME", help="What is measured; by default, the main outputs.")
@click.option("--amplitude", metavar="VALUE", help="Of the sine, with a unit if wanted: 2mm.")
@click.option("--frequency", multiple=True, metavar="HZ|LOW:HIGH:COUNT", help="By default, 0.1 to 100 Hz.")
@click.option("--at", type=float, metavar="S", help="Run to this time for the operating point; by default, the start.")
@click.option("--step", type=float, metavar="S", help="The communication step; by default, it suits each frequency.")
@options.output("FILE.csv", "Write the table, as CSV or Parquet.")
@click.option("--report", metavar="FILE.html", help="Write a page of plots.")
@options.backend
@options.settings
@options.replacement
def bode(**keywords: Any) -> None:
    """Measure gain, phase and bandwidth by stepped sine."""
    from tierod.report.linear_pages import amplitude, curve_table, figure_table

    found = tierod.bode(**keywords)
    print(f"{found.name}: a sine of {amplitude(found)} on {found.input}", *found.notes, "", sep="\n")
    for table in (curve_table(*next(iter(found.curves.items()))), figure_table(found)):
        show_table(table.headers[0], table.headers[1:], table.rows)
    for path in filter(None, (keywords["output"], keywords["report"])):
        print(path)
