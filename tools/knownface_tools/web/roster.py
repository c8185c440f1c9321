"""Who is where: what each device says, or last said, kept apart from the changes that it has not yet taken."""

from collections.abc import Mapping
from datetime import datetime

import msgspec

from knownface.base.errors import UnreachableError
from knownface.client.fleet import Fleet
from knownface.client.forecast import Forecast
from knownface.client.state import Peer
from knownface.client.targets import Target
from knownface.commands.access import SetGroupRule
from knownface.commands.survey import Survey
from knownface.gallery import names
from knownface.gallery.records import Gallery, Group, Listed, Person
from knownface_tools.web import wire, wording
from knownface_tools.web.wire import Json


def roster_of(target: Target) -> Json:
    """`seen` is from before the people were read, so a form that carries it cannot undo what its user never saw."""
    seen, outcomes = target.seen(), target.ask(Survey())
    answers = wire.plain(outcomes)
    if isinstance(target, Fleet):
        rows = {row["device"]: row for row in in_words(target.overview())}
        for outcome, answer in zip(outcomes, answers, strict=True):
            answer |= {key: rows[answer["device"]][key] for key in ("status", "waiting", "refusals")}
            peer = target.state.devices[answer["device"]]
            if isinstance(outcome.error, UnreachableError) and peer.roster:
                answer["reply"] = _as_survey(peer.roster.people, peer.roster.groups)
            if peer.waiting:
                answer["coming"] = _once_taken(peer)
    return {"seen": seen, "outcomes": answers}


def in_words(overview: list[Json]) -> list[Json]:
    for row in overview:
        row["trouble"] = row["trouble"] and wording.for_the_page(row["trouble"])
        for refusal in row["refusals"]:
            refusal["reason"] = wording.for_the_page(refusal["reason"])
    return overview


def _once_taken(peer: Peer) -> Json:
    """How the device will stand after the changes that wait for it."""
    forecast = Forecast(peer)
    spellings = [change.group for _, change in peer.waiting if isinstance(change, SetGroupRule)]
    spellings += [group.name for group in peer.roster.groups.values()] if peer.roster else []
    called = {names.key(name): name for name in spellings}
    return _as_survey(forecast.people, {key: Group(called.get(key, key), r) for key, r in forecast.groups.items()})


def _as_survey(listed: Mapping[str, Listed], limits: dict[str, Group]) -> Json:
    """As much of a survey as a roster holds. The device's own clock is out of reach, so only dates are judged."""
    people = [Person(id, one.name, 0, "", door=one.rule, group=one.group) for id, one in listed.items()]
    rules, now = Gallery(people=people, groups=limits).rules(), datetime.now()
    words = {id: rule.describe() for id, rule in rules.items()}
    rows = [
        {"person": id, "name": p.name, "samples": p.samples, "rule": p.rule, "group": p.group, "door": words.get(id)}
        for id, p in listed.items()
    ]
    groups = [{"group": g.name, "rule": g.rule, "door": g.rule.describe()} for g in limits.values()]
    kept_out = {id: why for id, rule in rules.items() if (why := rule.refusal(now)) in ("expired", "not_started")}
    return dict(msgspec.to_builtins({"people": rows, "groups": groups, "door": {"kept_out": kept_out}}))
