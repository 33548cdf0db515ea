import click


@click.command(hidden=True)
def sweep() -> None:
    raise click.UsageError("sweep is not built yet")
