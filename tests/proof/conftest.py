import pytest

from harness.proof_trials import Trials


@pytest.fixture(scope="package")
def trials(footage, model_folder):
    """benchmarks/proof.py runs many more of each."""
    return Trials(footage, seed=1)
