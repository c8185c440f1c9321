"""Values as text for people, in a terminal or a report."""

import unicodedata
from typing import Any


def cell(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(cell, value)) or "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return plain("-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value))


def plain(text: str) -> str:
    """Nothing that a terminal would obey."""
    return text if text.isprintable() else "".join(c for c in text if unicodedata.category(c) != "Cc")
