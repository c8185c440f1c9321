"""People's names: any Unicode text that can be shown on one line."""

import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from knownface.base.errors import RefusedError

MAX_LENGTH = 80
_REORDERING = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")  # these would disguise the text after them


def clean(name: str) -> str:
    """One spelling for a name, however a keyboard or a file system composed it."""
    name = unicodedata.normalize("NFC", name.strip())
    if any(unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") or c in _REORDERING for c in name):
        raise RefusedError(f"the name {name[:MAX_LENGTH]!r} holds a control character; type it as plain text")
    name = " ".join(name.split())
    if not key(name) or len(name) > MAX_LENGTH:
        raise RefusedError(f"a name needs 1 to {MAX_LENGTH} characters; choose another")
    return name


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """Names that read the same are the same person."""
    visible = "".join(c for c in name if unicodedata.category(c) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def matching(people: Mapping[str, str], who: str) -> list[str]:
    """The ids that `who` stands for, as an id or as a name, among these names by id."""
    return [who] if who in people else [person for person, name in people.items() if key(name) == key(who)]


def unknown(who: str) -> RefusedError:
    return RefusedError(f"nobody called {who!r} is enrolled; see: knownface people list")
