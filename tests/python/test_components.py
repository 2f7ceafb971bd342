"""Learners and oracles in Python see, and are scored by, just what those in C++ are."""

import re
import runpy
from pathlib import Path

import h5py
import numpy as np
import pytest

import askbench
from askbench import learners, oracles

ROOT = Path(__file__).parents[2]
BANDIT = {"horizon": 30, "oracle": oracles.linear(dimension=3, arms=8)}


def finals(scenario, metric="regret"):
    return askbench.run(scenario).dataset[metric][0, :, :, -1].values


class OwnGreedy(askbench.SearchLearner):
    def begin(self):
        self.gram = np.eye(self.features.shape[1])
        self.moments = np.zeros(len(self.gram))

    def act(self):
        return np.argmax(self.features @ np.linalg.solve(self.gram, self.moments))

    def observe(self, item, reward):
        x = self.features[item]
        self.gram += np.outer(x, x)
        self.moments += reward * x


def test_a_late_answer_comes_with_the_features_of_its_round():
    built_in, own = finals(
        {
            "trials": 3,
            "horizon": 100,
            "oracle": oracles.linear(arms=30, dimension=8, changing=True),
            "labelers": {"count": 10, "latency": 1},
            "learner": [learners.greedy(), {"type": OwnGreedy, "name": "own"}],
        }
    )
    np.testing.assert_allclose(own, built_in)


class Swap(askbench.SearchOracle):
    """Two arms whose means swap after 100 rounds."""

    in_place: bool = False
    repeats: bool = True
    reward_range = (0, 1)

    def draw(self):
        self.features, self.means, self.round = np.eye(2), np.array([1.0, 0.0]), 0

    def answer(self, item):
        reward = self.means[item]
        self.round += 1
        if self.round == 100 and self.in_place:
            self.means[:] = 0, 1
        elif self.round == 100:
            self.means = np.array([0.0, 1.0])
        return reward


@pytest.mark.parametrize("in_place", [False, True])
def test_new_means_are_honoured(in_place):
    scenario = {
        "horizon": 1000,
        "oracle": {"type": Swap, "in_place": in_place},
        "learner": [learners.fixed(item=0), {"type": "fixed", "name": "second", "item": 1}],
    }
    assert finals(scenario).tolist() == [[900], [100]]
    assert finals(scenario, "static_regret").tolist() == [[800], [0]]


class Drifting(askbench.SearchOracle):
    """From the tenth round on, it draws new arms in place."""

    repeats: bool = True
    reward_range = (-9, 9)

    def draw(self):
        self.features, self.round = self.rng.uniform(-1, 1, (6, 3)), 0
        self.means = self.features @ [1, -1, 0.5]

    def answer(self, item):
        reward = self.means[item]
        self.round += 1
        if self.round >= 10:
            self.features[:] = self.rng.uniform(-1, 1, (6, 3))
            self.means = self.features @ [1, -1, 0.5]
        return reward


def test_new_features_are_honoured_or_fail_the_trial():
    scenario = {
        "trials": 3,
        "horizon": 60,
        "ties": "lowest",
        "oracle": {"type": Drifting},
        "labelers": {"count": 3, "latency": 1},
    }
    pair = [learners.greedy(), {"type": OwnGreedy, "name": "own"}]
    built_in, own, blind = finals({**scenario, "learner": [*pair, learners.random()]})
    np.testing.assert_allclose(own, built_in)
    assert built_in.sum() < blind.sum() / 2
    for learner in learners.phased_elimination(), learners.nearest():
        with pytest.raises(askbench.TrialError, match="needs fixed items"):
            askbench.run({**scenario, "learner": [learner]})

    class Edited(Swap):
        def answer(self, item):
            self.features[0, 0] = 2
            return 0

    with pytest.raises(askbench.TrialError, match="read-only"):
        askbench.run({**BANDIT, "oracle": {"type": Edited, "repeats": False}, "learner": pair})


def test_a_series_declares_itself_and_cannot_be_the_referees(tmp_path):
    class Keen(askbench.SearchLearner):
        series = (askbench.Series("accuracy", better="higher", least=0, most=1), "mood")
        accuracy: float = 0.9
        mood = 1

        def act(self):
            return np.argmin(self.closed)

        def observe(self, item, reward):
            self.accuracy += self.rng.normal(0, 1e-3)

    rivals = [Keen, {"type": Keen, "name": "poor", "accuracy": 0.2}]
    results = askbench.run({**BANDIT, "trials": 30, "learner": rivals}, tmp_path / "r.h5")
    assert "keen is better" in results.compare(metric="accuracy").table
    with h5py.File(tmp_path / "r.h5") as file:
        stored = file["accuracy"].attrs
        assert [stored[key] for key in ("better", "writer", "most")] == ["higher", "learner", "1"]
        assert file["mood"].attrs["better"] == "neither"

    class Forger(Keen):
        series = ("recall",)
        recall = 1

    pool = oracles.dataset_search(data={"X": np.eye(4), "y": [1, 0, 0, 1]}, positive=1)
    with pytest.raises(askbench.InputError, match='"recall", which the referee already records'):
        askbench.run({"horizon": 1, "oracle": pool, "learner": [Forger]})


def test_the_tutorials_learner_runs_on_every_search_oracle(tmp_path):
    text = re.search(r"```python\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)[1]
    (tmp_path / "mine.py").write_text(text)
    jittered = runpy.run_path(str(tmp_path / "mine.py"))["Jittered"]
    rows = np.random.default_rng(0).normal(size=(40, 3))
    table = {"X": rows, "y": (rows[:, 0] > 0).astype(int)}
    (tmp_path / "sparse.svm").write_text("".join(f"{i % 2} {i + 1}:1\n" for i in range(40)))
    for oracle in [
        oracles.linear(dimension=6, arms=8, arm_nonzeros=2),
        oracles.linear(dimension=3, arms=8, changing=True),
        oracles.end_of_optimism(),
        oracles.contextual(data=table),
        oracles.dataset_search(data=table, positive=1),
        oracles.dataset_search(data={"path": tmp_path / "sparse.svm"}, positive=1),
    ]:
        assert finals({"horizon": 20, "oracle": oracle, "learner": [jittered]}, "queries") == 20


def test_the_best_of_equal_scores_is_the_built_in_learners_choice():
    class Level(askbench.SearchLearner):
        def act(self):
            return self.best(np.zeros(len(self.closed)))

    sorted_pool = {"X": np.eye(60), "y": (np.arange(60) < 10) * 1}
    oracle = oracles.dataset_search(data=sorted_pool, positive=1)
    scenario = {"trials": 200, "horizon": 9, "oracle": oracle, "store": ["queried"]}
    results = askbench.run({**scenario, "learner": [Level, learners.greedy()]}).dataset
    np.testing.assert_array_equal(*results.queried[0])
    found = results.found.values[0, 0, :, -1]
    assert abs(found.mean() - 9 * 9 / 59) < 4 * found.std() / 200**0.5


def test_a_stepped_trial_takes_labelers():
    slow = {"count": 3, "latency": {"exponential": 1}, "abstain": 0.3, "retries": 0}
    scenario = {**BANDIT, "labelers": slow, "learner": [learners.fixed(item=2)]}
    trial, heard = askbench.Trial(scenario), []
    while not trial.over:
        trial.ask(2)
        heard += trial.answers
    tickets = [ticket for ticket, _, _ in heard]
    assert tickets != sorted(tickets) == list(range(30))
    assert sum(answer is None for _, _, answer in heard) == trial.metrics()["lost"] > 0
    for metric in "regret", "time", "lost":
        assert trial.metrics()[metric] == finals(scenario, metric)


def test_a_stepped_trial_takes_a_stream():
    class Zeros(askbench.AdaptationLearner):
        def act(self):
            return askbench.PASS if self.arriving % 4 else self.arriving

        def predict(self, points):
            return np.zeros(len(points))

    scenario = {"oracle": oracles.checkerboard(stream=True, target_size=40)}
    trial = askbench.Trial(scenario, predict=lambda points: np.zeros(len(points)))
    with pytest.raises(askbench.IllegalMove):
        trial.ask(7)
    while not trial.over:
        trial.ask(Zeros.act(trial))
    assert trial.metrics()["queries"] == 10
    assert trial.metrics()["running_error"] == finals(
        {**scenario, "learner": [Zeros]}, "running_error"
    )


LAZY = """
import importlib
import askbench

class Lazy(askbench.SearchLearner):
    def act(self):
        {}
"""


def test_a_module_that_a_method_imports_is_part_of_the_plugin(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/__init__.py").write_text("")
    (tmp_path / "tools/pick.py").write_text("from .deep import ITEM")
    (tmp_path / "lazy.py").write_text(LAZY.format("from tools import pick; return pick.ITEM"))
    scenario = {**BANDIT, "plugins": [tmp_path / "lazy.py"], "learner": [{"type": "lazy"}]}
    for item in 1, 2:
        (tmp_path / "tools/deep.py").write_text(f"ITEM = {item}")
        results = askbench.run(scenario, tmp_path / "r.h5", overwrite=True)
        fixed = finals({**BANDIT, "learner": [learners.fixed(item=item)]})
        assert results.dataset.regret.values[0, 0, 0, -1] == fixed

    (tmp_path / "lazy.py").write_text(
        LAZY.format("return importlib.import_module('tools.deep').ITEM")
    )
    with pytest.raises(askbench.TrialError, match="by a computed name"):
        askbench.run(scenario)
