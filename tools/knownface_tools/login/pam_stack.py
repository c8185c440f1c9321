"""Add face login to one service's PAM file, and take it out again."""

import hashlib
import re
import sys
from pathlib import Path

from knownface.base.errors import RefusedError, SettingsError
from knownface.base.files import write_atomically
from knownface_tools.login.locality import REMOTE_SERVERS
from knownface_tools.login.pam_layouts import doubt_about, is_gate, may_precede_the_face
from knownface_tools.login.pam_rules import BLOCK, COMMENT, HELPER, PamFolders, Rule, parse
from knownface_tools.login.services import LOCK_SCREENS

_BY_HAND = "# Face login, added by hand for the rules {}. Take it out by hand.\n"
_GATE = "[success=ignore ignore=ignore default="
_JUMP = re.compile(r"^[^#\n]*\[[^]#]*=\s*\d", re.MULTILINE)
_WRAPPER = "# Made by knownface. It includes the stock rules, so that their updates still apply.\n" + "".join(
    f"{kind} include {{0}}\n" for kind in ("auth", "account", "password", "session")
)
_SHARED = ("common-", "system-", "password-auth", "postlogin", "other", "remote")
# Not all of them ask for a password, and GDM shows no messages from those that run beside it.
_NO_PASSWORD = re.compile(r"-(autologin|greeter|launch-environment|fingerprint|smartcard)|^(runuser|systemd-user|cron)")
_CHECKS = """\
First check these things in that file and in the files that it includes:
- The right password is always enough. A face skips every later auth rule, a second factor too.
- These lines repeat each later check that must hold for a face. If not, move that check ahead of them first.
- No earlier rule jumps over the place where these lines go.
- At a lock screen, each earlier rule that must hold is requisite, as a face opens the screen through logind.
Keep a root shell open until you have seen a wrong password refused. Then run the same command again."""


class UnknownStackError(RefusedError):
    """A stack that only the administrator may edit. `advice` has the lines to add, and what to check."""

    def __init__(self, cause: str, service: str, advice: str) -> None:
        super().__init__(f"{cause}; use the password there, or see the lines that `login enable {service}` prints")
        self.advice = advice


def helper_command(login_file: str) -> list[str]:
    """-I keeps the caller's environment out."""
    return [sys.executable, "-I", "-m", HELPER, login_file]


def enable(folders: PamFolders, service: str, login_file: str) -> None:
    path = _service_file(folders, service)
    text = with_face(folders, service, login_file)
    if text != _read(path):
        _write(path, text)


def is_current(folders: PamFolders, service: str, login_file: str) -> bool:
    """Whether the file holds what `enable` would write now. Raises if that would refuse."""
    return _read(_service_file(folders, service)) == with_face(folders, service, login_file)


def disable(folders: PamFolders, service: str) -> bool:
    """Says whether the file is now free of face login's lines.

    Lines that were added by hand stay. So do those behind a jump, which would land somewhere else without them.
    """
    path = _service_file(folders, service)
    text = _read(path)
    blocks = [*BLOCK.finditer(text)]
    if blocks and not path.is_symlink() and not _JUMP.search(BLOCK.sub("", text[: blocks[-1].start()])):
        text = BLOCK.sub("", text)
        if _is_wrapper(text):
            path.unlink()
        else:
            _write(path, text)
    return HELPER not in text


def with_face(folders: PamFolders, service: str, login_file: str) -> str:
    """The text of the service's file with face login in it."""
    check_service(folders, service)
    path = _service_file(folders, service)
    text = BLOCK.sub("", _read(path))
    if not path.exists() or _is_wrapper(text):  # an upgrade may have brought a vendor's file
        text = _WRAPPER.format(_stock_file(folders, service))
    rules = [*parse(text, "auth")]
    stack = [*folders.expand(rules, "auth")]
    # A file with no account rule falls back on those of "other", which one of ours would put an end to.
    has_account = any(HELPER not in rule.arguments for rule in folders.expand(parse(text, "account"), "account"))
    by_hand = any(HELPER in rule.arguments for rule in rules)
    doubt = (
        "lines for face login that were added by hand, and not for its present rules" if by_hand else doubt_about(stack)
    )
    if not doubt:
        password = next(rule for rule in rules if not may_precede_the_face(rule) and [*folders.expand([rule], "auth")])
        ahead, first = text[: password.start], rules[: rules.index(password)]
        # A lock screen is opened through logind, so a rule that fails and lets the stack go on would not hold.
        passed_by = [rule for rule in first if rule.control != "requisite" and service in LOCK_SCREENS]
        skipped = [*passed_by, *folders.expand(rules[len(first) :], "auth")]
        if not _JUMP.search(ahead):
            return ahead + COMMENT + _lines(service, skipped, has_account, login_file) + text[password.start :]
        doubt = "a rule that jumps, ahead of the password"
    lines = _BY_HAND.format(_fingerprint(stack)) + _lines(service, stack, has_account, login_file)
    if lines in text and text == _read(path):
        return text
    if path.exists():
        place = f"Put these lines in {path}, just ahead of the password's rules, in place of any older ones:"
    else:
        place, lines = f"Make {path} with these lines:", lines + text.partition("\n")[2]
    raise UnknownStackError(f"the PAM stack of {service} has {doubt}", service, f"{place}\n\n{lines}\n{_CHECKS}")


def check_service(folders: PamFolders, service: str) -> None:
    """Refuses a service that must never take a face, whatever its stack holds and whatever its program shows."""
    path = _service_file(folders, service)
    if service.startswith(REMOTE_SERVERS + _SHARED):
        raise RefusedError(f"{service} serves remote or many kinds of login; name one local service, such as login")
    if _NO_PASSWORD.search(service):
        raise RefusedError(f"{service} is not where a password is asked for; name that service, such as gdm-password")
    if service == "polkit-1" and (folders.root / "usr/lib/systemd/system/polkit-agent-helper.socket").exists():
        raise RefusedError("this polkit hides who is asking, so a remote user could be; use the password there")
    if path.is_symlink():
        raise RefusedError(f"{path} is not a PAM file of its own; name the service that it links to")
    if not path.exists():
        _stock_file(folders, service)


def _fingerprint(stack: list[Rule]) -> str:
    """Names the rules that an administrator has checked. Adding face login's own lines does not change it."""
    theirs = [rule for rule in stack if HELPER not in rule.arguments and not rule.control.startswith(_GATE)]
    words = [(rule.control, rule.target, rule.arguments.split()) for rule in theirs]
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:12]


def _is_wrapper(text: str) -> bool:
    included = re.search(r"include (\S+)", text)
    return bool(included and text == _WRAPPER.format(included[1]))


def _stock_file(folders: PamFolders, service: str) -> Path:
    # Plasma 5 on Debian has no file, and so gets the rules for all others.
    if path := folders.find(service, vendors=True) or (folders.find("other") if service == "kde" else None):
        return path
    raise RefusedError(f"there is no PAM service called {service}; see {folders.own} and /usr/lib/pam.d")


def _lines(service: str, skipped: list[Rule], has_account: bool, login_file: str) -> str:
    """A gate that fails jumps over the face. A miss is ignored, so it never counts as a wrong password."""
    if re.search(r"[\s\[\]#]", sys.executable + login_file):
        raise SettingsError(f"PAM cannot take the path {sys.executable}; install knownface under /opt")
    helper = " ".join(helper_command(login_file))
    gates = [*dict.fromkeys(f"{rule.target} {rule.arguments}".strip() for rule in skipped if is_gate(rule))]
    # Other services include this file, and must not start the helper through it.
    gates = [f"pam_succeed_if.so quiet service = {service}", *gates]
    lines = [f"auth {_GATE}{len(gates) - n}] {gate}" for n, gate in enumerate(gates)]
    lines += [f"auth [success=done default=ignore] pam_exec.so quiet quiet_log seteuid stdout {helper}"]
    lines += [f"account [default=ignore] pam_exec.so quiet quiet_log seteuid {helper} account"] * has_account
    return "\n".join(lines) + "\n"


def _service_file(folders: PamFolders, service: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]*", service, re.ASCII):
        raise RefusedError(f"{service!r} is not a PAM service; give the name of a file in {folders.own}")
    return folders.own / service


def _read(path: Path) -> str:
    return path.read_text(errors="surrogateescape") if path.is_file() else ""


def _write(path: Path, text: str) -> None:
    mode = path.stat().st_mode & 0o777 if path.exists() else 0o644
    write_atomically(path, text.encode(errors="surrogateescape"), mode=mode)
