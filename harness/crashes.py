"""kill -9 at random moments of real gallery operations."""

import os
import random
import signal
import time
import warnings
from collections import Counter

import msgspec

from knownface.base.home import Home
from knownface.client.targets import Local
from knownface.commands.calibration import Calibrate
from knownface.commands.enroll import Enroll
from knownface.commands.people import Remove
from knownface_tools.bench.synthetic import synthetic_samples


def contents(local):
    gallery = local.store.read()
    assert len(local.store.recogniser().people) == len(gallery.people)
    return {person.name: person.templates for person in gallery.people}, gallery.trained.profile


def crash_trials(folder, count):
    """Enrolls, removes, and migrates the stored training to other settings, in turn."""
    chance, outcomes = random.Random(0), Counter()
    local = Local(Home.open(folder))
    started = time.monotonic()
    local.change([Enroll(f"first{n}", synthetic_samples(10_000 + n, 8)) for n in range(5)])
    span_s = 2 * (time.monotonic() - started)
    for trial in range(count):
        people, _ = old = contents(local)
        if trial % 3 == 0 or len(people) < 3:
            request = Enroll(f"p{trial}", synthetic_samples(trial, 8))
            people = people | {request.name: request.looks.templates}
        elif trial % 3 == 1:
            request = Remove(next(iter(people)))
            people = {name: templates for name, templates in people.items() if name != request.who}
        else:
            request, level = Calibrate(), chance.choice(["normal", "strict", "strictest"])
            local = Local(Home(folder, msgspec.structs.replace(local.store.home.settings, strictness=level)))
        with warnings.catch_warnings(action="ignore"):
            child = os.fork()
        if child == 0:
            try:
                local.ask(request)
            finally:
                os._exit(0)
        time.sleep(chance.uniform(0, span_s))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        now = contents(local)
        outcome = "old" if now == old else "new" if now == (people, repr(local.store.profile)) else "neither"
        outcomes[outcome] += 1
        span_s *= {"old": 1.03, "new": 0.97}.get(outcome, 1)  # keeps the kills around the moment of writing
    return outcomes
