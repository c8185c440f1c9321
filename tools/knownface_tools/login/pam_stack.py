"""Add face login to one service's PAM file, and take it out again."""

import re
import sys
from pathlib import Path

from knownface.base.errors import RefusedError
from knownface.base.files import write_atomically
from knownface_tools.login.locality import REMOTE_SERVERS

_COMMENT = "# Face login. Take it out with: knownface login disable\n"
_BLOCK = re.compile(re.escape(_COMMENT) + r".*knownface_tools\.login\.pam_helper.*\n")
_PASSWORD = re.compile(
    r"^[ \t]*(@include\s+common-auth|-?auth\s+(include|substack)\s+\S+|-?auth\s.*pam_unix\.so)", re.MULTILINE
)
_REQUIRED = re.compile(r"^[ \t]*-?auth\s+(?:required|requisite)\s+\S*?(\w+)\.so", re.MULTILINE)
_PART_OF_THE_PASSWORD = ("pam_unix", "pam_deny", "pam_permit", "pam_env", "pam_faildelay", "pam_ecryptfs")
_SHARED = ("common-", "system-", "password-auth", "other")


def lines(login_file: str) -> str:
    """A miss is ignored, so it never counts as a wrong password. -I keeps the caller's environment out."""
    if re.search(r"[\s\[\]#]", sys.executable + login_file):
        raise RefusedError(f"PAM cannot take the path {sys.executable}; install knownface under /opt")
    helper = f"{sys.executable} -I -m knownface_tools.login.pam_helper {login_file}"
    return f"{_COMMENT}auth [success=done default=ignore] pam_exec.so quiet quiet_log seteuid stdout {helper}\n"


def enable(pam_folder: Path, service: str, login_file: str) -> None:
    if service.startswith(REMOTE_SERVERS + _SHARED):
        raise RefusedError(f"{service} serves remote or many kinds of login; name one local service, such as login")
    path = _service_file(pam_folder, service)
    if not path.is_file() or path.is_symlink():
        raise RefusedError(f"{path} is not a PAM file of its own; name a service that has one")
    text = _BLOCK.sub("", path.read_text(errors="surrogateescape"))
    password = _PASSWORD.search(text)
    if not password:
        raise RefusedError(f"cannot see where {path} asks for the password; add the line in docs/login.md by hand")
    # A rule that skips over later lines would land somewhere else with ours among them.
    if re.search(r"^[ \t]*-?auth\s+\[[^]]*=\s*\d", text[: password.start()], re.MULTILINE):
        raise RefusedError(f"{path} has a rule that jumps; add the line in docs/login.md by hand, ahead of it")
    shared = pam_folder / "common-auth"
    later = text[password.start() :] + (shared.read_text(errors="replace") if shared.is_file() else "")
    if skipped := [module for module in _REQUIRED.findall(later) if module not in _PART_OF_THE_PASSWORD]:
        raise RefusedError(f"a face would skip {skipped[0]}, which {service} requires; move that ahead of the password")
    _write(path, text[: password.start()] + lines(login_file) + text[password.start() :])


def disable(pam_folder: Path, service: str) -> None:
    path = _service_file(pam_folder, service)
    text = path.read_text(errors="surrogateescape") if path.is_file() else ""
    if _BLOCK.search(text):
        _write(path, _BLOCK.sub("", text))


def _service_file(pam_folder: Path, service: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]*", service, re.ASCII):
        raise RefusedError(f"{service!r} is not a PAM service; give the name of a file in {pam_folder}")
    return pam_folder / service


def _write(path: Path, text: str) -> None:
    write_atomically(path, text.encode(errors="surrogateescape"), mode=path.stat().st_mode & 0o777)
