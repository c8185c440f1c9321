"""Values as text for people, in a terminal or a report."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

# A spreadsheet runs a cell that begins so. In some countries it also begins a new cell at a semicolon.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-=+@\uff1d\uff0b\uff0d\uff20])")


def cell(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(cell, value)) or "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return plain("-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value))


def plain(text: str) -> str:
    """Nothing that a terminal would obey."""
    return text if text.isprintable() else "".join(c for c in text if unicodedata.category(c) != "Cc")


@lru_cache(maxsize=4096)
def inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return _FORMULA.sub(r"\1'", text)
