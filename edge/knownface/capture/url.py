"""A camera's address as people paste it, with any character in its password."""

import re
from dataclasses import dataclass
from urllib.parse import quote

_HOST = r"(?:\[[0-9A-Za-z:.%]+\]|[\w.-]+)(?::\d*)?"
_USUAL = re.compile(rf"(?:(?P<login>[^/?]*)@)?(?P<host>{_HOST})(?P<rest>(?:/|\?\w+=).*)?", re.DOTALL)
# For a password with / or ? in it: the last @ that a host follows, but none in a query.
_LAST_AT = re.compile(rf"(?P<login>(?:(?!/[^@]*\?\w+=).)*)@(?P<host>{_HOST})(?P<rest>[/?].*)?", re.DOTALL)


@dataclass(frozen=True)
class Url:
    scheme: str
    login: str  # USER:PASSWORD, percent-encoded
    host: str
    rest: str

    @classmethod
    def of(cls, text: str) -> "Url":
        """An escape such as %23 is taken as one."""
        scheme, _, tail = text.strip().partition("://")
        match, other = _USUAL.fullmatch(tail), _LAST_AT.fullmatch(tail)
        # In me:a@b/c@10.0.0.2 the host is not b.
        if not match or (other and match["login"] and "." in other["host"] and "." not in match["host"]):
            match = other
        parts = match.groupdict("") if match else {"host": "", "rest": tail}
        rest = quote(parts["rest"], safe="!$%&'()*+,/:;=?@[\\]^`{|}\"<>", errors="surrogateescape")
        login = quote(parts.get("login", ""), safe="%:", errors="surrogateescape")
        return cls(scheme.lower(), login, parts["host"], rest)

    @property
    def name(self) -> str:
        """Only this much is safe to log. Before a stray @, what looks like a port may be the start of a password."""
        host = re.sub(r":\d*\Z", "", self.host) if "@" in self.rest else self.host
        return f"the stream at {host}" if host else "the stream"

    def text(self, with_login: bool = True) -> str:
        return f"{self.scheme}://{f'{self.login}@' if self.login and with_login else ''}{self.host}{self.rest}"
