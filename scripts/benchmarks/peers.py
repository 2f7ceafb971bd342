"""Experiment frameworks, each on a job that is cut down until it can finish."""

from collections.abc import Callable
from functools import partial

import numpy as np
from alternatives import Array, checkerboard, unit_arms
from coba.learners import LinUCBLearner
from jobs import Job, arms
from mabwiser.mab import MAB, LearningPolicy
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.neighbors import KNeighborsClassifier
from vowpalwabbit import Workspace

ARMS, DIMENSION, TRIALS, ROUNDS = 100, 20, 5, 2000

Player = tuple[Callable[[], int], Callable[[int, float], object]]


def coba(features: Array) -> Player:
    learner, actions = LinUCBLearner(1, ["a"]), list(map(tuple, features))
    return (
        lambda: actions.index(learner.predict(None, actions)[0]),
        lambda arm, reward: learner.learn(None, actions[arm], reward, 1),
    )


def mabwiser(features: Array) -> Player:
    """It has a model for each arm, so there is one arm, and the items are its contexts."""
    bandit = MAB([0], LearningPolicy.LinUCB(alpha=1.0, l2_lambda=1.0))
    bandit.fit([0], [0], np.zeros((1, DIMENSION)))
    return (
        lambda: int(np.argmax([each[0] for each in bandit.predict_expectations(features)])),
        lambda arm, reward: bandit.partial_fit([0], [reward], features[[arm]]),
    )


def vowpal_wabbit(features: Array) -> Player:
    """It has no OFUL. SquareCB is its nearest learner."""
    model, random = Workspace("--cb_explore_adf --squarecb --quiet"), np.random.default_rng(0)
    lines = ["| " + " ".join(f"{j}:{value:.6f}" for j, value in enumerate(x)) for x in features]
    chances = np.empty(ARMS)

    def act() -> int:
        chances[:] = model.predict(lines)
        return int(random.choice(ARMS, p=chances / chances.sum()))

    def observe(arm: int, reward: float) -> None:
        model.learn([*lines[:arm], f"0:{-reward}:{chances[arm]} {lines[arm]}", *lines[arm + 1 :]])

    return act, observe


def bandit_job(begin: Callable[[Array], Player]) -> Job:
    def regret() -> float:
        random, total = np.random.default_rng(0), 0.0
        for _ in range(TRIALS):
            features, rewards = unit_arms(random, ARMS, DIMENSION)
            act, observe = begin(features)
            for noise in random.normal(0, 0.1, ROUNDS):
                arm = act()
                observe(arm, rewards[arm] + noise)
                total += rewards.max() - rewards[arm]
        return total / TRIALS

    return Job(arms(ARMS, DIMENSION, TRIALS, ROUNDS).scenario, regret)


def margin_sampling() -> float:
    random, errors = np.random.default_rng(0), []
    for _ in range(TRIALS):
        source, target, test = map(partial(checkerboard, random), (0, 1, 1), (3200, 1200, 5000))
        points = np.concatenate([source[0], target[0]])
        labels = np.concatenate([source[1], np.full(len(target[1]), np.nan)])
        model = SklearnClassifier(KNeighborsClassifier(7), classes=[0, 1], random_state=0)
        strategy = UncertaintySampling("margin_sampling", random_state=0)
        for _ in range(200):
            (row,) = strategy.query(points, labels, model)
            labels[row] = target[1][row - len(source[1])]
        errors.append(np.mean(model.fit(points, labels).predict(test[0]) != test[1]))
    return float(np.mean(errors))


UNCERTAINTY = {
    "trials": TRIALS,
    "horizon": 200,
    "record": 1,
    "metrics": ["error"],
    "oracle": {"type": "checkerboard"},
    "learner": [{"type": "uncertainty"}],
}

PEERS: dict[str, Callable[[], Job]] = {
    "coba": partial(bandit_job, coba),
    "mabwiser": partial(bandit_job, mabwiser),
    "vowpalwabbit": partial(bandit_job, vowpal_wabbit),
    "scikit-activeml": partial(Job, UNCERTAINTY, margin_sampling),
}
