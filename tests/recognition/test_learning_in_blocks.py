import numpy as np

from knownface.recognition.memory import Learner


def test_learning_in_blocks_is_the_incremental_rule():
    patterns = np.random.default_rng(0).choice(np.float32([-1, 1]), (150, 600))
    patterns[100] = patterns[3]
    one_by_one, together = Learner(600, 150), Learner(600, 150)
    assert sum(one_by_one.learn(pattern, 0.01) for pattern in patterns) == 149
    together.learn_all(patterns, 0.01)
    assert np.allclose(together.factor, one_by_one.factor, atol=1e-5)
