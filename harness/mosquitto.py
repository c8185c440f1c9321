"""A real Mosquitto on loopback, and a subscriber to it."""

import getpass
import json
import socket
import subprocess
from contextlib import suppress

from harness.commands import need, until
from knownface.base.settings import MqttSettings
from knownface.mqtt.broker import Broker
from knownface_tools.demo.broker import free_port


class Mosquitto:
    """With `users`, it asks for TLS and passwords. Each user's password is their name and "-pw"."""

    def __init__(self, folder, users=(), acl=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port, self.secure = folder, free_port(), bool(users)
        self.ca_file = str(folder / "ca.crt") if users else ""
        config = [f"listener {self.port} 127.0.0.1", f"user {getpass.getuser()}"]
        if users:
            self._make_certificates()
            passwords = folder / "passwords"
            passwords.write_text("".join(f"{user}:{user}-pw\n" for user in users))
            passwords.chmod(0o600)
            subprocess.run([need("mosquitto_passwd", "mosquitto"), "-U", passwords], check=True)
            config += [f"certfile {folder}/server.crt", f"keyfile {folder}/server.key", f"password_file {passwords}"]
        else:
            config.append("allow_anonymous true")
        if acl:
            (folder / "acl").write_text(acl)
            config.append(f"acl_file {folder}/acl")
        (folder / "mosquitto.conf").write_text("\n".join(config) + "\n")

    def url(self, user=None):
        return f"mqtt{'s' * self.secure}://{f'{user}:{user}-pw@' if user else ''}127.0.0.1:{self.port}"

    def section(self, user=None):
        return f'[mqtt]\nbroker = "{self.url(user)}"\nca_file = "{self.ca_file}"\n'

    def start(self):
        command = [need("mosquitto"), "-c", self.folder / "mosquitto.conf"]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        until(self._listens)
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def _listens(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def _make_certificates(self):
        request = [need("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        for arguments in (
            "-subj /CN=authority -addext keyUsage=keyCertSign -keyout ca.key -out ca.crt",
            "-subj /CN=broker -CA ca.crt -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 "
            "-addext basicConstraints=CA:FALSE -keyout server.key -out server.crt",
        ):
            subprocess.run([*request, *arguments.split()], cwd=self.folder, check=True, capture_output=True)


class Listener:
    """Hears everything that its user may, from the moment that it is entered."""

    def __init__(self, mosquitto, user=None):
        self.heard = []
        self.broker = Broker.of(MqttSettings(mosquitto.url(user), ca_file=mosquitto.ca_file))
        self.broker.subscribe("#", lambda topic, payload: self.heard.append((topic, payload)))

    def __enter__(self):
        self.broker.start()
        self.broker.wait(10)
        return self

    def __exit__(self, *_):
        self.broker.close()

    def json(self, ending):
        return [json.loads(payload) for topic, payload in list(self.heard) if topic.endswith(ending) and payload]

    def state(self):
        return (self.json("/state") or [{}])[-1]
