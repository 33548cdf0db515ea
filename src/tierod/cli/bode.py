import click


@click.command(hidden=True)
def bode() -> None:
    raise click.UsageError("bode is not built yet")
