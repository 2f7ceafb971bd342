import json
import os
import runpy
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.stats

ROOT = Path(__file__).parents[2]
SUITES = sorted(path.stem for path in (ROOT / "scenarios" / "suites").glob("*.toml"))

SUITE = """
trials = 8
horizon = 10
metrics = ["regret"]
learner = [{ type = "fixed", name = "first" }, { type = "fixed", name = "second", item = 1 }]
entrant = { name = "guest" }

[[task]]
name = "uphill"
oracle = { type = "linear", features = [[1], [2]], theta = [1] }

[[task]]
name = "downhill"
horizon = 20
oracle = { type = "linear", features = [[1], [2]], theta = [-1] }

[[task]]
name = "absent"
oracle = { type = "contextual", data.path = "nowhere.csv" }
"""

PLUGIN = """
import askbench

class Mine(askbench.SearchLearner):
    fails: bool = False

    def act(self):
        assert not self.fails
        return int(self.rng.integers(2))

    def observe(self, item, reward):
        pass
"""


@pytest.fixture(autouse=True)
def suite(tmp_path):
    (tmp_path / "suite.toml").write_text(SUITE)


def test_learners_are_ranked_by_task_with_paired_intervals(askbench, tmp_path):
    arguments = ["leaderboard", "suite.toml", "--learner", "random", "-o", "out"]
    board = json.loads(askbench(*arguments, "--format", "json").stdout)
    rows = {(row["task"], row["learner"]): row for row in board["results"]}
    assert [rows["uphill", name]["rank"] for name in ("second", "guest", "first")] == [1, 2, 3]
    assert rows["downhill", "second"]["mean"] == rows["downhill", "second"]["less_leader"] == 20
    with h5py.File(tmp_path / "out" / "uphill.h5") as file:
        regret = file["regret"][0, :, :, -1]
    interval = scipy.stats.ttest_rel(regret[2], regret[1]).confidence_interval()
    guest = rows["uphill", "guest"]
    assert guest["less_leader"] + guest["less_leader_margin"] == pytest.approx(interval.high)
    assert {row["learner"]: (row["mean_rank"], row["first"]) for row in board["standings"]} == {
        "first": (2, 1),
        "second": (2, 1),
        "guest": (2, 0),
    }
    assert "Skipped absent: there is no nowhere.csv." in askbench(*arguments).stdout


def test_a_python_learner_can_enter_and_comes_last_if_it_fails(package, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    command = "askbench leaderboard suite.toml --plugin mine.py --learner mine --format json"
    for setting, status, rank in (("false", 0, 2), ("true", 1, 3)):
        arguments = [*command.split(), "--set", f"learner.guest.fails={setting}"]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        rows = [row for row in json.loads(done.stdout)["results"] if row["learner"] == "guest"]
        assert [(row["rank"], row["unfinished"]) for row in rows] == [(rank, 8 * status)] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("horizon = 1", "at least one [[task]]"),
        ("[[task]]\nhorizon = 1", "needs a `name`"),
        ("[[task]]\nname = '../a'", "without a slash"),
        ("task = [{ name = 'a' }, { name = 'a' }]", "no other task has"),
        ("[[task]]\nname = 'a'\nsweep.horizon = [1, 2]", "cannot be swept"),
        ("[[task]]\nname = 'a'\noracle.data.path = 'gone.csv'", "no task of this suite has its"),
    ],
)
def test_a_faulty_suite_is_refused(askbench, tmp_path, text, message):
    (tmp_path / "suite.toml").write_text(text)
    assert message in askbench("leaderboard", "suite.toml", status=2).stderr


def test_a_misspelt_suite_gets_a_hint(askbench):
    assert 'did you mean "cover"' in askbench("leaderboard", "covre", status=2).stderr


@pytest.mark.parametrize("name", SUITES)
def test_every_shipped_suite_runs_with_and_without_outside_data(askbench, name):
    bare = {key: value for key, value in os.environ.items() if key != "ASKBENCH_DATA"}
    for environment in (os.environ, bare):
        arguments = ["--set", "trials=1", "--set", "horizon=5", "--format", "json"]
        board = json.loads(askbench("leaderboard", name, *arguments, env=environment).stdout)
        assert board["results"]
        assert all(row["unfinished"] == 0 for row in board["results"])


def test_the_digits_are_prepared_from_either_kind_of_mat_file(tmp_path):
    prepare = runpy.run_path(ROOT / "scripts" / "prepare_digits.py")["prepare"]
    images, digits = np.arange(6.0).reshape(3, 2), np.array([[1.0], [10.0]])
    arrays = {"X_src": images, "Y_src": digits, "X_tar": -images, "Y_tar": digits}
    scipy.io.savemat(tmp_path / "old.mat", arrays)
    with h5py.File(tmp_path / "new.mat", "w", userblock_size=512) as file:
        file.update({name: array.T for name, array in arrays.items()})
    for name in ("old", "new"):
        prepare(tmp_path / f"{name}.mat", tmp_path / name)
        mnist = np.load(tmp_path / name / "mnist.npz")
        assert (mnist["X"].tolist(), mnist["y"].tolist()) == ([[0, -2, -4], [-1, -3, -5]], [0, 9])
