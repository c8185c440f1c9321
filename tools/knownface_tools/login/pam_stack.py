"""Add face login to one service's PAM file, and take it out again."""

import re
import sys
from pathlib import Path

from knownface.base.errors import RefusedError
from knownface.base.files import write_atomically
from knownface_tools.login.locality import REMOTE_SERVERS
from knownface_tools.login.pam_factors import SKIPS, check_password_is_enough, gates_among
from knownface_tools.login.pam_rules import HELPER, PamFolders, parse
from knownface_tools.login.services import LOCK_SCREENS, NO_PROMPTS

_COMMENT = "# Face login. Take it out with: knownface login disable\n"
_BLOCK = re.compile(rf"{re.escape(_COMMENT)}(?:auth \[success=ignore .*\n)*.*{HELPER}.*\n(?:account .*{HELPER}.*\n)?")
_WRAPPER = "# Made by knownface. It includes the stock rules, so that their updates still apply.\n" + "".join(
    f"{kind} include {{0}}\n" for kind in ("auth", "account", "password", "session")
)
_SHARED = ("common-", "system-", "password-auth", "postlogin", "other")
# Not all of them ask for a password, and GDM shows no messages from those that run beside it.
_NO_PASSWORD = re.compile(r"-(autologin|greeter|launch-environment|fingerprint|smartcard)|^(runuser|systemd-user|cron)")


def helper_command(login_file: str) -> list[str]:
    """-I keeps the caller's environment out."""
    return [sys.executable, "-I", "-m", HELPER, login_file]


def enable(folders: PamFolders, service: str, login_file: str) -> None:
    path = _service_file(folders, service)
    text = with_face(folders, service, login_file)
    mode = path.stat().st_mode & 0o777 if path.exists() else 0o644
    write_atomically(path, text.encode(errors="surrogateescape"), mode=mode)


def is_current(folders: PamFolders, service: str, login_file: str) -> bool:
    """Whether the file holds what `enable` would write now. Raises if that would refuse."""
    return _read(_service_file(folders, service)) == with_face(folders, service, login_file)


def disable(folders: PamFolders, service: str) -> None:
    path = _service_file(folders, service)
    text, found = _BLOCK.subn("", _read(path))
    if found and _is_wrapper(text):
        path.unlink()
    elif found:
        write_atomically(path, text.encode(errors="surrogateescape"), mode=path.stat().st_mode & 0o777)


def with_face(folders: PamFolders, service: str, login_file: str) -> str:
    """The text of the service's file with face login in it."""
    _check_service(folders, service)
    path = _service_file(folders, service)
    if path.is_symlink():
        raise RefusedError(f"{path} is not a PAM file of its own; name the service that it links to")
    text = _BLOCK.sub("", _read(path))
    if not path.exists() or _is_wrapper(text):  # an upgrade may have brought a vendor's file
        text = _WRAPPER.format(_stock_file(folders, service))
    rules = list(parse(text, "auth"))
    asking = (
        rule for rule in rules if rule.module == "pam_unix" or (rule.includes and [*folders.expand(rule, "auth")])
    )
    if not (password := next(asking, None)):
        raise RefusedError(f"cannot see where {path} asks for the password; add the lines in docs/login.md by hand")
    ahead = text[: password.start]
    # A rule that skips over later lines would land somewhere else with ours among them.
    if any(rule.jumps for kind in ("auth", "account") for rule in parse(ahead, kind)):
        raise RefusedError(f"{path} has a rule that jumps; add the lines in docs/login.md by hand, ahead of it")
    first, rest = rules[: rules.index(password)], rules[rules.index(password) :]
    later = [inner for rule in rest for inner in folders.expand(rule, "auth")]
    # A lock screen is opened through logind, so a rule that fails and lets the stack go on would not hold.
    passed_by = [rule for rule in first if rule.control != "requisite" and service in LOCK_SCREENS]
    gates = gates_among(service, passed_by + later, first + later)
    check_password_is_enough(folders, service, rest)
    # A file with no account rule falls back on those of "other", which one of ours would put an end to.
    has_account = any([*folders.expand(rule, "account")] for rule in parse(text, "account"))
    return ahead + _block(service, gates, has_account, login_file) + text[password.start :]


def _check_service(folders: PamFolders, service: str) -> None:
    if service.startswith(REMOTE_SERVERS + _SHARED):
        raise RefusedError(f"{service} serves remote or many kinds of login; name one local service, such as login")
    if service in NO_PROMPTS:
        raise RefusedError(f"{service} {NO_PROMPTS[service]}, so no prompt could be followed; use the password there")
    if _NO_PASSWORD.search(service):
        raise RefusedError(f"{service} is not where a password is asked for; name that service, such as gdm-password")
    if service == "polkit-1" and (folders.root / "usr/lib/systemd/system/polkit-agent-helper.socket").exists():
        raise RefusedError("this polkit hides who is asking, so a remote user could be; use the password there", SKIPS)


def _is_wrapper(text: str) -> bool:
    included = re.search(r"include (\S+)", text)
    return bool(included and text == _WRAPPER.format(included[1]))


def _stock_file(folders: PamFolders, service: str) -> Path:
    # Plasma 5 on Debian has no file, and so gets the rules for all others.
    if path := folders.find(service, vendors=True) or (folders.find("other") if service == "kde" else None):
        return path
    raise RefusedError(f"there is no PAM service called {service}; see {folders.own} and /usr/lib/pam.d")


def _block(service: str, gates: list[str], has_account: bool, login_file: str) -> str:
    """A gate that fails jumps over the face. A miss is ignored, so it never counts as a wrong password."""
    if re.search(r"[\s\[\]#]", sys.executable + login_file):
        raise RefusedError(f"PAM cannot take the path {sys.executable}; install knownface under /opt")
    helper = " ".join(helper_command(login_file))
    # Other services include this file, and must not start the helper through it.
    gates = [f"pam_succeed_if.so quiet service = {service}", *gates]
    lines = [f"auth [success=ignore ignore=ignore default={len(gates) - n}] {gate}" for n, gate in enumerate(gates)]
    lines += [f"auth [success=done default=ignore] pam_exec.so quiet quiet_log seteuid stdout {helper}"]
    lines += [f"account [default=ignore] pam_exec.so quiet quiet_log seteuid {helper} account"] * has_account
    return _COMMENT + "\n".join(lines) + "\n"


def _service_file(folders: PamFolders, service: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]*", service, re.ASCII):
        raise RefusedError(f"{service!r} is not a PAM service; give the name of a file in {folders.own}")
    return folders.own / service


def _read(path: Path) -> str:
    return path.read_text(errors="surrogateescape") if path.is_file() else ""
