"""calibrate."""

from collections.abc import Iterator
from pathlib import Path

import click
from msgspec.structs import replace

from knownface.base.errors import SettingsError
from knownface.commands.calibration import Calibrate, Calibrated
from knownface.gallery.records import FaceSamples
from knownface_tools.cli import output
from knownface_tools.cli.output import PATH, json_option
from knownface_tools.text import plain

_COLUMNS = ("name", "samples", "xi", "radius", "decided_by", "nearest", "gap", "warnings")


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

    Calibrations add up, until --reset forgets them.

    For a stricter cap without footage, set strictness = "strict" or "strictest" in config.toml.
    """
    if rate is not None and not strangers:
        raise SettingsError("--rate needs strangers to measure it on; add --strangers DIR")
    request = Calibrate(reset=reset) if rate is None else Calibrate(rate=rate, reset=reset)
    request.check()  # before the slow reading of footage
    for outcome in output.ask(replace(request, strangers=_probes(strangers)) if strangers else request):
        reply = outcome.result()
        if as_json:
            output.print_json(output.labelled(outcome, reply))
            continue
        people = [output.labelled(outcome, row) for row in reply.people]
        output.print_table(people, _COLUMNS, empty="nobody is enrolled; start with: knownface enroll NAME")
        for line in _findings(reply):
            click.echo(output.prefix(outcome) + plain(line))


def _probes(paths: tuple[Path, ...]) -> list[FaceSamples]:
    from knownface_tools.evaluation.strangers import probes_of, room_for_probes, strangers_in

    max_bytes = room_for_probes(remote=bool(output.devices()))
    return probes_of(strangers_in(paths), output.target().settings(), max_bytes, output.note)


def _findings(reply: Calibrated) -> Iterator[str]:
    yield f"strictness {reply.strictness}, cap {reply.cap:.3f}"
    if reply.cap != reply.cap_before:
        way, count = ("narrowed", reply.narrowed) if reply.cap < reply.cap_before else ("widened", reply.widened)
        yield f"the cap was {reply.cap_before:.3f}; this {way} {count} of {len(reply.people)} radii"
    elif reply.nearest_stranger is not None:
        yield "the cap is as it was; only --reset widens it"
    if not (found := reply.calibration):
        yield "not calibrated on strangers; to do that, add --strangers DIR"
        return
    count, wanted = found.strangers, f"{100 * found.rate:g}%"
    yield f"calibrated on {count} stranger{'s' * (count != 1)} in all, for a false-accept rate of {wanted}"
    if reply.nearest_stranger is not None:
        yield (
            f"the nearest came to {reply.nearest_stranger:.3f}; {reply.accepted_before} could be accepted "
            f"before, and {reply.within_cap} are inside the cap now"
        )
    if count < found.needed:
        yield (
            f"too few strangers for {wanted}: that takes {found.needed}, "
            f"and these only show a rate under {found.supported_rate:.1%}"
        )
