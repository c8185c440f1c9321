"""Requests about who may open the door."""

from knownface.commands.request import Changed, ChangeTo, Context
from knownface.door.rules import Rule
from knownface.gallery.records import Gallery


class SetDoor(ChangeTo, frozen=True):
    rule: Rule | None

    def check(self) -> None:
        if self.rule:
            self.rule.check()

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        person = gallery.find(self.who)
        person.door = self.rule
        return Changed.of(person)
