from harness.fleet import converge
from knownface.base.settings import PaperSettings
from knownface.client import outbox
from knownface.client.state import Companion, Peer
from knownface.commands.people import Remove
from knownface.gallery.records import Listed
from knownface.mqtt.messages import Roster


def test_a_removal_also_goes_to_a_device_that_has_yet_to_hear_of_the_person():
    rosters = {"hall": {"0" * 16: Listed("Zoë", 4)}, "door": {}}
    peers = {d: Peer(b"", "admin", None, Roster("standard", PaperSettings(), p)) for d, p in rosters.items()}
    outbox.post(Companion(bytes(32), devices=peers), [(Remove("zoë"), list(peers))])
    assert [[change.who for _, change in peer.waiting] for peer in peers.values()] == [["0" * 16]] * 2


def test_a_fleet_converges_with_a_fifth_of_it_off_and_a_broker_that_forgets(tmp_path):
    """benchmarks/fleet.py checks every gallery, and runs ten times as many."""
    assert converge(tmp_path, 20)["online_bytes"] < 20 * 12_000
