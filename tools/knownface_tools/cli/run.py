"""run: another name for knownfaced."""

import click

from knownface.daemon.main import start


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def run(arguments: tuple[str, ...]) -> None:
    start(arguments, "knownface run")
