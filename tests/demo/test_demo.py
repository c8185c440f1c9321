from harness.commands import lines, named
from knownface_tools.demo.broker import free_port


def heard(output):
    return lines("\n".join(line for line in output.splitlines() if line.startswith("{")))


def test_the_demo_names_everyone_and_shows_a_stranger(cli):
    events = heard(cli("demo"))
    assert named(events) == ["Carphone", "ORL 9", "ORL 11"]
    assert len(named(events, "stranger")) == 1
    assert not cli.home.exists()


def test_without_the_hub_the_demo_says_so_and_uses_the_paper_profile(cli, tmp_path):
    cli.env = {"KNOWNFACE_MODELS": str(tmp_path / "none"), "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    output = cli("demo")
    assert "could not be fetched" in output
    assert "--profile paper" in output
    assert named(heard(output)) == ["Carphone", "ORL 9", "ORL 11"]
    assert len(named(heard(output), "stranger")) == 1
