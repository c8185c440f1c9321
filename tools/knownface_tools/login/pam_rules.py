"""Reading PAM's files as Linux-PAM does: vendor folders, includes, comments and continued lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from knownface.base.errors import RefusedError

HELPER = "knownface_tools.login.pam_helper"
COMMENT = "# Face login. Take it out with: knownface login disable\n"
BLOCK = re.compile(rf"{re.escape(COMMENT)}(?:auth \[success=ignore .*\n)*.*{HELPER}.*\n(?:account .*{HELPER}.*\n)?")
_CONTINUED = r"\\[ \t]*\n"
_LINE = re.compile(rf"^(?:[^#\n]*{_CONTINUED})*.*\n?", re.MULTILINE)
_RULE = re.compile(r"\s*(?:-?(\w+)\s+(\[[^]]*]|\w+)|@(include))\s+(\S+)\s*(.*)", re.DOTALL)
_MAX_DEPTH = 16


@dataclass(frozen=True)
class Rule:
    kind: str  # auth, account, ...; empty for Debian's @include, which takes in every kind
    control: str
    target: str  # a module, or an included file
    arguments: str
    start: int  # in its file's text

    @property
    def includes(self) -> bool:
        return self.control in ("include", "substack")

    @property
    def module(self) -> str:
        return Path(self.target).stem


def parse(text: str, kind: str) -> Iterator[Rule]:
    """Refuses a line that we might read in another way than PAM does."""
    for line in _LINE.finditer(text):
        words = re.sub(_CONTINUED, " ", line[0]).partition("#")[0].strip()
        found = _RULE.match(words)
        if words and (not found or words.endswith("\\") or re.search(rf"{_CONTINUED}\s*?(#|\n|\Z)", line[0])):
            raise RefusedError(f"cannot read the PAM line {words[:60]!r}; write it whole, on one line")
        if found:
            rule = Rule((found[1] or "").lower(), (found[2] or found[3]).lower(), found[4], found[5], line.start())
            if rule.kind in (kind, ""):
                yield rule


class PamFolders:
    """The administrator's folder, and behind it those of the vendor."""

    def __init__(self, etc: Path) -> None:
        self.root = etc.absolute().parent
        self.own = etc.absolute() / "pam.d"
        self.all = (self.own, self.root / "usr/lib/pam.d", self.root / "usr/etc/pam.d")

    def find(self, name: str, vendors: bool = False) -> Path | None:
        """With `vendors`, only theirs."""
        return next((folder / name for folder in self.all[vendors:] if (folder / name).is_file()), None)

    def expand(self, rules: Iterable[Rule], kind: str, depth: int = 0) -> Iterator[Rule]:
        """The rules with all that they include, less face login's block. A substack's rule marks both of its ends."""
        for rule in rules:
            if not rule.includes:
                yield rule
                continue
            path = self.find(rule.target)
            if not path or depth > _MAX_DEPTH:
                raise RefusedError(f"the PAM file {rule.target} is missing, or includes itself; repair {self.own}")
            included = parse(BLOCK.sub("", path.read_text(errors="replace")), kind)
            end = [rule] if rule.control == "substack" else []
            yield from (*end, *self.expand(included, kind, depth + 1), *end)
