"""A learner and an oracle in each family. Name this file in a scenario's `plugins`."""

from collections.abc import Callable
from typing import Any

import numpy as np

import askbench


class MeanGreedy(askbench.SearchLearner):
    """Plays the arm with the best mean so far, counting one imagined reward for each."""

    optimism: float = 1.0
    series = ("best_mean",)

    def begin(self) -> None:
        self.plays = np.ones(self.features.shape[0])
        self.means = self.optimism * self.plays

    def act(self) -> int:
        return self.best(self.means)

    def observe(self, item: int, reward: float) -> None:
        self.plays[item] += 1
        self.means[item] += (reward - self.means[item]) / self.plays[item]

    @property
    def best_mean(self) -> float:
        return float(self.means.max())


class Coins(askbench.SearchOracle):
    """Each arm pays 1 with a chance of its own."""

    arms: int = 10
    reward_range = (0, 1)
    series = ("paid",)

    def draw(self) -> None:
        self.features = np.eye(self.arms)
        self.means = self.rng.random(self.arms)
        self.paid = 0.0

    def answer(self, item: int) -> float:
        reward = float(self.rng.random() < self.means[item])
        self.paid += reward
        return reward


class NearestLabel(askbench.AdaptationLearner):
    """Asks the target's rows in order, and predicts the nearest label bought."""

    def begin(self) -> None:
        self.asked = -1
        self.labels: dict[int, Any] = {}

    def act(self) -> int:
        self.asked = self.asked + 1 if self.arriving is None else self.arriving
        return self.asked

    def observe(self, item: int, label: Any) -> None:
        self.labels[item] = label

    def predict(self, points: Any) -> Any:
        if not self.labels:
            return np.zeros(len(points))
        gaps = ((points[:, None] - self.target[list(self.labels)]) ** 2).sum(axis=2)
        return np.array(list(self.labels.values()))[gaps.argmin(axis=1)]


class Blobs(askbench.AdaptationOracle):
    """A Gaussian cloud that moves along a wavy boundary."""

    shift: float = 2.0

    def draw(self) -> None:
        self.source, self.source_labels = self.sample(300, 0)
        self.target, self.target_labels = self.sample(100, self.shift)
        self.test, self.test_labels = self.sample(200, self.shift)

    def sample(self, size: int, centre: float) -> tuple[Any, Any]:
        points = self.rng.normal([centre, 0], size=(size, 2))
        return points, points[:, 1] > np.sin(points[:, 0])


class ByPopularity(askbench.CoverLearner):
    """Orders the items by how much each alone has covered."""

    def begin(self) -> None:
        self.totals = np.zeros(self.items)

    def act(self) -> Any:
        return np.argsort(-self.totals, kind="stable")

    def observe(self, order: list[int], objectives: list[askbench.Objective]) -> None:
        for objective in objectives:
            self.totals += objective.gains([])


class Shopping(askbench.CoverOracle):
    """Each customer wants two of the products, of which the later ones are more popular."""

    items: int = 8

    def objective(self) -> Callable[[list[int]], float]:
        weights = np.arange(1, self.items + 1) ** 2
        wanted = set(self.rng.choice(self.items, 2, replace=False, p=weights / weights.sum()))
        return lambda shown: len(wanted.intersection(shown)) / 2
