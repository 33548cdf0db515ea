"""The command line. Each command is one call into tierod.api."""

import logging
import os
import sys
from typing import Annotated

import typer

import tierod
from tierod.cli import build, info, listing, pack, run
from tierod.errors import TierodError

app = typer.Typer(
    help="Vehicle chassis subsystems as FMI 2.0 co-simulation FMUs.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("list")(listing.listing)
for command in (info.info, build.build, pack.pack, run.run):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"tierod {tierod.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
    traceback: Annotated[bool, typer.Option("--traceback", help="Show the traceback of an error.")] = False,
) -> None:
    if traceback:
        os.environ["TIEROD_TRACEBACK"] = "1"


def main() -> None:
    logging.basicConfig(format="warning: %(message)s")
    try:
        app(prog_name="tierod")
    except Exception as error:
        if os.environ.get("TIEROD_TRACEBACK"):
            raise
        expected = isinstance(error, TierodError)
        message = str(error) if expected else f"{type(error).__name__}: {error} (`tierod --traceback ...` shows where)"
        print("error:", " ".join(message.splitlines()), file=sys.stderr)
        sys.exit(getattr(error, "exit_status", 1))
