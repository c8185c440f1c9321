"""What a gallery says about its people."""

from typing import Any

import msgspec

from knownface.base.times import when
from knownface.door.rules import Rule
from knownface.gallery.records import Gallery, Person, unpack
from knownface.gallery.store import trained
from knownface.recognition.profile import Profile

FEW_SAMPLES = 5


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
    door: str | None  # the rule, in words
    rule: Rule | None
    warnings: list[str]


class SampleDetails(msgspec.Struct, omit_defaults=True):
    id: str
    added_at: str
    origin: str
    template: list[float] | None = None


class PersonDetails(PersonSummary, omit_defaults=True):
    profile: str
    refuted_faces: int
    sample_list: list[SampleDetails]
    log: list[Any] | None = None  # in an export


def people(gallery: Gallery, profile: Profile) -> list[PersonSummary]:
    rows = []
    for person, threshold in zip(gallery.people, trained(gallery, profile).thresholds, strict=True):
        neighbour = None if threshold.neighbour is None else gallery.people[threshold.neighbour].name
        warnings = []
        if len(person.samples) < FEW_SAMPLES:
            warnings.append("weak: few samples; add a clip, or more photos")
        elif threshold.xi < profile.limits.drift / 5:
            warnings.append("weak: the samples are all alike; add a look with the head turning")
        if threshold.gap is not None and threshold.gap < profile.limits.cap:
            warnings.append(f"looks like {neighbour}; enroll both in good light")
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
                door=person.door.describe() if person.door else None,
                rule=person.door,
                warnings=warnings,
            )
        )
    return sorted(rows, key=lambda row: row.name.casefold())


def details(gallery: Gallery, profile: Profile, person: Person, with_templates: bool) -> PersonDetails:
    row = next(row for row in people(gallery, profile) if row.person == person.id)
    samples = [SampleDetails(sample.id, when(sample.added_at), sample.origin) for sample in person.samples]
    if with_templates:
        for sample, template in zip(samples, unpack(person.templates, profile.size).tolist(), strict=True):
            sample.template = [round(value, 5) for value in template]
        row.nearest, row.warnings = None, []  # those are about other people
    refuted = len(person.refuted) // (2 * profile.size)
    return PersonDetails(
        **msgspec.structs.asdict(row), profile=profile.signature, refuted_faces=refuted, sample_list=samples
    )
