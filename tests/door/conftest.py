import math
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from subprocess import CompletedProcess

import pytest
from click.testing import CliRunner

from harness.board import fake_board
from harness.commands import Cli, until
from harness.scenes import Stage, daemon_on
from knownface.base.errors import KnownfaceError
from knownface.door.parts import open_parts
from knownface_tools.cli.main import knownface


class QuickCli(Cli):
    """Commands run in this process, as starting Python for each would cost more than the visits do."""

    def run(self, *arguments):
        try:
            result = CliRunner().invoke(
                knownface, list(map(str, arguments)), env=self.environment(), catch_exceptions=False
            )
        except KnownfaceError as error:
            return CompletedProcess(arguments, 1, "", f"error: {error}\n")
        return CompletedProcess(arguments, result.exit_code, result.stdout, result.stderr)


@pytest.fixture
def cli(tmp_path):
    return QuickCli(tmp_path / "home")


class Doorway:
    """The real daemon on a board of files, stepped by the test. Its wall clock begins at `began`."""

    RELAY, LEFT, RIGHT, BUTTON = 17, 5, 6, 22
    LEDS = f"left_pin = {LEFT}\nright_pin = {RIGHT}"

    def __init__(self, board):
        self.board, self.stage, self.daemon = board, Stage(speed=1000), None
        self.began = datetime(2027, 1, 4, 7, 59, 50)  # a Monday
        self.lights, self.stages = set(), []
        self.page = False  # whether a kiosk's page reports to the daemon

    def now(self):
        return self.began and self.began + timedelta(seconds=self.stage.t)

    def comes(self, actor, seconds=8, until=lambda: False):
        """Gives how often the relay has closed so far."""
        self.stage.actor, end = actor, self.stage.t + seconds
        while self.stage.t < end and not until():
            began_at = self.stage.t
            if self.page:
                self.daemon.access.prompts.page_shows(self.cue or "idle", began_at)
            self.daemon.step()
            self.stage.t += 0.25 * (self.stage.t == began_at)  # only frames move its clock, and a pause takes none
            self.lights.add((self.cue, *map(self.board.is_high, (self.LEFT, self.RIGHT))))
            self.stages += [one.stage for one in self.daemon.handle.snapshot.door if [one.stage] != self.stages[-1:]]
        return self.board.pulses(self.RELAY)

    def reaches(self, actor, *cues):
        """Stops as the last of these prompts is given. "side" stands for left and right."""
        before = len(self.prompts())
        self.comes(actor, 30, until=lambda: self.prompts()[before:][-len(cues) :] == list(cues))
        assert self.prompts()[-len(cues) :] == list(cues)

    def meanwhile(self, run, *arguments):
        """A command that needs the daemon's answer, while its steps show the same actor and take no time."""
        with ThreadPoolExecutor() as pool:
            running, t = pool.submit(run, *arguments), self.stage.t
            while not running.done():
                self.stage.t = t
                self.daemon.step()
                threading.Event().wait(0.1)
        return running.result()

    def during(self, run, *arguments):
        """The same, while time passes."""
        with ThreadPoolExecutor() as pool:
            running = pool.submit(run, *arguments)
            self.comes(self.stage.actor, math.inf, until=running.done)
        return running.result()

    @property
    def cue(self):
        return self.daemon.access.prover.cue

    def prompts(self):
        said = [event["prompt"] for event in self.daemon.events if "prompt" in event]
        return ["side" if prompt in ("left", "right") else prompt for prompt in said]

    def counted(self):
        return sum(self.daemon.failures.values())

    def leaves(self):
        self.comes(None, 2)
        self.shuts()

    def shuts(self):
        until(lambda: not self.board.is_high(self.RELAY))

    def decisions(self):
        return [(e["type"], e.get("name"), e["reason"]) for e in self.daemon.events if "reason" in e]


@pytest.fixture
def doorway(cli, tmp_path):
    @contextmanager
    def opened(more="", pulse_s=0.1, threaded=False, prompts=Doorway.LEDS, relay=True, proof="challenge"):
        door = Doorway(board)
        pins = f"[door]\nrelay_pin = {door.RELAY}\npulse_s = {pulse_s}" * relay
        cli.configure(f'device_id = "test"\nproof = "{proof}"\n[prompts]\n{prompts}\n{pins}\n{more}')
        parts = replace(open_parts(cli.open().settings), now=door.now)
        door.stage.speed = 4 if threaded else 1000
        with daemon_on(cli.open(), door.stage, threaded, parts) as door.daemon:
            yield door

    with fake_board(tmp_path / "board") as board:
        yield opened


@pytest.fixture
def allowed(cli, turners):
    cli("door", "allow", "Owner")
    return turners
