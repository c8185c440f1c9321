"""A club with two doors and two laptops, on real Mosquitto. Commands run in this process, to be quick."""

import json
import shutil
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from harness.commands import until
from harness.fleet import Device
from harness.mosquitto import Mosquitto
from knownface.base.errors import KnownfaceError
from knownface.base.home import Home
from knownface.client.fleet import Fleet
from knownface.client.targets import Local
from knownface.commands.enroll import Enroll
from knownface.gallery.records import FaceSamples
from knownface_tools.bench.synthetic import synthetic_samples
from knownface_tools.cli.main import knownface

FACES = ("Ann", "Bob", "Cat", "Dan")


@dataclass
class Computer:
    folder: Path

    def run(self, *arguments):
        """The exit status, and all that was printed."""
        env = {"KNOWNFACE_HOME": str(self.folder), "KNOWNFACE_PASSPHRASE": "a long passphrase"}
        try:
            result = CliRunner().invoke(knownface, list(map(str, arguments)), env=env, catch_exceptions=False)
        except KnownfaceError as error:
            return 1, str(error)
        return result.exit_code, result.output

    def __call__(self, *arguments):
        status, said = self.run(*arguments)
        assert status == 0, said
        return said

    def fails(self, *arguments):
        status, said = self.run(*arguments)
        assert status != 0, said
        return said

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def rules(self):
        return {row["name"]: row["door"] for row in self.json("door", "list")}

    def ids(self):
        return {row["name"]: row["person"] for row in self.json("people", "list")}

    def devices(self):
        return {row["device"]: row for row in self.json("devices")}

    def fleet(self, *devices):
        return closing(Fleet(self.folder, devices or ["all"]))

    def enroll(self, name, face=None, look=0, on=None):
        """At this device or, `on` others, from this laptop. Each look of a face is four other samples of it."""
        samples = synthetic_samples(FACES.index(face or name), 8)
        change = Enroll(name, FaceSamples("standard", samples.templates[1024 * look :][:1024], samples.origins[:4]))
        with self.fleet(on) if on else closing(Local(Home.open(self.folder))) as target:
            return target.change([change])[0]


class Door(Computer):
    def __init__(self, folder, url):
        super().__init__(folder)
        self.url, self.device = url, Device(folder, url, capacity=10)

    @contextmanager
    def off(self):
        self.device.stop()
        yield
        self.device.start()

    def replace(self):
        self.device.stop()
        shutil.rmtree(self.folder)
        self.device = Device(self.folder, self.url, capacity=10)
        self.device.start()


class Club:
    def __init__(self, folder, broker):
        self.broker = broker
        self.door, self.hall = (Door(folder / name, broker.url()) for name in ("door", "hall"))
        self.a, self.b = (Computer(folder / name) for name in "ab")
        for laptop in (self.a, self.b):
            laptop.folder.mkdir()

    def lose_the_brokers_data(self):
        self.broker.stop()
        self.broker.start()

    def caught_up(self, laptop):
        """The laptop's row for each device, once none that is online is behind."""
        with laptop.fleet() as fleet:
            until(lambda: fleet.settle() or not any(row["behind"] and row["online"] for row in fleet.overview()))
            return {row["device"]: row for row in fleet.overview()}


@pytest.fixture
def club(tmp_path):
    with Mosquitto(tmp_path / "broker") as broker, ExitStack() as stack:
        club = Club(tmp_path, broker)
        for door in (club.door, club.hall):
            door.device.start()
            stack.callback(lambda door=door: door.device.stop())
            for laptop in (club.a, club.b):
                door.device.pair(laptop.folder)
        club.a.enroll("Ann", on="all")
        club.b.devices()
        yield club


@pytest.fixture
def home(tmp_path):
    """One device, with no broker."""
    computer = Computer(tmp_path / "home")
    for name in FACES[:2]:
        computer.enroll(name)
    return computer
