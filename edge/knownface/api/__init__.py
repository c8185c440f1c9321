"""The Python API, which `import knownface` gives."""

from knownface.api.daemon import Daemon
from knownface.api.gallery import Gallery
from knownface.base.errors import KnownfaceError
from knownface.base.events import Event
from knownface.base.state import DaemonEvent, State
from knownface.commands.request import Changed
from knownface.gallery.reports import PersonSummary

__all__ = ["Changed", "Daemon", "DaemonEvent", "Event", "Gallery", "KnownfaceError", "PersonSummary", "State"]
