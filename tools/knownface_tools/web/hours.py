"""A rule while it is being edited: its hours as text and as a week's grid, and what they were taken to mean."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta

from knownface.base.errors import RefusedError
from knownface.door import hours
from knownface.door.rules import RuleChange
from knownface.door.typed_hours import read_hours
from knownface_tools.web import wording
from knownface_tools.web.wire import Json

_CELLS = 7 * 24  # an hour each, from Monday's midnight
_HOUR = (1 << 60) - 1  # a bit for each of its minutes
_WEEK = hours.week_of(hours.ANY_TIME)


class RuleForm(msgspec.Struct):
    hours: str | hours.Hours  # as typed, or as a device holds them
    first: str = ""
    until: str = ""
    opened: list[Annotated[int, Meta(ge=0, lt=_CELLS)]] = []  # cells that have just been painted
    shut: list[Annotated[int, Meta(ge=0, lt=_CELLS)]] = []


def read_back(form: RuleForm) -> Json:
    """Gives the hours as `text` and `cells`, as far as they can be read; then the `change`, or else an `error`."""
    result: Json = {}
    try:
        windows = _painted(form)
        week, text = hours.week_of(windows), hours.describe(windows) if windows else ""
        result = {"text": text, "cells": [(week >> 60 * cell & _HOUR).bit_count() / 60 for cell in range(_CELLS)]}
        if not windows:
            raise RefusedError("no hours are chosen; pick some on the grid, or type them")
        change = RuleChange.typed(text, form.first, form.until)
        rule = change.applied_to(None)
        result["expired"] = rule.refusal(datetime.now()) == "expired"
        return result | {"change": msgspec.to_builtins(change), "words": rule.describe()}
    except RefusedError as error:
        return result | wording.describe(error)


def _painted(form: RuleForm) -> hours.Hours:
    """Minutes that were typed are kept in the cells that are not touched."""
    windows = form.hours
    if isinstance(windows, str):
        windows = read_hours(windows) if windows.strip() else ()
    if not (form.opened or form.shut):
        return windows
    opened, shut = (sum(_HOUR << 60 * cell for cell in set(cells)) for cells in (form.opened, form.shut))
    week = (hours.week_of(windows) | opened) & ~shut
    return hours.ANY_TIME if week == _WEEK else hours.hours_of(week)
