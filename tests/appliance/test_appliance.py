"""The units, the installer, and the files that it installs. checks/installer.sh runs it for real, in a chroot."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import msgspec
import pytest

from harness.commands import BIN, need
from harness.originals import originals
from knownface.base.settings import Settings, validate
from knownface.commands.accounts import LOGIN_FILE
from knownface_tools.login import pam_stack
from knownface_tools.login.pam_rules import PamFolders

ROOT = Path(__file__).parents[2]
FILES = ROOT / "firmware_config"


def run(*command, **options):
    options.setdefault("input", "")
    return subprocess.run(command, capture_output=True, text=True, **options)


def in_checkout(unit):
    return unit.replace("/opt/knownface/venv/bin", str(BIN)).replace("/opt/knownface/firmware_config", str(FILES))


@pytest.mark.parametrize("folder", ["", "user"])
def test_the_units_verify(tmp_path, folder):
    units = shutil.copytree(ROOT / "systemd" / folder, tmp_path / "units")
    files = sorted([*units.glob("*.service"), *units.glob("*.timer")])
    for file in files:
        file.write_text(in_checkout(file.read_text()))
    scope = "--user" if folder else "--system"
    environment = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
    result = run(need("systemd-analyze", "systemd"), "verify", scope, *files, env=environment)
    assert result.returncode == 0 and "knownface" not in result.stderr, result.stderr


@pytest.mark.parametrize("unit", ["knownfaced", "knownface-kiosk", "knownface-calibrate"])
def test_a_service_scores_two_or_lower(unit):
    path = ROOT / "systemd" / f"{unit}.service"
    result = run(need("systemd-analyze", "systemd"), "security", "--offline=true", "--threshold=20", path)
    assert result.returncode == 0, result.stdout


def test_each_unit_starts_a_command_that_exists(cli):
    for unit in (ROOT / "systemd").rglob("*.service"):
        command = re.search(r"^ExecStart=(.*)", in_checkout(unit.read_text()), re.M)[1].split()
        assert run(*command, "--help").returncode == 0, unit


def test_the_scripts_pass_shellcheck():
    result = run(need("shellcheck"), "-x", *FILES.rglob("*.sh"), *ROOT.glob("checks/**/*.sh"), cwd=ROOT)
    assert result.returncode == 0, result.stdout


def test_the_example_config_has_every_setting_at_its_default():
    text = (FILES / "config.toml").read_text()
    assert validate(tomllib.loads(text), Settings, "the example") == Settings(device_id="front-door")
    everything = tomllib.loads(re.sub(r"^#(?=\w)", "", text, flags=re.M))
    assert msgspec.json.decode(msgspec.json.encode(validate(everything, Settings, "the example"))) == everything


def test_the_pam_example_has_the_lines_that_enable_inserts(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", "/opt/knownface/venv/bin/python")
    folder = tmp_path / "etc/pam.d"
    folder.mkdir(parents=True)
    (folder / "SERVICE").write_text((FILES / "pam/example").read_text())
    for kind in ("auth", "account"):
        (folder / f"common-{kind}").write_text(f"{kind} required pam_unix.so\n")
    assert pam_stack.is_current(PamFolders(tmp_path / "etc"), "SERVICE", LOGIN_FILE)


@pytest.fixture
def dry_run(tmp_path):
    """Programs that write are on the path only in name, so a step that ran would fail."""
    for program in ("cat", "dirname", "getconf", "grep", "realpath", "uname"):
        (tmp_path / program).symlink_to(need(program))
    for program in ("apt-get", "dpkg-query", "groupadd", "systemctl", "useradd", "usermod"):
        (tmp_path / program).symlink_to(need("false"))
    return lambda *options: run(FILES / "install.sh", "--dry-run", *options, env={"PATH": str(tmp_path)})


@pytest.mark.parametrize(
    ("options", "step"),
    [
        ("--no-broker", "Install knownface in /opt/knownface/venv"),
        ("--broker mqtts://door@hub.local", "Join the broker mqtts://door@hub.local"),
        ("--uninstall", "keys and settings stay"),
        ("--uninstall --purge", "Erase the gallery"),
    ],
)
def test_a_dry_run_lists_its_steps(dry_run, options, step):
    result = dry_run(*options.split())
    assert (result.returncode, result.stderr) == (0, "")
    assert step in result.stdout and result.stdout.endswith("nothing was changed.\n")


def test_without_apt_it_names_the_programs_that_are_missing(dry_run, tmp_path):
    for program in ("apt-get", "usermod"):
        (tmp_path / program).unlink()
    result = dry_run("--local-broker")
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(
        r"error: this system lacks .*usermod, mosquitto, mosquitto_passwd, openssl; .*\n", result.stderr
    )


def test_the_door_does_not_wait_for_the_network():
    for unit in (ROOT / "systemd").glob("knownfaced*.service"):
        assert not re.search(r"^After=.*(mosquitto|network)", unit.read_text(), re.M)


def test_an_image_is_named_once_at_its_first_boot(cli):
    cli.configure("[camera]\nzoom = 2.0\n")
    settings = cli.open().settings
    for _ in range(2):
        environment = os.environ | {"KNOWNFACE_HOME": str(cli.home)}
        assert run(sys.executable, FILES / "installer" / "name_device.py", env=environment).returncode == 0
        assert cli.open().config.read_text() == f'device_id = "{settings.device_id}"\n[camera]\nzoom = 2.0\n'


def test_models_are_converted_again_with_no_network(cli, tmp_path):
    folder = tmp_path / "models"
    cli.env = {"KNOWNFACE_MODELS": str(folder), "HF_ENDPOINT": (tmp_path / "no-hub").as_uri()}
    cli("models", "pull", "--from", originals())
    converted = {path: path.read_bytes() for path in folder.glob("*.tflite")}
    for path in converted:
        path.write_bytes(b"from an older converter")
    cli("models", "pull")
    assert converted and all(path.read_bytes() == data for path, data in converted.items())


@pytest.mark.parametrize(
    "options",
    [
        "--purge",
        "--broker",
        "--broker --no-broker",
        "--broker hub.local",
        "--broker mqtt://door:hunter2@hub",
        "--broker=mqtt://door:hunter2@hub",
        "mqtt://door:hunter2@hub",
        "--broker mqtt://hub --local-broker",
        "--broker mqtt://hub --ca-file /dev/null",
        "--broker mqtt://door@hub --password-file /nowhere",
        "--password-file /dev/null",
        "--models-from /nowhere",
    ],
)
def test_bad_options_get_one_line_before_any_step(dry_run, options):
    result = dry_run(*options.split())
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(r"error: .+\n", result.stderr) and "hunter2" not in result.stderr


def test_boot_settings_go_in_once_and_come_out_again(tmp_path):
    config, cmdline, fragment = (tmp_path / name for name in ("config.txt", "cmdline.txt", "knownface.txt"))
    config.write_text("[cm5]\ndtoverlay=dwc2")
    cmdline.write_text("root=/dev/mmcblk0p2 rootwait\r\n")

    def call(function):
        script = f'set -eu; FILES=$1; source "$1/installer/pi.sh"; BOOT=$2; {function}'
        assert run("bash", "-c", script, "bash", FILES, tmp_path).returncode == 0

    call("install_boot_settings")
    fragment.write_text("gpio=17=ip,pu\n")
    call("install_boot_settings")
    assert config.read_text() == "[cm5]\ndtoverlay=dwc2\n[all]\ninclude knownface.txt\n"
    assert cmdline.read_bytes() == b"root=/dev/mmcblk0p2 rootwait cgroup_enable=memory\n"
    assert fragment.read_text() == "gpio=17=ip,pu\n"
    call("remove_boot_settings")
    assert "knownface" not in config.read_text() and "dwc2" in config.read_text()


def set_broker(cli, url, password=""):
    environment = os.environ | {"KNOWNFACE_HOME": str(cli.home)}
    return run(sys.executable, FILES / "installer" / "set_broker.py", url, "", input=password, env=environment)


@pytest.mark.parametrize("before", ["# mine\n[camera]\nzoom = 2.0", (FILES / "config.toml").read_text()], ids=len)
def test_joining_a_broker_changes_only_its_keys(cli, before):
    cli.configure(before)
    settings, password = cli.open().settings, ' a"b\\1 #é'
    for url in ("mqtt://old@other", "mqtts://door@hub.local"):
        assert set_broker(cli, url, password + "\n").returncode == 0
    login = msgspec.structs.replace(settings.mqtt, broker="mqtts://hub.local:8883", username="door", password=password)
    assert cli.open().settings == msgspec.structs.replace(settings, mqtt=login)
    assert cli.open().config.read_text().startswith(before[:7])
    assert cli.open().config.stat().st_mode & 0o077 == 0


def test_a_config_that_cannot_be_edited_safely_is_left_alone(cli):
    cli.configure(before := 'mqtt = { broker = "mqtt://old" }\n')
    result = set_broker(cli, "mqtt://new")
    assert result.returncode == 1 and re.fullmatch(r"error: .*\[mqtt\].*\n", result.stderr)
    assert cli.open().config.read_text() == before
