"""Evidence that a service shows PAM's messages: for a while it shows a code, which the administrator types back.

The code comes as two messages between others, so a program that keeps only the first or the last one shows no code.
It is no secret, and guards only against a mistake.
"""

import hashlib
import time

from knownface.base.errors import RefusedError
from knownface.commands.accounts import Login
from knownface_tools.login.services import shows_prompts

_TRIAL_S = 3600
_HALF_S = 2.0  # as long as a person has to follow a prompt


def begin(login: Login, service: str, account: str) -> None:
    if shows_prompts(login, service):
        raise RefusedError(f"{service} is known to show prompts; run: sudo knownface login enable {service}")
    if account not in login.accounts:
        raise RefusedError(f"no face is mapped to {account}; run: sudo knownface login map {account} NAME")
    login.services = [name for name in login.services if name != service]
    login.trials[service] = time.time()


def is_running(login: Login, service: str) -> bool:
    return service in login.trials and 0 <= time.time() - login.trials[service] < _TRIAL_S


def show_code(login: Login, service: str, locked: bool) -> None:
    code = _code(login, service, locked)
    print("Face login test", flush=True)
    for text in (f"Code starts {code[:3]}", f"Code ends {code[3:]}"):
        print(text, flush=True)
        time.sleep(_HALF_S)
    print("Test over; use the password", flush=True)


def conclude(login: Login, service: str, code: str) -> None:
    """Notes that the service shows prompts, if the code is one that it can have shown."""
    fix = f"run: sudo knownface login test --service {service}"
    if not is_running(login, service):
        raise RefusedError(f"{service} has had no test in the last hour; {fix}")
    codes = {_code(login, service, locked): locked for locked in (True, False)}
    if (locked := codes.get("".join(code.split()))) is None:
        raise RefusedError(f"that is not the code that {service} shows; give all six digits, or {fix}")
    login.insisted[service] = locked
    del login.trials[service]


def _code(login: Login, service: str, locked: bool) -> str:
    """A locked session has a code of its own, which proves that the service's messages show on a lock screen."""
    digest = hashlib.sha256(ascii((service, login.trials[service], locked)).encode()).digest()
    return f"{int.from_bytes(digest) % 10**6:06}"
