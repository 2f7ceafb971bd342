"""A scikit-learn classifier with a scikit-activeml query strategy, against the built-in learners.

pip install scikit-activeml && python activeml.py
"""

from typing import Any

import numpy as np
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

import askbench


class MarginSampling(askbench.AdaptationLearner):
    """Asks the target point whose two likeliest classes are closest."""

    def begin(self) -> None:
        self.points = np.vstack([self.source, self.target])
        self.labels = np.concatenate([self.source_labels, np.full(len(self.target), np.nan)])
        self.open = list(range(len(self.source), len(self.points)))
        self.strategy = UncertaintySampling(
            "margin_sampling", random_state=self.rng.integers(2**31)
        )

    def fitted(self) -> Any:
        model = LogisticRegression(max_iter=1000)
        return SklearnClassifier(model, classes=range(len(self.classes)), random_state=0).fit(
            self.points, self.labels
        )

    def act(self) -> int:
        (row,) = self.strategy.query(
            self.points, self.labels, self.fitted(), fit_clf=False, candidates=self.open
        )
        self.open.remove(row)
        return int(row) - len(self.source)

    def observe(self, item: int, label: int) -> None:
        self.labels[len(self.source) + item] = label

    def predict(self, points: Any) -> Any:
        return self.fitted().predict(points)


if __name__ == "__main__":
    digits = load_digits()
    scenario = {
        "trials": 5,
        "horizon": 20,
        "record": 1,
        "metrics": ["error"],
        "oracle": askbench.oracles.biased_shift(
            data={"X": digits.data / 16, "y": digits.target}, strength=6
        ),
        "learner": [
            MarginSampling,
            askbench.learners.uncertainty(predictor="logistic"),
            askbench.learners.source_only(predictor="logistic"),
        ],
    }
    print(askbench.run(scenario))
