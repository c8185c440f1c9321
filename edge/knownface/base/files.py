"""Private, atomic, checksummed files."""

import os
import struct
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from knownface.base.errors import DamagedError, StorageError, explain

_HEADER = struct.Struct(">9sHI")  # magic, format version, CRC-32 of the rest
_MAGIC = b"knownface"
_T = TypeVar("_T")


def write_atomically(path: Path, *parts: bytes, mode: int = 0o600) -> None:
    """Leave the old file or the whole new one, whenever power fails. Concurrent writers must hold `locked`."""
    # One fixed name, so that the next write wipes what a crash left behind.
    draft = path.with_name(f".{path.name}.new")
    try:
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if sys.platform != "win32" and os.geteuid() == 0:
                folder = path.parent.stat()
                os.fchown(file.fileno(), folder.st_uid, folder.st_gid)  # under sudo, the daemon still owns its files
                os.fchmod(file.fileno(), mode)
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        if sys.platform != "win32":
            with _opened(path.parent) as descriptor:
                os.fsync(descriptor)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        fix = "check its folder" if isinstance(error, FileNotFoundError | PermissionError) else "check the disk"
        raise StorageError(f"cannot write {path}: {error.strerror}; {fix}") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other writers out of a folder. The lock dies with its process, and needs no file."""
    if sys.platform == "win32":
        yield
    else:
        import fcntl

        with _opened(folder) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise StorageError(explain(error)) from None
    try:
        yield descriptor
    finally:
        os.close(descriptor)


class Record(Generic[_T]):
    """One struct in one versioned file. A missing file reads as the struct's defaults; a damaged one is an error."""

    def __init__(self, path: Path, kind: type[_T], version: int = 1) -> None:
        self.path = path
        self._kind = kind
        self._version = version

    def read(self) -> _T:
        try:
            data = memoryview(self.path.read_bytes())
        except FileNotFoundError:
            return self._kind()
        except OSError as error:
            raise StorageError(f"cannot read {self.path}: {error.strerror}; check its owner and the disk") from None
        with suppress(struct.error, msgspec.DecodeError):
            magic, version, checksum = _HEADER.unpack_from(data)
            body = data[_HEADER.size :]
            if magic == _MAGIC and checksum == zlib.crc32(body, version):
                if version > self._version:
                    raise StorageError(f"{self.path} was written by a newer knownface; upgrade this one")
                return msgspec.msgpack.decode(body, type=self._kind)
        raise DamagedError(f"{self.path} is damaged; move it aside, then restore a backup or start again")

    def write(self, value: _T) -> None:
        body = msgspec.msgpack.encode(value)
        write_atomically(self.path, _HEADER.pack(_MAGIC, self._version, zlib.crc32(body, self._version)), body)

    @contextmanager
    def edit(self) -> Iterator[_T]:
        """Read, change in place and write back, with no other writer in between. An exception writes nothing."""
        with locked(self.path.parent):
            value = self.read()
            yield value
            self.write(value)

    def stamp(self) -> tuple[int, ...]:
        return stamp(self.path)


def stamp(path: Path) -> tuple[int, ...]:
    """Something that differs after every write."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size
