from fleet import converge


def test_a_fleet_converges_with_a_fifth_of_it_off_and_a_broker_that_forgets(tmp_path):
    """benchmarks/fleet.py checks every gallery, and runs ten times as many."""
    assert converge(tmp_path, 20)["online_bytes"] < 20 * 12_000
