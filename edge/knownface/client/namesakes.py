"""One enrollment goes to several devices. Those that lack its name cannot know that it is another face's."""

from collections.abc import Sequence

from knownface.base.errors import RefusedError
from knownface.client import backup
from knownface.client.contact import Contact
from knownface.commands.enroll import Enroll
from knownface.gallery import likeness, names
from knownface.gallery.records import unpack
from knownface.recognition.profile import Profile


def mistaken(enrollments: Sequence[Enroll], links: Sequence[Contact], profile: Profile) -> dict[str, RefusedError]:
    """By the key of their name: those that an online device would refuse, while another would take them as new."""
    wanted = {names.key(one.name): one for one in enrollments if one.looks.signature == profile.signature}
    held = [{names.key(p.name): id for id, p in link.roster.people.items()} if link.roster else {} for link in links]
    refusals = {}
    for link, ids in zip(links, held, strict=True):
        partly = [ids[name] for name in wanted.keys() & ids.keys() if not all(name in other for other in held)]
        for person in backup.fetch(link.call, partly).people if partly and link.status == "online" else ():
            one = wanted.get(name := names.key(person.name))
            if one and not likeness.could_be(
                unpack(one.looks.templates, profile.size), person, profile, replacing=one.replace
            ):
                refusals[name] = RefusedError(
                    f"this does not look like the {person.name!r} who is enrolled on {link.device}; "
                    "use another name, or --force if it is them",
                    "unlike",
                )
    return refusals
