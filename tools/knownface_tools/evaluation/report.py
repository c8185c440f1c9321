"""What an evaluation found. This is its JSON; it holds no image and no template."""

import statistics
from typing import Any

import msgspec
import numpy as np

from knownface.base.version import VERSION
from knownface.gallery import reports
from knownface.gallery.records import unpack
from knownface.gallery.store import cap_of
from knownface.recognition.tree import Edge, spanning_tree
from knownface_tools.evaluation.dataset import KINDS
from knownface_tools.evaluation.rates import Rate, rate, tally
from knownface_tools.evaluation.trial import Outcome, Trial, printable

_TRACES, _TAGS_A_TRACE = 9, 5
_THRESHOLD_KEYS = ("name", "samples", "xi", "radius", "decided_by", "nearest", "gap", "warnings")


class Table(msgspec.Struct, frozen=True):
    title: str
    note: str
    rows: list[dict[str, Any]]


class Score(msgspec.Struct, frozen=True):
    named: Rate
    wrong: Rate
    missed: Rate

    @classmethod
    def of(cls, visits: list[Outcome]) -> "Score":
        return cls(tally(v.named for v in visits), tally(v.wrong for v in visits), tally(not v.names for v in visits))


class Trace(msgspec.Struct, frozen=True):
    """The tags with the largest potentials in one visit."""

    visit: Outcome
    t: list[float]
    potentials: dict[str, list[float]]


class Report(msgspec.Struct):
    version: str
    folder: str
    profile: str
    strictness: str
    cap: float
    visits: dict[str, Score]  # of enrolled people, by kind
    strangers_named: dict[str, Rate]
    seconds_to_name: dict[str, float]
    decided_by_cap: Rate
    empty_events: dict[str, int]  # by file
    not_enrolled: dict[str, str]
    people: list[dict[str, Any]]
    trees: dict[str, list[Edge]]
    outcomes: list[Outcome]  # against one other person, only those that gave a name
    traces: list[Trace]
    papers: list[Table] = []


def measure(trial: Trial) -> Report:
    outcomes, left_out = trial.against(trial.everyone), list(trial.leaving_one_out())
    pairs, played = trial.one_at_a_time()
    let_in = [outcome for outcome in played if outcome.wrong]
    by_kind = {kind: [o for o in outcomes if o.owner and o.kind == kind] for kind in KINDS}
    people = [
        {key: getattr(row, key) for key in _THRESHOLD_KEYS} for row in reports.people(trial.gallery, trial.profile)
    ]
    return Report(
        version=VERSION,
        folder=printable(trial.dataset.folder),
        profile=trial.settings.profile,
        strictness=trial.settings.strictness,
        cap=round(cap_of(trial.gallery, trial.profile), 3),
        visits={kind: Score.of(visits) for kind, visits in by_kind.items() if visits},
        strangers_named={
            "never_enrolled": tally(outcome.wrong for outcome in outcomes if not outcome.owner),
            "left_out": tally(outcome.wrong for outcome in left_out),
            "one_person_galleries": rate(len(let_in), pairs),
        },
        seconds_to_name=_times(sorted(o.seconds for o in outcomes if o.seconds is not None)),
        decided_by_cap=tally(row["decided_by"] in ("cap", "crowding") for row in people),
        empty_events={trial.label(path): len(trial.play(trial.everyone, path).events) for path in trial.dataset.empty},
        not_enrolled=trial.refused,
        people=people,
        trees={
            person.name: spanning_tree(trial.everyone.space.points(unpack(person.templates, trial.profile.size)))
            for person in trial.gallery.people
        },
        outcomes=outcomes + left_out + let_in,
        traces=_traces(trial, outcomes),
    )


def _times(seconds: list[float]) -> dict[str, float]:
    """The median's interval is between the ranks that the share of values under it could take."""
    if not seconds:
        return {}
    ranks = rate(len(seconds) // 2, len(seconds))
    low, high = (seconds[min(int(share * len(seconds)), len(seconds) - 1)] for share in (ranks.low, ranks.high))
    return {"median": round(statistics.median(seconds), 3), "low": low, "high": high, "longest": seconds[-1]}


def _traces(trial: Trial, outcomes: list[Outcome]) -> list[Trace]:
    """A few visits of every sort, faults first."""
    sorts: dict[object, int] = {}
    ranked = []
    for visit, outcome in zip(trial.dataset.visits, outcomes, strict=True):
        if outcome.distance is not None:
            sort = outcome.kind, outcome.owner, outcome.named, outcome.wrong
            sorts[sort] = sorts.get(sort, 0) + 1
            ranked.append(((sorts[sort], not outcome.wrong, outcome.named), visit, outcome))
    traces = []
    for _, visit, outcome in sorted(ranked, key=lambda entry: entry[0])[:_TRACES]:
        looks = trial.play(trial.everyone, visit.path, every_frame=True).encodings
        table = np.array([look.potentials for look in looks], float).round(3).T
        tags = np.argsort(-table.max(axis=1))[:_TAGS_A_TRACE]
        lines = {trial.everyone.people[tag].name: table[tag].tolist() for tag in tags}
        traces.append(Trace(outcome, [round(look.t, 3) for look in looks], lines))
    return traces
