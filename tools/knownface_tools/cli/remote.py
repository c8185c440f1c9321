"""pairing-code, pair, unpair and keys."""

from contextlib import closing
from typing import get_args

import click
from msgspec.structs import replace

from knownface.base.address import Address
from knownface.base.errors import SettingsError
from knownface.base.home import Home, companion_folder
from knownface.base.messages import Role
from knownface.base.settings import MqttSettings
from knownface.client import pairing
from knownface.client.fleet import Fleet
from knownface.client.outcomes import waiting
from knownface.client.targets import Local
from knownface.commands.keys import LabelKey, ListKeys, RevokeKey
from knownface.commands.status import Status
from knownface.keys.keyring import Keyring
from knownface.mqtt.broker import tls_context
from knownface_tools.cli import output
from knownface_tools.cli.output import json_option


@click.command()
@click.option("--role", type=click.Choice(get_args(Role)), required=True, help="A workstation only asks for proof.")
def pairing_code(role: Role) -> None:
    """Print a code that pairs one companion with this device. It works once, within ten minutes."""
    home = Home.open()
    mqtt, certificate = home.settings.mqtt, b""
    if (local := Local(home)).daemon_runs:  # it may have been given another broker with --broker
        mqtt = replace(mqtt, broker=local.call(Status()).broker or "")
        if not mqtt.broker:
            raise SettingsError(f"the daemon has no broker to pair through; set mqtt.broker in {home.config}")
    if mqtt.broker and (address := Address.of(mqtt)).tls:
        certificate = pairing.fingerprint(pairing.broker_certificate(address, tls_context(mqtt.ca_file)))
    click.echo(pairing.Code(home.settings.device_id, Keyring(home.folder).invite(role), certificate))


@click.command()
@click.argument("code")
@click.option("--broker", required=True, metavar="URL", help="mqtts://USER:PASSWORD@HOST[:PORT], or mqtt://.")
@click.option("--label", help="What the device calls this computer's key, if not the computer's name.")
def pair(code: str, broker: str, label: str | None) -> None:
    """Pair this computer with the device that printed CODE. With a user but no password, the password is asked for."""
    parsed, address = pairing.Code.parse(code), Address.of(MqttSettings(broker))
    if address.username and not address.password:
        password = click.prompt(f"Broker password for {address.username}", hide_input=True, err=True)
        address = Address.of(MqttSettings(broker, password=password))
    peer = pairing.pair(companion_folder(), parsed, address, label)
    click.echo(f"paired with {parsed.device} as {peer.role}")
    Fleet(companion_folder(), [parsed.device]).close()  # takes in its roster, for the day that it is off


@click.command()
@click.argument("device")
@click.option("--force", is_flag=True, help="Even if the device cannot be reached, or changes still wait for it.")
def unpair(device: str, force: bool) -> None:
    """Forget DEVICE, and have it revoke this computer's key."""
    if device == "all":
        raise click.UsageError("name one device")
    with closing(Fleet(companion_folder(), [device])) as fleet:
        dropped = waiting(fleet.state.devices[device])
        key, trust_has_ended = fleet.links[device].identity.id, fleet.unpair(device, force)
    for change in dropped:
        output.note(f"dropped, and not known to be done: {change.what} {change.name}")
    click.echo(f"unpaired {device}")
    if not trust_has_ended:
        output.note(f"{device} still trusts this computer; there, run: knownface keys revoke {key}")


@click.group()
def keys() -> None:
    """The companions that a device trusts."""


@keys.command("list")
@json_option
def list_keys(as_json: bool) -> None:
    """Each paired key, with its role."""
    table = output.rows(ListKeys(), lambda reply: reply.keys)
    output.print_table(
        table,
        ("key", "role", "label", "paired_at", *["this_computer"] * bool(output.devices())),
        as_json,
        "no keys are paired",
    )


@keys.command()
@click.argument("key")
def revoke(key: str) -> None:
    """Stop trusting KEY, which is an id or a label, at once and for good."""
    for outcome in output.ask(RevokeKey(key)):
        click.echo(f"{output.prefix(outcome)}revoked {outcome.result().key}")


@keys.command()
@click.argument("key")
@click.argument("label")
def label(key: str, label: str) -> None:
    """Say whose KEY is. The list of keys and the log then show LABEL beside it."""
    for outcome in output.ask(LabelKey(key, label)):
        click.echo(f"{output.prefix(outcome)}{outcome.result().key} is now {outcome.result().label}")
