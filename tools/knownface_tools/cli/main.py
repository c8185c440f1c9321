"""The `knownface` command."""

import importlib
from typing import NoReturn

import click

from knownface.base.program import run_program
from knownface.base.version import VERSION

# Name: module, summary, and whether --device applies.
_COMMANDS = {
    "Set up": {
        "init": ("setup", "Make a home with a chosen profile or device id", False),
        "models": ("setup", "Download and convert the face models", False),
        "doctor": ("doctor", "Check the camera, models, broker, keys, clock and disk", True),
        "aim": ("doctor", "See where faces are, and change rotation, zoom and masks", True),
        "demo": ("setup", "See it work, with no camera", False),
    },
    "People": {
        "enroll": ("enroll", "Learn a person from the camera, clips or photos", True),
        "people": ("people", "List, show, rename, remove, export or correct people", True),
        "backup": ("backup", "Save the gallery in an encrypted file", True),
        "restore": ("backup", "Add the faces of a backup", True),
    },
    "Recognise": {
        "run": ("run", "Run the daemon (also: knownfaced)", False),
        "identify": ("identify", "Say who is in clips or photos", False),
        "status": ("device", "Show the daemon's health and who is present", True),
        "watch": ("device", "Follow events as they happen", True),
        "verify": ("device", "Ask a person for proof that they are there", True),
        "pause": ("device", "Let go of the camera for a while", True),
        "resume": ("device", "Take the camera back", True),
        "web": ("web", "Manage all this in a browser", True),
    },
    "Measure": {
        "calibrate": ("calibrate", "Recompute thresholds, and tighten them with known strangers", True),
        "evaluate": ("evaluate", "Measure accuracy on your own footage", False),
        "bench": ("bench", "Time each stage on this computer", False),
    },
    "Remote devices": {
        "pairing-code": ("remote", "On a device: print a code that pairs one companion", False),
        "pair": ("remote", "On a companion: pair with a device", False),
        "unpair": ("remote", "On a companion: forget a device", False),
        "devices": ("devices", "List paired devices, compare them, and bring them into line", True),
        "keys": ("remote", "List, label or revoke a device's paired keys", True),
    },
    "Door, kiosk and login": {
        "door": ("door", "Say who may open the door, and when", True),
        "log": ("log", "Show the audit log", True),
        "kiosk": ("web", "Serve the full-screen greeting page", False),
        "login": ("login", "Map faces to accounts, and turn face login on or off", True),
        "agent": ("login", "Lock and unlock this desktop session", False),
    },
}
_BY_NAME = {name: entry for section in _COMMANDS.values() for name, entry in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_BY_NAME)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _BY_NAME:
            return None
        module = importlib.import_module(f"knownface_tools.cli.{_BY_NAME[cmd_name][0]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in _COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(12), summary) for name, (_, summary, _) in section.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--device", "devices", multiple=True, metavar="ID", help="Act on a paired device. Repeat it, or say 'all'."
)
@click.version_option(VERSION, message="knownface %(version)s")
@click.pass_context
def knownface(context: click.Context, devices: tuple[str, ...]) -> None:
    """Tell who is in front of a small camera, and say so over MQTT."""
    if devices and not _BY_NAME[context.invoked_subcommand or ""][2]:
        raise click.UsageError(f"{context.invoked_subcommand} works on this computer only; drop --device")
    context.obj = [device.strip() for listed in devices for device in listed.split(",")]


@knownface.result_callback()
@click.pass_context
def _exit_status(context: click.Context, /, _result: object, **_options: object) -> None:
    """A command that works through many files or devices reports each failure, carries on, and fails at the end."""
    if context.meta.get("failed"):
        context.exit(1)


def main() -> NoReturn:
    run_program(knownface.main)
