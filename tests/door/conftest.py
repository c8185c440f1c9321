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

    def __init__(self, board):
        self.board, self.stage, self.daemon = board, Stage(speed=1000), None
        self.began = datetime(2027, 1, 4, 7, 59, 50)  # a Monday
        self.lights, self.stages = set(), []

    def now(self):
        return self.began and self.began + timedelta(seconds=self.stage.t)

    def comes(self, actor, seconds=8):
        """Gives how often the relay has closed so far."""
        self.stage.actor, end = actor, self.stage.t + seconds
        while self.stage.t < end:
            self.daemon.step()
            self.lights.add((self.daemon.access.prover.cue, *map(self.board.is_high, (self.LEFT, self.RIGHT))))
            self.stages += [one.stage for one in self.daemon.handle.snapshot.door if [one.stage] != self.stages[-1:]]
        return self.board.pulses(self.RELAY)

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
    def opened(more="", pulse_s=0.1, threaded=False):
        door = Doorway(board)
        leds = f"[prompts]\nleft_pin = {door.LEFT}\nright_pin = {door.RIGHT}"
        cli.configure(f'device_id = "test"\n{leds}\n[door]\nrelay_pin = {door.RELAY}\npulse_s = {pulse_s}\n{more}')
        parts = replace(open_parts(cli.open().settings), now=door.now)
        door.stage.speed = 4 if threaded else 1000
        with daemon_on(cli.open(), door.stage, threaded, parts) as door.daemon:
            yield door

    with fake_board(tmp_path / "board") as board:
        yield opened
