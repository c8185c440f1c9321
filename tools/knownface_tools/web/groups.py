"""Saves a group's form."""

import msgspec

from knownface.base.errors import RefusedError
from knownface.base.messages import Text
from knownface.client.targets import Outcome, Target
from knownface.commands.access import SetGroupRule
from knownface.commands.request import Changed
from knownface.door.rules import RuleChange
from knownface.gallery import names
from knownface.gallery.withdrawals import Seen


class GroupForm(msgspec.Struct):
    group: Text
    new: bool
    edited: RuleChange
    whole: RuleChange
    seen: Seen


def save(target: Target, form: GroupForm) -> list[Outcome[Changed]]:
    """If the group has gone, the whole form makes it, as the edited parts alone would leave the rest open."""
    exists = any(names.key(form.group) in limits.groups for limits in target.limits().values())
    if form.new and exists:
        raise RefusedError("there is a group of that name already; change it in the list, or choose another name")
    return target.change([SetGroupRule(form.group, form.edited if exists else form.whole, seen=form.seen)])[0]
