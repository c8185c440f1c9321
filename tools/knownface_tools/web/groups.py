"""Saves a group's form on devices that may or may not have the group."""

import msgspec

from knownface.base.errors import RefusedError
from knownface.base.messages import Text
from knownface.client.fleet import Fleet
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
    """A device that lacks the group gets the whole form, as the edited parts alone would leave the rest open."""
    having = {device for device, limits in target.limits().items() if names.key(form.group) in limits.groups}
    if form.new and having:
        raise RefusedError("there is a group of that name already; change it in the list, or choose another name")
    edited, whole = (SetGroupRule(form.group, change, seen=form.seen) for change in (form.edited, form.whole))
    if isinstance(target, Fleet) and having and (lacking := [d for d in target.administered() if d not in having]):
        changed, made = target.change_each([(edited, sorted(filter(None, having))), (whole, lacking)])
        return changed + made
    return target.change([edited if having else whole])[0]
