from typing import Any

import click

import tierod
from tierod.cli import options
from tierod.cli.tables import show_table


@click.command(epilog=options.TARGET)
@click.argument("target")
@click.option("--start-time", type=float, metavar="S", help="By default, the target's own.")
@click.option("--stop-time", type=float, metavar="S", help="By default, the target's own.")
@click.option("--step", type=float, metavar="S", help="The communication step; by default, the target's own.")
@click.option(
    "--manoeuvre", metavar="NAME", help="Run a standard test and print its figures, as step_steer or braking."
)
@options.output("FILE.csv", "Write the result.")
@click.option("--report", metavar="FILE.html", help="Write a page of plots.")
@click.option("--master", default="gauss-seidel", metavar="gauss-seidel|jacobi|fmpy", help="The master algorithm.")
@options.backend
@options.settings
def run(**keywords: Any) -> None:
    """Run a component, an FMU or a system."""
    result = tierod.run(**keywords)
    print(f"{result.name}: {len(result.time) - 1} steps to {result.time[-1]:g} s", end="\n\n")
    signals = list(result)[1:]
    shown = [name for name in signals if "." not in name] or signals[:40]
    rows = ([name, result.units[name], result[name][-1], result[name].min(), result[name].max()] for name in shown)
    show_table("Signal", ["Unit", "Last", "Least", "Greatest"], rows)
    show_table("Figure", ["Value", "Unit"], ([name, *figure] for name, figure in result.figures.items()))
    for path in filter(None, (keywords["output"], keywords["report"])):
        print(path)
