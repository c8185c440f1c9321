"""The servers of the page and the kiosk, and the homes and devices behind them."""

import http.client
import json
import os
import threading
from contextlib import closing, contextmanager
from unittest import mock
from urllib.parse import urlencode, urlsplit

import numpy as np

from harness.actors import Loop
from harness.commands import Cli, until
from harness.mosquitto import Listener
from harness.scenes import Stage, daemon_on
from knownface.base.address import Address
from knownface.base.arrays import unit
from knownface.base.settings import MqttSettings
from knownface.capture.frame import FPS
from knownface.client import pairing
from knownface.client.targets import Local
from knownface.gallery.records import Person, Sample, new_id, pack
from knownface.gallery.store import Store
from knownface.keys.keyring import Keyring
from knownface_tools.demo import faces
from knownface_tools.demo.broker import free_port
from knownface_tools.web.app import make_app
from knownface_tools.web.server import address_of, listening
from knownface_tools.web.targets import OpenTargets

NAMES = ("<b>O'Neil</b>", "Zoë/#+", "李雷")


class Site:
    def __init__(self, address, process=None):
        self.address, self.process = address, process
        self.port, self.token = urlsplit(address).port, address.partition("#token=")[2]

    @classmethod
    def of(cls, process):
        until(lambda: process.out().endswith("\n") or process.poll() is not None)
        assert process.poll() is None, process.err()
        return cls(process.out().strip(), process)

    def request(self, path, method="GET", body=None, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body, {key.replace("_", "-"): value for key, value in headers.items()})
            response = connection.getresponse()
            response.body = response.read()
            return response

    def post(self, path, body=None, query=None, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body or {})
        headers.setdefault("Authorization", f"Bearer {self.token}")
        return self.request(f"/api/{path}?{urlencode(query or {})}", "POST", data, **headers)

    def __call__(self, path, body=None, /, **query):
        response = self.post(path, body, query)
        assert response.status == 200, response.body
        return json.loads(response.body)

    def refuses(self, path, body=None, **query):
        response = self.post(path, body, query)
        assert response.status == 400, response.body
        return json.loads(response.body)["error"]


@contextmanager
def web(cli, *options):
    with cli.background(*options, "web", "--no-browser") as process:
        yield Site.of(process)


@contextmanager
def running(cli, subject=None, parts=None):
    """A daemon in this process, whose camera shows an ORL subject or an empty room. Gives the camera."""
    stage = Stage(subject and visitor(subject), speed=1)
    with daemon_on(cli.open(), stage, parts=parts):
        yield stage


def visitor(subject):
    return Loop(faces.orl_frames(subject, (9, 10), 15), FPS)


def people_of(cli):
    return {person.name: person for person in Store(cli.open()).read().people}


def alter(cli, *changes):
    """As from a terminal, while the page is open."""
    for (outcome,) in Local(cli.open()).change(changes):
        outcome.result()


def make_up(cli, names, samples=8):
    """Enroll people whose templates are random."""
    chance = np.random.default_rng(len(people_of(cli)))
    with Store(cli.open()).edit() as gallery:
        for name in names:
            templates = pack(unit(chance.normal(size=128) + 0.4 * chance.normal(size=(samples, 128))))
            listed = [Sample(f"{n:08x}", 0, "made up") for n in range(samples)]
            gallery.people.append(Person(new_id(), name, 0, "a test", listed, templates))


@contextmanager
def served(cli, place=""):
    """The page's server in this process, which saves loading the models' libraries again."""
    with (
        mock.patch.dict(os.environ, KNOWNFACE_HOME=str(cli.home)),
        closing(OpenTargets()) as targets,
        listening(make_app(targets, "token", place), 0) as server,
    ):
        threading.Thread(target=server.serve, daemon=True).start()
        until(lambda: server.ready)
        yield Site(f"{address_of(server)}#token=token")


@contextmanager
def kiosk(cli, port=None, *options):
    with cli.background("kiosk", "--port", port or free_port(), *options) as process:
        yield Site.of(process)


def device_on(mosquitto, folder, name="porch", user=None):
    device = Cli(folder / name)
    device.configure(f'device_id = "{name}"\n{mosquitto.section(user)}')
    return device


def pair(laptop, device, mosquitto):
    """Over a broker without TLS."""
    home = device.open()
    with Listener(mosquitto) as listener:
        until(lambda: listener.json(f"{home.settings.device_id}/state"))
    laptop.home.mkdir(exist_ok=True)
    code = pairing.Code(home.settings.device_id, Keyring(home.folder).invite("admin"), b"")
    pairing.pair(laptop.home, code, Address.of(MqttSettings(mosquitto.url())))
