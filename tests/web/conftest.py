from contextlib import ExitStack
from dataclasses import replace

import pytest

from harness.board import fake_board
from harness.browser import User, as_camera, chromium, visit
from harness.pages import running, served
from knownface.door.parts import open_parts


@pytest.fixture(scope="session")
def browser(clips):
    with chromium(as_camera(clips.enroll[30])) as browser:
        yield browser


@pytest.fixture
def open_page(browser):
    with ExitStack() as stack:

        def opened(cli, place="", **options):
            site = stack.enter_context(served(cli, place))
            return User(stack.enter_context(visit(browser, site.address, **options)))

        yield opened


@pytest.fixture
def user(open_page, enrolled):
    """At the page of a home that knows Five and Twenty-two."""
    return open_page(enrolled)


@pytest.fixture
def door(cli, tmp_path):
    """Gives `cli`'s home a relay and a screen. Calling it runs the daemon."""

    def started(subject=None, **parts):
        return running(cli, subject, replace(open_parts(cli.open().settings), **parts))

    def configure(more="trust_clock = true"):
        cli.configure(f'device_id = "test"\n[prompts]\nscreen = true\n[door]\nrelay_pin = 17\npulse_s = 0.1\n{more}\n')

    with fake_board(tmp_path / "board") as started.board:
        started.configure = configure
        yield started
