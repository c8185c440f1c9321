"""calibrate."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from knownface.base.errors import SettingsError
from knownface.commands.requests import Calibrate, Reply
from knownface.gallery.records import FaceSamples
from knownface.keys.envelope import MAX_BYTES
from knownface_tools.cli import output
from knownface_tools.cli.output import PATH, json_option

_COLUMNS = ("name", "samples", "xi", "radius", "decided_by", "nearest", "gap", "warnings")
_LOWEST_RATE, _HIGHEST_RATE = 1e-6, 0.1


@click.command()
@click.option(
    "--strangers",
    multiple=True,
    type=PATH,
    help="Footage of people who are not enrolled: a folder with a subfolder or a file for each. May be repeated.",
)
@click.option("--rate", type=float, help=f"The share of strangers that may be let in.  [default: {Calibrate().rate}]")
@click.option("--reset", is_flag=True, help="Forget what strangers showed, and go back to the profile's cap.")
@json_option
def calibrate(strangers: tuple[Path, ...], rate: float | None, reset: bool, as_json: bool) -> None:
    """Recompute and show each person's radius. With --strangers, tighten the cap until they stay out.

    For a stricter cap without footage, set strictness = "strict" or "strictest" in config.toml.
    """
    if rate is not None and not strangers:
        raise SettingsError("--rate needs strangers to measure it on; add --strangers DIR")
    if rate is not None and not _LOWEST_RATE <= rate <= _HIGHEST_RATE:
        raise SettingsError(f"--rate is a share from {_LOWEST_RATE:f} to {_HIGHEST_RATE}; for 1%, give 0.01")
    request = Calibrate(_probes(strangers) if strangers else [], rate or Calibrate().rate, reset)
    for outcome in output.succeeded(output.target().ask(request)):
        reply = outcome.result()
        if as_json:
            output.print_json(output.labelled(outcome, reply))
            continue
        people = [output.labelled(outcome, row) for row in reply["people"]]
        output.print_table(people, _COLUMNS, empty="nobody is enrolled; start with: knownface enroll NAME")
        for line in _findings(reply):
            click.echo(output.prefix(outcome) + output.plain(line))


def _probes(paths: tuple[Path, ...]) -> list[FaceSamples]:
    from knownface_tools.evaluation.strangers import probes_of, strangers_in

    max_bytes = MAX_BYTES - 4096 if output.devices() else sys.maxsize
    return probes_of(strangers_in(paths), output.target().settings(), max_bytes, output.note)


def _findings(reply: Reply) -> Iterator[str]:
    yield f"strictness {reply['strictness']}, cap {reply['cap']:.3f}"
    if not (found := reply["calibration"]):
        yield "not calibrated on strangers; to do that, add --strangers DIR"
        return
    count, wanted = found["strangers"], f"{100 * found['rate']:g}%"
    yield f"calibrated on {count} stranger{'s' * (count != 1)}, for a false-accept rate of {wanted}"
    if "nearest_stranger" in reply:
        yield (
            f"the nearest came to {reply['nearest_stranger']:.3f}; {reply['accepted_before']} could be accepted "
            f"before, and {reply['within_cap']} are inside the cap now"
        )
    if count < found["needed"]:
        yield (
            f"too few strangers for {wanted}: that takes {found['needed']}, "
            f"and these only show a rate under {found['supported_rate']:.1%}"
        )
