"""What an administrator has taken from someone, remembered so that importing an old sheet cannot give it back.

A curb is the rule that they had before. Only a renewal past its last day gets by, and it ends once all is given back.
"""

from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from knownface.door.rules import Rule


class Access(NamedTuple):
    own: Rule | None
    limit: Rule  # their group's

    @property
    def reach(self) -> Rule | None:
        """The last day is their own, as that is the one that a sheet sets."""
        return self.own and replace(self.own.limited_by(self.limit), until=self.own.until)

    def own_under(self, limit: Rule) -> Rule | None:
        """Their own rule after a move to a group with this limit, by which they must gain nothing."""
        return self.own if limit.within(self.limit) else self.own and self.own.limited_by(self.limit)


def curb_after(curb: Rule | None, before: Access, after: Access, denies: bool) -> Rule | None:
    """For a change that is not a sheet's."""
    had = before.reach
    if not denies and (had is None or had.within(after.reach)):
        return None if curb and curb.within(after.reach) else curb
    if not (curb and had):
        return curb or had or Rule()
    return replace(curb, until=curb.until and had.until and max(curb.until, had.until))


def undoes(curb: Rule | None, before: Access, after: Access) -> bool:
    """Whether a sheet's row would give back something that was taken."""
    if curb is None:
        return False
    if not after.limit.within(before.limit):
        return True
    if not (before.own and after.own):
        return after.own is not None
    renews = after.own.until is not None and after.own.until > (curb.until or date.max)
    return not (replace(after.own, until=before.own.until) if renews else after.own).within(before.own)
