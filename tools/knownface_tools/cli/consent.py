"""Asking before a step that gives access, or cannot be undone."""

import click

from knownface.base.errors import RefusedError

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


def confirm(question: str, yes: bool, otherwise: str = "nothing was changed") -> None:
    try:
        if not yes:
            click.confirm(question, abort=True, err=True)
    except click.Abort:
        raise RefusedError(f"{otherwise}; answer y, or give --yes") from None
