"""What a check finds. Anything short of "ok" says how to fix it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal

import msgspec

from knownface.base.errors import KnownfaceError, explain

Level = Literal["ok", "warning", "failed"]
Verdict = tuple[Level, str]
Check = Callable[[], Iterable[Verdict]]

_ORDER = ("models", "gallery", "daemon", "camera", "permissions", "broker", "keys", "clock", "disk")


class Finding(msgspec.Struct, frozen=True):
    check: str
    level: Level
    text: str


def judge(good: bool, text: str, fix: str) -> Verdict:
    return ("ok", text) if good else ("warning", f"{text}; {fix}")


def examine(checks: Mapping[str, Check]) -> Iterator[Finding]:
    for name in sorted(checks, key=_ORDER.index):
        try:
            yield from (Finding(name, *verdict) for verdict in checks[name]())
        except (KnownfaceError, OSError) as error:
            yield Finding(name, "failed", explain(error))
