"""What each profile promises, for `evaluate --check`."""

from dataclasses import dataclass

from knownface_tools.evaluation.dataset import OTHER_DAY, SAME_DAY, UNDATED
from knownface_tools.evaluation.report import Report


@dataclass(frozen=True)
class Targets:
    named: dict[str, float]  # at least this share of each kind of visit
    strangers: float  # at most this share of their visits


TARGETS = {
    "standard": Targets({SAME_DAY: 0.99, OTHER_DAY: 0.98, UNDATED: 0.99}, 0.0),
    "paper": Targets({SAME_DAY: 0.85}, 0.01),
}


def shortfalls(report: Report) -> list[str]:
    targets, found = TARGETS[report.profile], []
    for kind, score in report.visits.items():
        if score.wrong.count:
            found.append(f"{score.wrong.count} of {score.wrong.of} {kind} visits got a wrong name")
        if score.named.share < (wanted := targets.named.get(kind, 0)):
            found.append(f"{score.named.count} of {score.named.of} {kind} visits were named, under {wanted:.0%}")
    for sort, named in report.strangers_named.items():
        if named.share > targets.strangers:
            found.append(f"{named.count} of {named.of} strangers' visits were named ({sort.replace('_', ' ')})")
    return found + [f"{file} shows nobody, but gave events" for file, count in report.empty_events.items() if count]
