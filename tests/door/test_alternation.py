import random

from harness.actors import Alternator, Follower, stills_of
from harness.alternation import KNOWN_RHYTHM
from knownface.capture.footage import read_photo


def test_cutting_between_a_photo_and_a_look_alike_who_turns_opens_no_door(cli, doorway, footage, models):
    photo, stills = footage.parent / "stills/population/adults/4790.jpg", stills_of(footage / "turns/pose11", models)
    cli("enroll", "Owner", photo)
    cli("door", "allow", "Owner")
    with doorway() as door:
        for chance in map(random.Random, range(12)):
            rhythm = [door.stage.t + 0.05 + KNOWN_RHYTHM[0], *KNOWN_RHYTHM[1:]]
            assert door.comes(Alternator(read_photo(photo), Follower(stills, chance), rhythm, chance), 2.2) == 0
            assert door.daemon.state["present"] == []
            door.leaves()
            door.daemon.access.prover.forgive(cli.json("people", "list")[0]["person"])
    assert [event["type"] for event in door.daemon.events].count("arrived") >= 12
