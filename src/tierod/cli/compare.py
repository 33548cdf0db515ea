import click


@click.command(hidden=True)
def compare() -> None:
    raise click.UsageError("compare is not built yet")
