"""The installed commands, on a home of their own."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from knownface.base.home import Home
from knownface.ipc.client import is_running

BIN = Path(sys.executable).parent


def need(program, package=None):
    path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    if not path:
        pytest.skip(f"needs Debian's {package or program}")
    return path


def until(condition, timeout_s=20):
    """Wait for something that another process brings about, and give its value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def memory_kib(key, pid="self"):
    return int(Path(f"/proc/{pid}/status").read_text().partition(key)[2].split()[0])


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def named(events, kind="arrived"):
    return [event.get("name") for event in events if event["type"] == kind]


class Cli:
    def __init__(self, home):
        self.home = Path(home)
        self.env = {}

    def environment(self):
        return os.environ | {"KNOWNFACE_HOME": str(self.home)} | self.env

    def run(self, *arguments, **options):
        options.setdefault("input", "")
        command = [BIN / "knownface", *map(str, arguments)]
        return subprocess.run(command, env=self.environment(), capture_output=True, text=True, timeout=600, **options)

    def __call__(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def fails(self, *arguments, **options):
        """One clear line and a non-zero exit, with the gallery as it was. Gives the line."""
        before = self.gallery_bytes()
        result = self.run(*arguments, **options)
        assert result.returncode != 0, result.stdout
        assert len(result.stderr.splitlines()) == 1, result.stderr
        assert self.gallery_bytes() == before
        return result.stderr

    def gallery_bytes(self):
        path = self.home / "gallery.bin"
        return path.read_bytes() if path.exists() else None

    def names(self, *options):
        return [person["name"] for person in self.json(*options, "people", "list")]

    def identify(self, *arguments):
        return lines(self("identify", *arguments, "--json"))

    def configure(self, text):
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / "config.toml").write_text(text)

    def open(self):
        return Home.open(self.home)

    @contextmanager
    def background(self, *arguments, program="knownface"):
        """A command that keeps running. `.out()` and `.err()` give what it has printed so far."""
        out, err = (self.home.parent / f"{self.home.name}-{time.monotonic_ns()}.{kind}" for kind in ("out", "err"))
        with out.open("w") as stdout, err.open("w") as stderr:
            command = [BIN / program, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.environment(), stdout=stdout, stderr=stderr)
        process.out, process.err = out.read_text, err.read_text
        process.events = lambda: lines(process.out().rpartition("\n")[0])
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(20)
            finally:
                process.kill()
        assert "Traceback" not in process.err(), process.err()

    @contextmanager
    def daemon(self, *arguments):
        with self.background(*arguments, program="knownfaced") as process:
            until(lambda: is_running(str(self.home / "daemon.sock")) or process.poll() is not None)
            assert process.poll() is None, process.err()
            yield process
