"""Faults that a user can fix. Each message is one line that names the cause and the fix."""

import os


class KnownfaceError(Exception):
    """The root of them all. A `code` lets a program offer the fix; the id of the person concerned may follow it."""

    def __init__(self, message: object = "", code: str = "") -> None:
        super().__init__(message)
        self.code = code


class SettingsError(KnownfaceError):
    """config.toml or an option holds something unusable."""


class FootageError(KnownfaceError):
    """A clip or photo cannot be read."""


class CameraError(KnownfaceError):
    """A live source gives no frames."""

    def __init__(self, state: str, message: str) -> None:
        super().__init__(message)
        self.state = state


class ModelError(KnownfaceError):
    """A model is missing or damaged."""


class StorageError(KnownfaceError):
    """A file in the home cannot be read or written."""


class DamagedError(StorageError):
    """A file fails its checksum."""


class RefusedError(KnownfaceError):
    """A request was understood and turned down. Nothing changed."""


class RemovedError(RefusedError):
    """A backup holds someone who has been removed since."""

    def __init__(self) -> None:
        super().__init__("removed since the backup was made, so left out")


class UnreachableError(KnownfaceError):
    """A daemon, broker or device did not answer."""


def explain(error: KnownfaceError | OSError) -> str:
    """One line for the user, also where the fault is the system's."""
    if isinstance(error, KnownfaceError):
        return str(error)
    place = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
    return f"{place}{error.strerror or error}; check the path, its permissions and the disk"
