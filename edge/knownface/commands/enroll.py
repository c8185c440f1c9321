"""Requests that add a person, or more samples of one."""

from contextlib import closing

from msgspec.structs import replace

from knownface.base.messages import PersonId, Text
from knownface.commands.batch import apply_one
from knownface.commands.request import Change, Changed, Context, Request
from knownface.gallery import changes, names, reports
from knownface.gallery.records import FaceSamples, Gallery
from knownface.gallery.withdrawals import HERE, named


class Enroll(Change, frozen=True):
    name: Text
    looks: FaceSamples
    replace: bool = False
    force: bool = False
    person: PersonId | None = None  # chosen by a companion, so that one person has one id on every device
    borrowed: bool = False  # that id is from another device, and this one may have used it up

    @property
    def verb(self) -> str:
        return "replace" if self.replace else "enroll"

    @property
    def about(self) -> str:
        return self.person or self.name

    def detail(self, reply: Changed) -> str:
        return f"{'a new person: ' * reply.new}{reply.added} samples added, {reply.dropped} dropped"

    def check(self) -> None:
        names.clean(self.name)

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        store, actor = context.store, context.caller.name
        wanted = None if self.borrowed and self.person in gallery.removed else self.person
        if not (earlier := gallery.get(wanted or self.name)):
            context.author.may_enroll(gallery.ledger, self.name)
            context.author.may_reuse(gallery.ledger, self.name)
        before = {sample.id for sample in earlier.samples} if earlier else set()
        corrections = len(earlier.corrections) if earlier else 0
        person = changes.enroll(
            gallery, store, self.name, self.looks, actor, replace=self.replace, force=self.force, id=wanted
        )
        if not earlier:
            gallery.ledger.denied.discard(named(person.name))
        after, notes = {sample.id for sample in person.samples}, reports.cautions(person, store.profile)
        if undone := corrections - len(person.corrections):
            notes.append(f"{person.name}: undid {undone} of {corrections} corrections, as being of this very face")
        if self.replace and person.corrections:
            notes.append(
                f"{person.name}: {len(person.corrections)} corrections still narrow what is taken for them; "
                "if they are missed, take back any that shows their own face"
            )
        return Changed.of(person, notes=notes, new=not earlier, added=len(after - before), dropped=len(before - after))


class EnrollAtCamera(Request[Changed], frozen=True):
    name: Text
    replace: bool = False
    force: bool = False
    person: PersonId | None = None  # to add a look to, so that a removal or a new name in the meantime is noticed
    patience_s = 60.0
    needs_daemon = True
    one_device = "a person stands at one camera"  # each device would give the name to whoever stands at its own

    def check(self) -> None:
        names.clean(self.name)

    def run(self, context: Context) -> Changed:
        from knownface.enrollment.collector import Collector
        from knownface.enrollment.guide import Guide

        daemon, store = context.daemon, context.store
        changes.check_room(gallery := store.read(), store, self.name)
        seen = {HERE: gallery.ledger.reached}
        guide = Guide(Collector(daemon.send(lambda loop: loop.models), store.profile))
        told, told_at = None, 0.0
        # On the frame loop, as the models are not made for two threads.
        with closing(
            daemon.watch(lambda loop: None if loop.picture is None else guide.step(loop.picture, loop.t))
        ) as steps:
            for _ in steps:
                if guide.progress() != told or daemon.snapshot.t - told_at > 1:
                    context.progress(told := guide.progress())
                    told_at = daemon.snapshot.t
                if guide.done:
                    break
        changed = apply_one(
            Enroll(self.name, guide.collector.finish(), self.replace, self.force, self.person, seen=seen), context
        )
        return replace(changed, notes=guide.collector.notes() + changed.notes)
