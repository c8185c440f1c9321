"""Labelled footage: enroll/PERSON/ to learn from, and one visit in each file under probe/PERSON/."""

from dataclasses import dataclass
from pathlib import Path

from knownface.base.errors import FootageError, RefusedError
from knownface.capture.footage import files_in, visible
from knownface.gallery import names

SAME_DAY, OTHER_DAY, UNDATED = KINDS = ("same-day", "other-day", "undated")


@dataclass(frozen=True)
class Visit:
    person: str
    path: Path

    @property
    def kind(self) -> str:
        return next((kind for kind in KINDS if self.path.name.lower().startswith(kind)), UNDATED)


@dataclass(frozen=True)
class Dataset:
    folder: Path
    enrollments: list[tuple[str, Path]]
    visits: list[Visit]
    empty: list[Path]  # footage with nobody in it

    @property
    def people(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.enrollments))

    def part(self, people: list[str]) -> "Dataset":
        """These people alone, without their other-day visits."""
        enrollments = [(name, path) for name, path in self.enrollments if name in people]
        visits = [visit for visit in self.visits if visit.person in people and visit.kind != OTHER_DAY]
        return Dataset(self.folder, enrollments, visits, [])


def read_sets(folder: Path) -> list[Dataset]:
    """The folder itself if it is a set, else the sets in it."""
    roots = [root for root in [folder, *visible(folder)] if (root / "enroll").is_dir()]
    if not roots:
        raise FootageError(f"{folder} has no enroll folder; lay it out as enroll/PERSON/FILE and probe/PERSON/FILE")
    spellings: dict[str, str] = {}
    return [_read_set(root, spellings) for root in ([folder] if folder in roots else roots)]


def pool(folder: Path, sets: list[Dataset]) -> Dataset:
    """One gallery for them all. A name is one person, in whichever set it appears."""
    enrollments = [enrollment for one in sets for enrollment in one.enrollments]
    empty = files_in(folder / "empty") if (folder / "empty").is_dir() else []
    return Dataset(folder, enrollments, [visit for one in sets for visit in one.visits], empty)


def _read_set(root: Path, spellings: dict[str, str]) -> Dataset:
    enrollments, probes = (_people_in(root / part, spellings) for part in ("enroll", "probe"))
    return Dataset(root, enrollments, [Visit(name, file) for name, own in probes for file in files_in(own)], [])


def _people_in(folder: Path, spellings: dict[str, str]) -> list[tuple[str, Path]]:
    if not (folder.is_dir() and files_in(folder)):
        raise FootageError(f"{folder} is missing or empty; put clips or photos in it, in a subfolder for each person")
    people = []
    for entry in visible(folder):
        if not entry.is_dir():
            raise FootageError(f"{entry} belongs to nobody; move it into a subfolder named after the person")
        try:
            name = names.clean(entry.name)
        except RefusedError as error:
            raise FootageError(f"{folder}: {error}") from None
        people.append((spellings.setdefault(names.key(name), name), entry))
    return people
