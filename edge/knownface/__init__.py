"""Tell who is in front of a small camera. docs/python.md describes what is exported here; all else is internal."""

from knownface.base.version import VERSION

__version__ = VERSION
__all__ = ["Changed", "Daemon", "DaemonEvent", "Event", "Gallery", "KnownfaceError", "PersonSummary", "State"]

TYPE_CHECKING = False  # importing `typing` would slow every login
if TYPE_CHECKING:
    from knownface.api import Changed, Daemon, DaemonEvent, Event, Gallery, KnownfaceError, PersonSummary, State
else:

    def __getattr__(name: str) -> object:
        """Load the API at its first use, so that the small programs in this package start quickly."""
        if name not in __all__:
            raise AttributeError(f"module 'knownface' has no attribute {name!r}")
        import importlib

        return getattr(importlib.import_module("knownface.api"), name)
