"""Reading PAM's files as Linux-PAM does: vendor folders, includes, comments and continued lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from knownface.base.errors import RefusedError

HELPER = "knownface_tools.login.pam_helper"
_CONTINUED = r"\\[ \t]*\n"
_LINE = re.compile(rf"^(?:[^#\n]*{_CONTINUED})*.*\n?", re.MULTILINE)
_RULE = re.compile(r"\s*(?:-?(\w+)\s+(\[[^]]*]|\w+)|@(include))\s+(\S+)\s*(.*)", re.DOTALL)
_MAX_DEPTH = 16
_WORDS = {  # on success, and on failure
    "required": ("ok", "bad"),
    "requisite": ("ok", "die"),
    "sufficient": ("done", "ignore"),
    "optional": ("ok", "ignore"),
}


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
    def is_ours(self) -> bool:
        return HELPER in self.arguments

    @property
    def jumps(self) -> bool:
        return bool(re.search(r"=\s*\d", self.control))

    @property
    def binding(self) -> bool:
        """Whether its failure fails the login."""
        if not self.control.startswith("["):
            return self.control in ("required", "requisite")
        return "default" not in self._actions or bool({"bad", "die"} & {*self._actions.values()})

    def action(self, succeeds: bool) -> str:
        """What PAM does next: a word, or how many rules it jumps over."""
        if self.control in _WORDS:
            return _WORDS[self.control][not succeeds]
        return self._actions.get("success" if succeeds else "auth_err", self._actions.get("default", "bad"))

    @property
    def _actions(self) -> dict[str, str]:
        return dict(re.findall(r"(\w+)\s*=\s*(\w+)", self.control))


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

    def find(self, name: str, vendors: bool = False) -> Path | None:
        """With `vendors`, only theirs."""
        folders = (self.own, self.root / "usr/lib/pam.d", self.root / "usr/etc/pam.d")[vendors:]
        return next((folder / name for folder in folders if (folder / name).is_file()), None)

    def expand(self, rule: Rule, kind: str, substacks: bool = True, depth: int = 0) -> Iterator[Rule]:
        """The rule itself, or all that it includes."""
        if not rule.includes or (rule.control == "substack" and not substacks):
            yield rule
            return
        for inner in self.included(rule, kind, depth):
            yield from self.expand(inner, kind, substacks, depth + 1)

    def included(self, rule: Rule, kind: str, depth: int = 0) -> list[Rule]:
        path = self.find(rule.target)
        if not path or depth > _MAX_DEPTH:
            raise RefusedError(f"the PAM file {rule.target} is missing, or includes itself; repair {self.own}")
        return list(parse(path.read_text(errors="replace"), kind))
