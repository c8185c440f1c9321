"""How each of our programs starts and fails."""

import sys
from collections.abc import Callable
from typing import NoReturn

from knownface.base.errors import KnownfaceError, explain
from knownface.base.libraries import configure_libraries


def run_program(work: Callable[[], object]) -> NoReturn:
    """Run it, and turn a fault that the user can fix into one line and the exit status 1."""
    configure_libraries()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        work()
    except (KnownfaceError, OSError) as error:
        sys.exit(f"error: {explain(error)}".replace("\n", "\\n"))
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0)
