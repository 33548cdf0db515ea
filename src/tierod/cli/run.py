import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import tierod
from tierod.cli import options
from tierod.cli.tables import show_table


def run(
    target: options.Target,
    stop_time: Annotated[float | None, Option(metavar="S", help="By default, the target's own.")] = None,
    step: Annotated[
        float | None, Option(metavar="S", help="The communication step; by default, the target's own.")
    ] = None,
    start_time: Annotated[float | None, Option(metavar="S", help="By default, the target's own.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE.csv", help="Write the result.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a page of plots.")] = None,
    master: Annotated[str, Option(metavar="gauss-seidel|jacobi|fmpy", help="The master algorithm.")] = "gauss-seidel",
    backend: options.Backend = "native",
    set: options.Set = None,
    parameters: options.Parameters = None,
) -> None:
    """Run a component, an FMU or a system."""
    try:
        result = tierod.run(
            target,
            stop_time=stop_time,
            step=step,
            start_time=start_time,
            master=master,
            backend=backend,
            set=options.settings(set),
            parameters=parameters,
            output=output,
            report=report,
        )
    except KeyboardInterrupt as interruption:
        print(str(interruption) or "stopped", file=sys.stderr)
        raise Exit(130) from None
    print(f"{result.name}: {len(result.time) - 1} steps to {result.time[-1]:g} s", end="\n\n")
    signals = list(result)[1:]
    shown = [name for name in signals if "." not in name] or signals[:40]
    rows = ([name, result.units[name], result[name][-1], result[name].min(), result[name].max()] for name in shown)
    show_table("Signal", ["Unit", "Last", "Least", "Greatest"], rows)
    for path in filter(None, (output, report)):
        print(path)
