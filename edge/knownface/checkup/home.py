"""The checks that need only a home's files and the clock."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from functools import partial

from knownface.audit.database import AuditLog
from knownface.base.address import Address
from knownface.base.errors import RefusedError
from knownface.base.home import Home, models_folder
from knownface.base.network_time import is_synchronised
from knownface.checkup.findings import Check, Verdict, judge
from knownface.gallery import reports
from knownface.gallery.store import Store
from knownface.keys.keyring import Keyring

_MIN_FREE_MIB = 100


def home_checks(home: Home) -> dict[str, Check]:
    checks = {"gallery": _gallery, "permissions": _permissions, "keys": _keys, "clock": _clock, "disk": _disk}
    return {name: partial(check, home) for name, check in checks.items()}


def models_verdict(home: Home) -> Verdict:
    """For models that have loaded."""
    return "ok", "none needed" if home.settings.profile == "paper" else f"loaded from {models_folder()}"


def broker_verdict(home: Home, verb: str) -> Verdict:
    if not home.settings.mqtt.broker:
        return "ok", "none is set; follow events with: knownface watch"
    address = Address.of(home.settings.mqtt)
    private = address.tls or address.host in ("localhost", "127.0.0.1", "::1")
    return judge(private, f"{verb} {address}", "names cross the network in the clear, so use mqtts://")


def _gallery(home: Home) -> Iterator[Verdict]:
    store = Store(home)
    people = reports.people(store.read(), store.profile)
    AuditLog(home.folder).latest(1)
    count = f"{len(people)} of {home.settings.gallery.capacity} people"
    yield judge(bool(people), count, "start with: knownface enroll NAME")
    if weak := sum(bool(person.warnings) for person in people):
        yield "warning", f"{weak} weakly enrolled or with a look-alike; see: knownface calibrate"


def _permissions(home: Home) -> Iterator[Verdict]:
    folder = home.folder
    owner = folder.stat().st_uid
    for path in [home.config, *folder.glob("*.bin"), *folder.glob("audit.db")]:
        if path.stat().st_uid != owner and path != home.config:
            raise RefusedError(f"{path} has another owner than its folder; run: chown -R {owner} {folder}")
        secret = path != home.config or home.settings.mqtt.password or "@" in home.settings.mqtt.broker
        if secret and path.stat().st_mode & 0o044 and folder.stat().st_mode & 0o011:
            raise RefusedError(f"other users can read {path}; run: chmod 700 {folder}")
    if folder.stat().st_mode & 0o022:
        raise RefusedError(f"other users can replace the gallery; run: chmod 700 {folder}")
    yield "ok", f"{folder} is private"


def _keys(home: Home) -> Iterator[Verdict]:
    yield "ok", f"{len(Keyring(home.folder).keys.paired)} paired"


def _clock(home: Home) -> Iterator[Verdict]:
    trusted = is_synchronised() or home.settings.door.trust_clock
    fix = "door rules with hours or dates stay shut until it is, so run: timedatectl set-ntp true"
    yield judge(trusted, f"{time.strftime('%Y-%m-%d %H:%M %Z')}{'' if trusted else ', not synchronised'}", fix)


def _disk(home: Home) -> Iterator[Verdict]:
    try:
        with tempfile.TemporaryFile(dir=home.folder, buffering=0) as file:
            file.write(bytes(4096))
    except OSError as error:
        raise RefusedError(f"cannot write in {home.folder}: {error.strerror}; free space, or check the card") from None
    free = shutil.disk_usage(home.folder).free >> 20
    yield judge(free >= _MIN_FREE_MIB, f"{free} MiB free", "free some space")
