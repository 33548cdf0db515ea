import click


@click.command(hidden=True)
def linearize() -> None:
    raise click.UsageError("linearize is not built yet")
