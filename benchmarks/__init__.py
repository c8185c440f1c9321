"""Measurements. Run each from the top of the repository: python -m benchmarks.NAME."""

from knownface.base.libraries import configure_libraries

configure_libraries()
