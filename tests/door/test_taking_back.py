"""What a user's own program can do with the requests that a lock screen makes."""

import pytest

from harness.scenes import Mistaken
from knownface.base.messages import Caller
from knownface.commands.proof import LoggedIn
from knownface.commands.request import Context
from knownface.proof.request import ProofRequest


@pytest.fixture
def desk(cli, doorway, turners):
    with doorway(prompts="", relay=False) as desk:
        desk.person = cli.json("people", "show", "Owner")["person"]
        yield desk


def challenge(desk, actor, confirms=lambda at_stake: True):
    """One try at a lock screen. Gives whether it got as far as a side that counts."""
    prover, at_stake = desk.daemon.access.prover, False
    desk.comes(actor, 1.1)
    prover.ask(request := ProofRequest(desk.person, "challenge", desk.stage.t + 15, "n", None, True, "confirms"))
    while request in prover.requests and not request.refusal:
        desk.comes(actor, 0.01)
        at_stake |= prover.at_stake
        if confirms(prover.at_stake):
            prover.confirm("n", desk.cue, desk.stage.t)
    prover.cancel(request)
    return at_stake


def log_in(desk, role="workstation"):
    desk.meanwhile(LoggedIn(desk.person).run, Context(None, Caller(role, "someone"), running=desk.daemon.handle))


def test_claiming_a_password_after_each_try_gains_three_tries_and_no_more(desk, turners):
    tries = []
    for _ in range(8):
        tries.append(challenge(desk, Mistaken(turners.owner, right=1)))
        log_in(desk)
    assert (tries, desk.prompts()[-1]) == ([True] * 6 + [False] * 2, "wait")
    log_in(desk, "admin")
    assert desk.daemon.audit.failures == {}


def test_nor_does_reading_the_side_and_never_confirming_it(desk, turners):
    tries = [challenge(desk, turners.owner, lambda at_stake: not at_stake) for _ in range(3)]
    assert desk.counted() == 0  # as for a lock screen that really failed to show it
    tries += [challenge(desk, turners.owner, lambda at_stake: not at_stake) for _ in range(4)]
    assert (tries, desk.prompts()[-1]) == ([True] * 6 + [False], "wait")


def test_ten_ignored_prompts_with_a_password_after_each_leave_every_try(desk, turners):
    for _ in range(10):
        challenge(desk, turners.photo)
        log_in(desk)
    assert desk.daemon.audit.failures == {f"{desk.person}/excused": 1}
    challenge(desk, turners.owner)
    assert (desk.daemon.events[-1]["type"], desk.daemon.audit.failures) == ("verified", {})
