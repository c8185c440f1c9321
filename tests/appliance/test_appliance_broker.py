"""The installer's Mosquitto configuration, certificates and access list, on a real Mosquitto."""

import getpass
import ssl
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness.commands import need, until
from harness.mosquitto import Listener, Mosquitto
from knownface.base.address import Address
from knownface.base.errors import UnreachableError
from knownface.base.settings import MqttSettings
from knownface.client.pairing import broker_certificate
from knownface.keys.envelope import MAX_BYTES
from knownface.mqtt.broker import tls_context

FILES = Path(__file__).parents[2] / "firmware_config" / "mosquitto"
USERS = ("door", "garage", "companion", "homeassistant")


def make_credentials(folder, *users):
    need("openssl"), need("mosquitto_passwd", "mosquitto")
    subprocess.run([FILES / "credentials.sh", folder, *users], check=True)


class Installed(Mosquitto):
    """As the installer leaves it, but in a folder of its own and on loopback."""

    def __init__(self, folder):
        super().__init__(folder)
        self.ca_file = str(folder / "ca.crt")
        make_credentials(folder, *USERS)
        (folder / "acl").write_text((FILES / "acl").read_text())
        config = (FILES / "knownface.conf").read_text().replace("/etc/mosquitto/knownface", str(folder))
        config = config.replace("listener 8883", f"listener {self.port} 127.0.0.1")
        (folder / "mosquitto.conf").write_text(f"user {getpass.getuser()}\npersistence_location {folder}/\n{config}")

    def url(self, user=None):
        login = f"{user}:{(self.folder / 'private' / f'{user}.password').read_text().strip()}@" if user else ""
        return f"mqtts://{login}127.0.0.1:{self.port}"


@pytest.fixture
def broker(tmp_path):
    with Installed(tmp_path / "broker") as running:
        yield running


def test_each_user_writes_and_reads_only_its_own_topics(broker):
    events = {"knownface/door/event", "knownface/door/state", "knownface/door/seen/person"}
    outgoing = {*events, "knownface/door/out/key/answer"}
    incoming = {"knownface/door/in/command", "knownface/door/in/record/key/person"}
    discovery, birth = "homeassistant/device/door/config", "homeassistant/status"
    writes = {
        "door": {*outgoing, "knownface/door/in/record/key/person", discovery},
        "garage": set(),
        "companion": incoming,
        "homeassistant": {birth},
    }
    reads = {
        "door": {*incoming, birth},
        "garage": {birth},
        "companion": outgoing | incoming,
        "homeassistant": {*events, discovery, birth},
    }
    posing = {t.replace("door", user) for user in ("companion", "homeassistant") for t in (*outgoing, discovery)}
    with ExitStack() as stack:
        clients = {user: stack.enter_context(Listener(broker, user)) for user in USERS}

        def settle(writer, reader, topic):
            """The broker keeps each connection's order, so what went before this has been dealt with."""
            mark = f"mark {len(clients[reader].heard)} {writer}".encode()
            until(lambda: clients[writer].broker.publish(topic, mark) or (topic, mark) in clients[reader].heard)

        def settle_all():
            for device in ("door", "garage"):
                settle(device, "homeassistant", f"knownface/{device}/event")
                settle("companion", device, f"knownface/{device}/in/command")
                settle("homeassistant", device, birth)
            settle("door", "companion", "knownface/door/event")

        settle_all()
        for user, client in clients.items():
            for topic in {*outgoing, *incoming, discovery, birth, *posing, "elsewhere"}:
                client.broker.publish(topic, user.encode())
        settle_all()
        settle_all()
    for user, client in clients.items():
        heard = {(topic, payload.decode()) for topic, payload in client.heard if not payload.startswith(b"mark")}
        assert heard == {(topic, writer) for writer in USERS for topic in writes[writer] & reads[user]}, user


def test_nobody_connects_without_a_password(broker):
    anonymous = Listener(broker)
    with pytest.raises(UnreachableError, match="refused"), ExitStack() as stack:
        stack.push(anonymous).__enter__()


def test_the_largest_record_outlasts_a_restart(broker):
    record = f"knownface/door/in/record/{'k' * 64}/{'p' * 64}", bytes(MAX_BYTES)
    with Listener(broker, "companion") as companion:
        companion.broker.publish(*record, retain=True)
        until(lambda: companion.heard)
    broker.process.terminate()
    broker.process.wait()
    with Listener(broker.start(), "door") as door:
        assert until(lambda: door.heard) == [record]


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_the_certificate_passes_strict_verification(broker, host):
    context = tls_context(broker.ca_file)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    assert broker_certificate(Address.of(MqttSettings(f"mqtts://{host}:{broker.port}")), context)


@pytest.mark.parametrize("year", [1970, 2100])
def test_the_certificate_holds_whatever_the_clock_says(tmp_path, year):
    make_credentials(tmp_path, "door")
    moment = 1 + (year - 1970) * 365 * 86400
    command = f"openssl verify -x509_strict -purpose sslserver -attime {moment} -CAfile ca.crt server.crt"
    assert subprocess.run(command.split(), cwd=tmp_path).returncode == 0


def test_adding_a_user_keeps_the_rest_and_shows_no_secret(tmp_path):
    make_credentials(tmp_path, "door", "companion")
    kept = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file() and path.name != "passwords"}
    make_credentials(tmp_path, "door", "garage")
    assert {path: path.read_bytes() for path in kept} == kept
    logins = (tmp_path / "passwords").read_text().splitlines()
    assert sorted(login.partition(":$")[0] for login in logins) == ["companion", "door", "garage"]
    assert {path.name for path in tmp_path.rglob("*") if path.stat().st_mode & 0o077} == {"ca.crt", "server.crt"}
