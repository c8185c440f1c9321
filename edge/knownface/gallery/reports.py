"""What a gallery says about its people."""

from typing import Any, Literal

import msgspec

from knownface.base.times import when
from knownface.door.rules import Rule
from knownface.gallery.records import Gallery, Person, unpack
from knownface.gallery.store import trained
from knownface.recognition.profile import Profile
from knownface.recognition.region import anchors_of, strays
from knownface.vision.grain import POOR_CLARITY

FEW_SAMPLES = 5
_COMMON = 0.30  # the crowding of nine in ten children under eight, and of one adult in a hundred
TOO_COMMON = "too common a face to tell apart well, as small children's are; expect misses, and add more looks"
UNCLEAR = (
    "weak: the samples are unclear, which makes proof harder; enroll again with --replace, from a sharp, bright view"
)
_STRAYS = "some samples do not belong with the rest; remove them if they are someone else's"

Concern = Literal["weak", "common", "alike", "strays"]


class PersonSummary(msgspec.Struct):
    name: str
    person: str
    samples: int
    enrolled_at: str
    enrolled_by: str
    xi: float
    radius: float
    decided_by: str
    nearest: str | None
    gap: float | None
    crowding: float | None
    learned: int
    door: str | None  # the rule, in words: their own, as their group's limits it
    rule: Rule | None  # their own
    group: str | None
    login_held: bool
    warnings: list[str]
    concerns: list[Concern]  # the kind of each warning


class SampleDetails(msgspec.Struct, omit_defaults=True):
    id: str
    added_at: str
    origin: str
    learned: bool
    stray: bool  # it does not belong with the rest
    template: list[float] | None = None
    clarity: float | None = None  # in an export, where it is stored


class CorrectionDetails(msgspec.Struct, omit_defaults=True):
    id: str
    added_at: str
    origin: str
    views: int
    forced: bool


class PersonDetails(PersonSummary, omit_defaults=True):
    profile: str
    refuted_faces: int
    sample_list: list[SampleDetails]  # those that were enrolled, then the learned looks
    corrections: list[CorrectionDetails]
    log: list[Any] | None = None  # in an export


def people(gallery: Gallery, profile: Profile) -> list[PersonSummary]:
    rows = []
    for person, threshold in zip(gallery.people, trained(gallery, profile).thresholds, strict=True):
        neighbour = None if threshold.neighbour is None else gallery.people[threshold.neighbour].name
        warnings: dict[Concern, str] = {}
        if _is_unclear(person):
            warnings["weak"] = UNCLEAR
        elif len(person.samples) < FEW_SAMPLES:
            warnings["weak"] = "weak: few samples; add a clip, or more photos"
        elif threshold.xi < profile.limits.drift / 5:
            warnings["weak"] = "weak: the samples are all alike; add a look with the head turning"
        if _is_common(threshold.crowding):
            warnings["common"] = TOO_COMMON
        alike = min(profile.limits.alike, threshold.radius + 2 * profile.limits.margin)
        if threshold.gap is not None and threshold.gap < alike:
            warnings["alike"] = f"looks like {neighbour}; enroll both in good light"
        rows.append(
            PersonSummary(
                name=person.name,
                person=person.id,
                samples=len(person.samples),
                enrolled_at=when(person.enrolled_at),
                enrolled_by=person.enrolled_by,
                xi=round(threshold.xi, 3),
                radius=round(threshold.radius, 3),
                decided_by=threshold.decided_by,
                nearest=neighbour,
                gap=None if threshold.gap is None else round(threshold.gap, 3),
                crowding=None if threshold.crowding is None else round(threshold.crowding, 3),
                learned=len(person.learned),
                door=rule.describe() if (rule := gallery.rule_of(person)) else None,
                rule=person.door,
                group=person.group,
                login_held=person.login_held,
                warnings=list(warnings.values()),
                concerns=list(warnings),
            )
        )
    return sorted(rows, key=lambda row: row.name.casefold())


def details(gallery: Gallery, profile: Profile, person: Person, with_templates: bool) -> PersonDetails:
    row = next(row for row in people(gallery, profile) if row.person == person.id)
    odd = strays(profile, profile.features(unpack(person.templates, profile.size)))
    samples = [SampleDetails(s.id, when(s.added_at), s.origin, False, n in odd) for n, s in enumerate(person.samples)]
    samples += [SampleDetails(look.id, when(look.added_at), look.origin, True, False) for look in person.learned]
    if odd:
        row.warnings.append(_STRAYS)
        row.concerns.append("strays")
    if with_templates:
        templates = unpack(person.templates + b"".join(look.templates for look in person.learned), profile.size)
        for sample, template in zip(samples, templates.tolist(), strict=True):
            sample.template = [round(value, 5) for value in template]
        for sample, stored in zip(samples, person.samples, strict=False):  # the learned looks have none
            sample.clarity = stored.clarity
        row.nearest, row.warnings, row.concerns = None, [], []  # those are about other people
    corrections = [
        CorrectionDetails(c.id, when(c.added_at), c.origin, len(unpack(c.templates, profile.size)), c.forced)
        for c in person.corrections
    ]
    return PersonDetails(
        **msgspec.structs.asdict(row),
        profile=profile.signature,
        refuted_faces=sum(correction.views for correction in corrections),
        sample_list=samples,
        corrections=corrections,
    )


def cautions(person: Person, profile: Profile) -> list[str]:
    """What to tell whoever has just enrolled them. It needs no training, so a batch of enrollments stays quick."""
    points = profile.features(unpack(person.templates, profile.size))
    crowding = float(profile.crowd.crowding(anchors_of(profile, points)[0])) if profile.crowd else None
    found = (
        [UNCLEAR] * _is_unclear(person)
        + [TOO_COMMON] * _is_common(crowding)
        + [_STRAYS] * bool(strays(profile, points))
    )
    return [f"{person.name}: {caution}" for caution in found]


def _is_unclear(person: Person) -> bool:
    known = [sample.clarity for sample in person.samples if sample.clarity is not None]
    return sum(known) < POOR_CLARITY * len(known)


def _is_common(crowding: float | None) -> bool:
    return crowding is not None and crowding > _COMMON
