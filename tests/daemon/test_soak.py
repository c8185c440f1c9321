from harness.soak import check, soak


def test_a_short_soak_gives_no_wrong_name_and_nothing_grows(footage, tmp_path):
    rows = soak(footage, tmp_path, hours=4, hour_s=300, sets="desk")
    assert rows[-1]["visits"] > 40
    check(rows)
