import pytest

from harness.reach import Reach
from knownface_tools.evaluation.cache import remembering


@pytest.fixture(scope="package")
def reach(footage, models):
    return Reach(footage, remembering(models))
