import pytest

from knownface.base import home


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[camera]\nzom = 2", "unknown key 'camera.zom'; the keys there are: source, rotation, zoom"),
        ("threshold = 9", "unknown key 'threshold'"),
        ('strictness = "lax"', "expected one of 'normal', 'strict', 'strictest'"),
        ("strictness = 0.2", "bad value for strictness"),
        ("[camera]\nrotation = 45", "0, 90, 180, 270"),
        ("[camera]\nzoom = nan", "camera.zoom"),
        ("[gallery]\ncapacity = 1001", "gallery.capacity"),
        ('device_id = "a/#"', "ASCII letters"),
        ("profile = standard", "line 1"),
        ("x = " + "[" * 5000, "not valid TOML"),
        ("#" * 100_000, "over 64 KiB"),
        ("[door]\nrelay_pin = 17", "no way to show its prompts"),
        ("[door]\nrelay_pin = 17\n[prompts]\nleft_pin = 17\nright_pin = 5", "used twice"),
        ('profile = "paper"\nproof = "turn"\n[door]\nrelay_pin = 17', "never opens a door"),
        ('profile = "paper"', "was enrolled as 'standard'"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_setting_names_itself(enrolled, text, cause):
    enrolled.configure(text)
    assert cause in enrolled.fails("people", "list")


def test_a_config_as_windows_saves_it(cli):
    cli("init")
    (cli.home / "config.toml").write_bytes(b'\xef\xbb\xbfdevice_id = "porch"\r\n')
    assert "porch" in cli("init")
    (cli.home / "config.toml").write_bytes('device_id = "porch"'.encode("utf-16"))
    assert "as UTF-8" in cli.fails("init")


def test_init_never_changes_a_home(enrolled):
    enrolled("init", "--profile", "standard", "--device-id", "test")
    assert "there already" in enrolled.fails("init", "--profile", "paper")


def test_a_system_installation_comes_before_the_users_folders(tmp_path, monkeypatch):
    monkeypatch.delenv("KNOWNFACE_HOME")
    monkeypatch.delenv("KNOWNFACE_MODELS")
    monkeypatch.setattr(home, "SYSTEM_HOME", tmp_path / "system")
    assert home.home_folder() == home.user_folder()
    (tmp_path / "system").mkdir()
    assert (home.home_folder(), home.models_folder()) == (tmp_path / "system", home.SYSTEM_MODELS)
