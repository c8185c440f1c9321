"""Reading PAM's files as Linux-PAM does: vendor folders, includes, comments and continued lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from knownface.base.errors import RefusedError

_LINE = re.compile(r"^(?:[^#\n]*\\\n)*.*\n?", re.MULTILINE)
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

    @property
    def jumps(self) -> bool:
        return bool(re.search(r"=\s*\d", self.control))

    @property
    def binding(self) -> bool:
        """Whether its failure fails the login."""
        if not self.control.startswith("["):
            return self.control in ("required", "requisite")
        actions = dict(re.findall(r"(\w+)\s*=\s*(\w+)", self.control))
        return "default" not in actions or bool({"bad", "die"} & {*actions.values()})


def parse(text: str, kind: str) -> Iterator[Rule]:
    for line in _LINE.finditer(text):
        if found := _RULE.match(line[0].replace("\\\n", " ").partition("#")[0].strip()):
            rule = Rule((found[1] or "").lower(), (found[2] or found[3]).lower(), found[4], found[5], line.start())
            if rule.kind in (kind, ""):
                yield rule


class PamFolders:
    """The administrator's folder, and behind it those of the vendor."""

    def __init__(self, etc: Path) -> None:
        self.root = etc.absolute().parent
        self.own = etc.absolute() / "pam.d"

    def find(self, name: str) -> Path | None:
        folders = (self.own, self.root / "usr/lib/pam.d", self.root / "usr/etc/pam.d")
        return next((folder / name for folder in folders if (folder / name).is_file()), None)

    def expand(self, rule: Rule, kind: str, depth: int = 0) -> Iterator[Rule]:
        """The rule itself, or all that it includes."""
        if not rule.includes:
            yield rule
            return
        path = self.find(rule.target)
        if not path or depth > _MAX_DEPTH:
            raise RefusedError(f"the PAM file {rule.target} is missing, or includes itself; repair {self.own}")
        for inner in parse(path.read_text(errors="replace"), kind):
            yield from self.expand(inner, kind, depth + 1)
