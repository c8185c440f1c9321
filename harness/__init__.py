"""What the tests and the benchmarks share: real programs, run as users run them, and simulated people."""

from knownface.base.libraries import configure_libraries

configure_libraries()
