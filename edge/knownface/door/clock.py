"""The local time, where it can be believed."""

import sys
import time
from datetime import datetime

from knownface.base.network_time import is_synchronised


def trusted_now(always: bool) -> datetime | None:
    if sys.platform != "win32":
        time.tzset()  # or a running daemon would keep the zone that it started in
    return datetime.now() if always or is_synchronised() else None
