"""The first paper's ways to decide over time, each through the whole pipeline."""

from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

import numpy as np

from knownface.base.errors import RefusedError
from knownface.base.settings import Decision, PaperSettings, Settings
from knownface.recognition.decision import MODES
from knownface.recognition.probe import ENCODINGS_TO_DECIDE
from knownface.vision.models import open_models
from knownface_tools.evaluation.cache import remembering
from knownface_tools.evaluation.dataset import Dataset
from knownface_tools.evaluation.papers.memory import GALLERY
from knownface_tools.evaluation.rates import tally
from knownface_tools.evaluation.report import Table
from knownface_tools.evaluation.trial import Outcome, Trial, progress

_VARIANTS = {mode: PaperSettings(decision=mode) for mode in get_args(Decision)} | {
    f"{mode}, with carry neurons": PaperSettings(decision=mode, carry_outcome=True) for mode in ("threshold", "mix")
}


def table(sets: list[Dataset]) -> Table:
    models, rows = remembering(open_models(Settings("paper"))), []
    for name, variant in progress(_VARIANTS.items(), "decision modes"):
        owners: list[Outcome] = []
        strangers: list[Outcome] = []
        windows: list[bool] = []
        for one in sets:
            with suppress(RefusedError):  # the cascade found nobody in this set
                part = one.part(one.people[: GALLERY.capacity])
                trial = Trial(part, Settings("paper", gallery=GALLERY, paper=variant), models)
                owners += trial.against(trial.everyone)
                strangers += trial.leaving_one_out()
                windows += _memory_alone(trial)
        rows.append(
            {
                "decision": name,
                "memory_alone": tally(windows),
                "named": tally(visit.named for visit in owners),
                "wrong": sum(visit.wrong for visit in owners),
                "strangers_named": tally(visit.wrong for visit in strangers),
            }
        )
    note = (
        "Memory alone counts the runs of three frames that nominate the right person and no other. The rest are "
        "visits, with the paper profile's radii: up to eleven people from each set, without other-day visits, and "
        "each left out in turn as the stranger. The paper gives no figures for these."
    )
    return Table("First paper: deciding over time", note, rows)


def _memory_alone(trial: Trial) -> Iterator[bool]:
    tags = {person.name: tag for tag, person in enumerate(trial.everyone.people)}
    for visit in (visit for visit in trial.dataset.visits if visit.person in tags):
        frames = np.array(
            [look.potentials for look in trial.play(trial.everyone, visit.path, every_frame=True).encodings]
        )
        for start in range(len(frames) - ENCODINGS_TO_DECIDE + 1):
            nominees = MODES[trial.profile.decision](frames[start : start + ENCODINGS_TO_DECIDE], 1)
            yield nominees.tolist() == [tags[visit.person]]
