"""Errors as the page shows them: with a code for the remedy, and without advice that only a terminal can follow."""

import re

from msgspec.structs import replace

from knownface.base.errors import FootageError, KnownfaceError, RefusedError, RemovedError, UnreachableError
from knownface.checkup.findings import Finding
from knownface.client.targets import WaitingError
from knownface.gallery.withdrawals import ConflictError

_FOR_A_TERMINAL = re.compile(r"\s--[a-z]|\bknownface [a-z-]|\bset camera\.near\b")
_ALTERNATIVE = re.compile(r", (?:or|with) ")


def for_the_page(text: str) -> str:
    """A message is a cause and then advice, parted by semicolons. The cause is never touched."""
    cause, *advice = text.split("; ")
    return "; ".join([cause, *filter(None, map(advice_for_the_page, advice))])


def advice_for_the_page(text: str) -> str:
    """Where a command is only one of two ways, the first is kept."""
    return next((part for part in (text, _ALTERNATIVE.split(text)[0]) if not _FOR_A_TERMINAL.search(part)), "")


def finding_for_the_page(finding: Finding) -> Finding:
    """For what has failed, such as a missing model, a command may be the only fix."""
    return finding if finding.level == "failed" else replace(finding, text=for_the_page(finding.text))


def describe(error: KnownfaceError) -> dict[str, object]:
    """`unsure` marks what may yet happen, or was rightly left out, as against what failed."""
    # For the other kinds, such as a missing model, a command is the only fix.
    text = for_the_page(str(error)) if isinstance(error, RefusedError | UnreachableError | FootageError) else str(error)
    code, _, about = _code_of(error).partition(" ")
    return {"error": text, "code": code, "about": about, "unsure": isinstance(error, UnreachableError | RemovedError)}


def _code_of(error: KnownfaceError) -> str:
    if isinstance(error, WaitingError):
        return "on_broker" if error.on_broker else "only_here"
    return "conflict" if isinstance(error, ConflictError) else error.code
