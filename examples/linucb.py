"""MABWiser's LinUCB against the built-in OFUL, on the same seeds.

pip install mabwiser && python linucb.py
"""

import numpy as np
from mabwiser.mab import MAB, LearningPolicy

import askbench


class Mabwiser(askbench.SearchLearner):
    """MABWiser has a model for each arm, so there is one arm, and the items are its contexts."""

    alpha: float = 1.0

    def begin(self) -> None:
        self.bandit = MAB([0], LearningPolicy.LinUCB(alpha=self.alpha, l2_lambda=1.0))
        self.bandit.fit([0], [0], np.zeros((1, self.features.shape[1])))

    def act(self) -> int:
        scores = [each[0] for each in self.bandit.predict_expectations(self.features)]
        return self.best(scores)

    def observe(self, item: int, reward: float) -> None:
        self.bandit.partial_fit([0], [reward], self.features[[item]])


if __name__ == "__main__":
    features = np.random.default_rng(0).normal(size=(20, 4))
    scenario = {
        "trials": 5,
        "horizon": 100,
        "metrics": ["regret"],
        "oracle": askbench.oracles.linear(features=features, theta=[0.5, -0.2, 0.1, 0], noise=1),
        "learner": [Mabwiser, askbench.learners.oful(radius=1), askbench.learners.random()],
    }
    print(askbench.run(scenario))
