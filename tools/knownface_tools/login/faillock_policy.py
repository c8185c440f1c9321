"""When pam_faillock locks an account out: its defaults, then faillock.conf, then the arguments of each of its rules."""

import math
import pwd
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from knownface_tools.login.pam_rules import PamFolders, Rule, parse
from knownface_tools.login.services import SCREENS

_DEFAULTS = {"deny": "3", "fail_interval": "900", "unlock_time": "600"}
_SETTINGS = (*_DEFAULTS, "root_unlock_time", "admin_group", "dir", "conf")
# The last two only decide who is exempt from a lockout. Here nobody is, which can only refuse more.
_IGNORED = ("preauth", "authsucc", "audit", "silent", "no_log_info", "nodelay", "even_deny_root", "local_users_only")
_LONGEST_S, _MOST_TRIES = 604800, 65535  # pam_faillock does not take larger numbers as they are written


class Policy(NamedTuple):
    tally: Path
    deny: int
    interval_s: int
    wait_s: float


def read_policies(folders: PamFolders, account: str) -> set[Policy]:
    """Those of every service, as logind does not say which one the lock screen uses. Raises on anything unknown."""
    rules = [rule for rule in _auth_rules(folders) if rule.module == "pam_faillock"]
    # An authfail rule only counts. It is the others that refuse the right password.
    return {_policy(folders.root, rule, account) for rule in rules if "authfail" not in rule.arguments.split()}


def _auth_rules(folders: PamFolders) -> Iterator[Rule]:
    for name in {path.name for folder in folders.all if folder.exists() for path in folder.iterdir()}:
        path = folders.find(name)
        text = path.read_text(errors="replace") if path else ""
        if name in SCREENS:  # what they include may be in any folder
            yield from folders.expand(parse(text, "auth"), "auth")
        elif "pam_faillock" in text:
            yield from parse(text, "auth")


def _policy(root: Path, rule: Rule, account: str) -> Policy:
    arguments = {name: value for name, _, value in (word.partition("=") for word in rule.arguments.split())}
    options = _DEFAULTS | {"dir": str(root / "var/run/faillock")} | _read_conf(root, arguments.get("conf")) | arguments
    if unknown := sorted(options.keys() - {*_SETTINGS, *_IGNORED}):
        raise ValueError(f"its option {unknown[0]} is not known")
    if not options["dir"].startswith("/"):
        raise ValueError("its dir is not an absolute path")
    waits = [options["unlock_time"]]
    if "root_unlock_time" in options and ("admin_group" in options or pwd.getpwnam(account).pw_uid == 0):
        waits.append(options["root_unlock_time"])
    wait_s = max(math.inf if wait == "never" else _number(wait, _LONGEST_S) or math.inf for wait in waits)
    deny, interval_s = _number(options["deny"], _MOST_TRIES), _number(options["fail_interval"], _LONGEST_S)
    return Policy((Path(options["dir"]) / account).resolve(), deny, interval_s, wait_s)


def _read_conf(root: Path, given: str | None) -> dict[str, str]:
    usual = (root / folder / "security/faillock.conf" for folder in ("etc", "usr/etc"))
    path = Path(given) if given is not None else next((path for path in usual if path.exists()), None)
    lines = path.read_text(errors="replace").split("\n") if path else []
    found = (re.fullmatch(r"([^\s=]+)\s*=?\s*(.*)", line.partition("#")[0].strip()) for line in lines)
    return {setting[1]: setting[2] for setting in found if setting}


def _number(text: str, most: int) -> int:
    if not re.fullmatch("[0-9]+", text) or int(text) > most:
        raise ValueError(f"its setting {text!r} is not a number up to {most}")
    return int(text)
