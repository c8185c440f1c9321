"""A report in words and tables, for the terminal and the page alike."""

from knownface_tools.evaluation.report import Report, Table
from knownface_tools.evaluation.trial import Outcome

_STRANGERS = {
    "never_enrolled": "never enrolled, against everyone",
    "left_out": "each person in turn, against the others",
    "one_person_galleries": "each visit, against each other person alone",
}
_FAULTS_SHOWN = 20


def heading(report: Report) -> str:
    return (
        f"{report.folder}: {len(report.people)} enrolled, {report.profile} profile, "
        f"strictness {report.strictness}, cap {report.cap:.3f}"
    )


def verdict(outcome: Outcome) -> str:
    if outcome.wrong:
        return "wrongly named " + ", ".join(name for name in outcome.names if name != outcome.person)
    if not outcome.owner:
        return "a stranger, not named"
    return "named" if outcome.named else "missed"


def summary(report: Report) -> list[Table]:
    visits = [
        {"visits": kind, "named": score.named, "wrong": score.wrong, "missed": score.missed}
        for kind, score in report.visits.items()
    ]
    strangers = [{"strangers": _STRANGERS[sort], "named": named} for sort, named in report.strangers_named.items()]
    refused = [{"folder": folder, "why": why} for folder, why in report.not_enrolled.items()]
    tables = [
        Table("Visits of enrolled people", "In brackets: 95% confidence, if visits are independent.", visits),
        Table("Strangers' visits", "", strangers),
        Table("Other figures", "", [{"figure": figure, "value": value} for figure, value in _others(report).items()]),
        Table("Could not be enrolled", "Their visits still count, and cannot be named rightly.", refused),
        _faults(report),
    ]
    return [table for table in tables if table.rows]


def _others(report: Report) -> dict[str, object]:
    figures: dict[str, object] = {"radii decided by the cap": report.decided_by_cap}
    if report.seconds_to_name:
        text = "median {median:.2f} s ({low:.2f} to {high:.2f}), longest {longest:.2f} s"
        figures["time to name"] = text.format_map(report.seconds_to_name)
    if report.empty_events:
        figures["events with nobody there"] = f"{sum(report.empty_events.values())} in {len(report.empty_events)} files"
    return figures


def _faults(report: Report) -> Table:
    faults = sorted((o for o in report.outcomes if o.wrong or (o.owner and not o.named)), key=lambda o: not o.wrong)
    rows = [
        {"file": fault.file, "against": fault.against, "outcome": verdict(fault), "distance": fault.distance}
        for fault in faults[:_FAULTS_SHOWN]
    ]
    more = f"The first {_FAULTS_SHOWN} of {len(faults)}; the JSON has all. " * (len(faults) > _FAULTS_SHOWN)
    return Table("Faults", f"{more}A visit with no distance had too few usable views.", rows)
