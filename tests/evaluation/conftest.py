import pytest

from knownface_tools.evaluation.cache import remembering


@pytest.fixture(scope="session")
def eyes(models):
    """The gates show the same faces many times, and share what the networks made of them."""
    return remembering(models)
