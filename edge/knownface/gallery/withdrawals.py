"""Taking access away wins: a change that admits more applies only if its author had seen every withdrawal before it.

Each author, which is a companion or the device itself, gives its changes rising versions. The ledger keeps the last
version with which each author took access from a subject, and a change carries the last version of each author that
its own had seen. No two clocks are compared.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

from knownface.base.errors import RefusedError
from knownface.gallery import names
from knownface.gallery.records import Ledger, Withdrawal, is_id

DEVICE = "device"  # the author of what is done at the device, or by a live command
HERE = ""  # in a `Seen`, the device that the change is applied on
MAX_SUBJECTS = 10_000
_EVERYONE = "*"  # stands for the subjects that were dropped to keep the ledger bounded

Seen = dict[str, dict[str, int]]  # by device, then author: the last version


class ConflictError(RefusedError):
    """A change would have undone a withdrawal that its author did not know of."""


def named(name: str) -> str:
    """The subject for whoever has this name, under any id. It outlasts a removal, so it is only 20 bits of a hash."""
    return f"name {zlib.crc32(names.key(name).encode(errors='replace')) & 0xFFFFF:05x}"


def removed(name: str) -> str:
    """The subject for enrolling this name, which only a removal takes away."""
    return f"removed {named(name)}"


def renamed(name: str) -> str:
    """The subject for a name that someone no longer goes by."""
    return f"renamed {named(name)}"


def departed(ledger: Ledger) -> set[str]:
    """As `named` gives them: the names that have been removed, denied or changed, which an import must not enroll."""
    gone = (subject.partition(" ")[2] for subject in ledger.withdrawals if subject.startswith(("removed ", "renamed ")))
    return {*gone, *(subject for subject in ledger.denied if not is_id(subject))}


@dataclass(frozen=True)
class Author:
    key: str = DEVICE
    version: int = 0  # of the change at hand
    first: int = 0  # the version of the first change that was made together with it
    seen: Mapping[str, int] | None = None  # None if that is not known, as with a change that waited in format 1

    def withdraw(self, ledger: Ledger, *subjects: str) -> None:
        ledger.reached[self.key] = max(self.version, ledger.reached.get(self.key, 0))
        for subject in subjects:  # moved to the end, so that the oldest come first
            by_author = ledger.withdrawals[subject] = ledger.withdrawals.pop(subject, {})
            by_author[self.key] = Withdrawal(
                self.version, self._to_know(self.key, by_author.get(self.key, Withdrawal()))
            )
        while len(ledger.withdrawals) > MAX_SUBJECTS:
            oldest = next(subject for subject in ledger.withdrawals if subject != _EVERYONE)
            ledger.denied.discard(oldest)
            everyone = ledger.withdrawals.setdefault(_EVERYONE, {})
            for author, dropped in ledger.withdrawals.pop(oldest).items():
                last = max(dropped.last, everyone.get(author, dropped).last)
                everyone[author] = Withdrawal(last, last)

    def deny(self, ledger: Ledger, name: str, *ids: str) -> None:
        subjects = [named(name), *filter(is_id, ids)]
        self.withdraw(ledger, *subjects)
        ledger.denied.update(subjects)

    def has_seen(self, ledger: Ledger, *subjects: str) -> bool:
        return all(
            self._to_know(author, withdrawal) <= (self.seen or {}).get(author, 0)
            for subject in (*subjects, _EVERYONE)
            for author, withdrawal in ledger.withdrawals.get(subject, {}).items()
        )

    def may_grant(self, ledger: Ledger, *subjects: str) -> None:
        if self.seen is None:
            raise ConflictError(
                "not applied, as it waited through an upgrade or a new pairing and may be older than a denial; "
                "make the change again if it still holds"
            )
        if not self.has_seen(ledger, *subjects):
            raise ConflictError(
                "not applied, as access was taken away by a change that this one had not seen; "
                "look at the log, and make the change again if it still holds"
            )

    def may_enroll(self, ledger: Ledger, name: str) -> None:
        if not self.has_seen(ledger, removed(name)):
            raise ConflictError(
                f"not applied, as {name!r} was removed by a change that this one had not seen; "
                "enroll them again if they are to come back"
            )

    def may_reuse(self, ledger: Ledger, name: str) -> None:
        """Whoever had this name may since have been removed under their new one."""
        if not self.has_seen(ledger, renamed(name)):
            raise ConflictError(
                f"not applied, as {name!r} was renamed by a change that this one had not seen; "
                "look at who is enrolled, and enroll them again if they are missing"
            )

    def _to_know(self, author: str, withdrawal: Withdrawal) -> int:
        """The version that must have been seen. Changes that are made together know of one another."""
        return withdrawal.earlier if author == self.key and withdrawal.last >= self.first else withdrawal.last
