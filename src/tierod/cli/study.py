from typing import Any

import click

import tierod
from tierod.cli import options
from tierod.cli.printing import show_files, show_tables


@click.command(epilog="SYSTEM has a Manoeuvre, an AxleSteering and a vehicle; by default it is three_axle_truck.")
@click.argument("system", default="three_axle_truck")
@options.report("The page to write; by default, study.html.", "study.html")
@click.option("--kingpin-offset", default=0.1, metavar="M", help="For the ideal radius of the outer front wheel.")
@options.settings
@options.replacement
def study(**keywords: Any) -> None:
    """Compare the steering modes of a multi-axle vehicle."""
    from tierod.multi_axle import page

    found = tierod.study(**keywords)
    show_tables(page.radius_table(found), page.gain_table(found), page.conclusion_table(found))
    show_files(keywords)
