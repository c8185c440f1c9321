"""Times as replies give them."""

from datetime import UTC, datetime


def when(unix_time: float) -> str:
    return datetime.fromtimestamp(unix_time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def local_time(unix_time: float) -> str:
    """In this computer's zone, with its offset."""
    return datetime.fromtimestamp(unix_time, UTC).astimezone().isoformat(" ", "seconds")
