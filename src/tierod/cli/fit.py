import click


@click.command(hidden=True)
def fit() -> None:
    raise click.UsageError("fit is not built yet")
