import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knownface.recognition.decision import MODES
from knownface.recognition.memory import Layout, Learner, Weights

seeds, counts = st.integers(0, 2**32 - 1), st.integers(1, 30)
N = 160


def learned(seed, count):
    rng = np.random.default_rng(seed)
    patterns = rng.choice([-1, 1], (count, N)).astype(np.int16)
    learner = Learner(N, count + 1)
    for pattern in patterns:
        learner.learn(pattern.astype(np.float32))
    return rng, patterns, learner


def noisy(rng, pattern):
    return (pattern * rng.choice([-1, 1], N, p=[0.25, 0.75])).astype(np.int16)


@given(seeds, counts)
def test_the_incremental_rule_is_the_pseudo_inverse_projection(seed, count):
    _, patterns, learner = learned(seed, count)
    weights = learner.weights(0, damping=1)
    assert weights.matrix.dtype == np.int16
    assert np.allclose(weights.matrix * weights.step, patterns.T @ np.linalg.pinv(patterns.T), atol=1e-4)


@given(seeds, counts, st.sampled_from([0.1, 1.0]))
def test_learned_patterns_are_fixed_points(seed, count, damping):
    _, patterns, learner = learned(seed, count)
    weights = learner.weights(0, damping)
    assert all(np.array_equal(weights.settle(pattern)[0], pattern) for pattern in patterns)


@given(seeds, counts)
def test_int16_recall_agrees_with_floats(seed, count):
    rng, patterns, learner = learned(seed, count)
    exact = learner.factor.T.astype(float) @ learner.factor
    exact[np.diag_indices(N)] *= 0.1
    weights, probe = learner.weights(0, 0.1), noisy(rng, patterns[0])
    assert np.allclose(weights.sums(probe) * weights.step, exact @ probe, atol=2e-3)
    tags = learner.weights(N - 10, 0.1)
    assert np.allclose(tags.sums(probe) * tags.step, (exact @ probe)[-10:], atol=2e-3)


@given(seeds, counts)
def test_updates_from_flipped_neurons_equal_full_sums(seed, count):
    rng, patterns, learner = learned(seed, count)
    weights = learner.weights(0, 0.1)
    state, sums = weights.settle(noisy(rng, patterns[0]))
    assert np.array_equal(sums, weights.matrix.astype(np.int64) @ state)


@given(seeds)
def test_recall_ends_in_a_rest_or_a_swing_whatever_the_weights(seed):
    rng = np.random.default_rng(seed)
    half = rng.integers(-1000, 1000, (24, 24))
    matrix = (half + half.T).astype(np.int16)
    state, sums = Weights(matrix, 1.0).settle(rng.choice([-1, 1], 24).astype(np.int16))
    following = np.where(sums > 0, 1, -1)
    assert np.array_equal(np.where(matrix @ following > 0, 1, -1), state)


def test_a_familiar_pattern_is_skipped():
    _, patterns, learner = learned(0, 5)
    assert not learner.learn(patterns[2].astype(np.float32))
    assert learner.count == 5


def test_a_pattern_is_receptor_void_carry_and_tag():
    pattern = Layout(receptor=2, tags=3, void=1, carry=True).pattern(np.array([1, -1]), tags=[2], carried=[0])
    assert pattern.tolist() == [1, -1, -1, 1, -1, -1, -1, -1, 1]


@pytest.mark.parametrize(
    ("mode", "nominated"),
    [("threshold", [2]), ("largest", [3]), ("vote", [0]), ("average", [1]), ("mix", [0, 1, 2, 3])],
)
def test_the_five_decision_modes(mode, nominated):
    frames = np.array([[0.9, 0.8, -1, -1], [0.9, 0.8, 0.1, -1], [-1, -0.1, 0.1, 0.5]])
    assert MODES[mode](frames, 1).tolist() == nominated
