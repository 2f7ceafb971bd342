"""Only choosing well improves a learner's standing in summary, compare, report and leaderboard."""

import json
import re
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

import askbench as bench

BANDIT = """
trials = 20
horizon = 200
oracle = { type = "linear", dimension = 3, arms = 10 }
"""

# Lost tasks are paid for again, so cost and time do not follow the steps.
RETRIED = """
trials = 6
horizon = 120
metrics = ["found", "regret", "cost", "time", "queries"]
oracle = { type = "linear", dimension = 3, arms = 10, link = "logistic" }
labelers = { count = 9, latency = { exponential = 1 }, lose = 0.2, timeout = 3, retries = 9 }
learner = [{ type = "greedy" }, { type = "random" }]
"""

SHIFT = """
trials = 12
record = 1
metrics = ["error"]
oracle = { type = "checkerboard", source_size = 200, target_size = 150 }
"""

LINEAR = {"trials": 20, "horizon": 200, "oracle": bench.oracles.linear(dimension=3, arms=10)}


class Quitter(bench.SearchLearner):
    """Plays three rounds."""

    def begin(self):
        self.played = 0

    def act(self):
        self.played += 1
        return 0 if self.played <= 3 else bench.DONE


@pytest.fixture
def play(askbench, tmp_path):
    def run(text, name="s", *settings):
        (tmp_path / f"{name}.toml").write_text(text)
        askbench("run", f"{name}.toml", *(f"--set={each}" for each in settings))
        return f"{name}.h5"

    return run


@pytest.fixture
def ask(askbench):
    return lambda *words, **options: json.loads(askbench(*words, "--format=json", **options).stdout)


def by_learner(records, **wanted):
    return {each["learner"]: each for each in records if wanted.items() <= each.items()}


def opening(askbench, tmp_path, file):
    askbench("report", file, "-o", "page.html")
    return re.search('class="leading">(.*)<', (tmp_path / "page.html").read_text())[1]


def legend(svg):
    return {
        "".join(e.itertext()).strip() for e in ElementTree.fromstring(svg).iterfind(".//{*}text")
    }


@pytest.fixture
def quitting(tmp_path):
    scenario = LINEAR | {"record": 100, "learner": [Quitter, bench.learners.oful()]}
    bench.run(scenario, tmp_path / "q.h5")
    return "q.h5"


@pytest.mark.parametrize("metric", ["regret", "precision", "found", "cost", "time", "queries"])
def test_quitting_loses_on_every_metric(ask, quitting, metric):
    found = ask("compare", quitting, "--metric", metric)
    (pair,) = found["pairs"]
    assert (pair["finding"], pair["difference"]) == ("oful is better", None)
    assert "quitter: 20 quit" in pair["remark"]
    assert [each["mean_rank"] for each in found["ranks"]] == [2, 1]


def test_a_quitter_has_no_mean_loss_and_no_curve(askbench, ask, quitting, tmp_path):
    regret = by_learner(ask("summary", quitting), metric="regret")["quitter"]
    assert (regret["mean"], regret["quit"]) == (None, 20)
    assert by_learner(ask("summary", quitting), metric="queries")["quitter"]["mean"] == 3
    assert (
        by_learner(ask("summary", quitting, "--at=step=2"), metric="regret")["quitter"]["mean"] > 0
    )
    assert opening(askbench, tmp_path, quitting).startswith("oful wins on regret")
    assert "quitter (20 quit)" in legend(bench.read(tmp_path / quitting).plot().svg)


def test_stalls_are_named_and_are_a_regression(askbench, ask, play, tmp_path):
    text = BANDIT + "labelers.latency = 1\nlearner = [{ type = 'random' }]"
    sound, lossy = play(text, "sound"), play(text, "lossy", "labelers.lose=0.001")
    with h5py.File(tmp_path / lossy) as file:
        stalls = int((file["status"][...] == 4).sum())
    assert 0 < stalls < 6
    (change,) = ask("compare", lossy, "--baseline", sound, status=1)["changes"]
    assert change["finding"] == "regression"
    assert f"now: {stalls} stalled" in change["remark"]
    askbench("compare", sound, "--baseline", lossy)
    askbench("compare", lossy, "--baseline", lossy)
    assert f"in the {20 - stalls} of 20 that finished" in askbench("summary", lossy).stdout
    assert legend(bench.read(tmp_path / lossy).plot().svg) >= {
        f"random ({stalls} stalled)",
        "random, of the trials that got there",
    }


def test_unequal_labels_name_no_winner_until_the_budgets_match(askbench, ask, play, tmp_path):
    unequal = play(SHIFT + "learner = [{ type = 'source-only' }, { type = 'source-and-target' }]")
    found = ask("compare", unequal)
    (pair,) = found["pairs"]
    assert pair["ci_low"] > 0
    assert pair["finding"] == "differs, on unequal terms"
    assert pair["terms"] == "labels 0 against 150"
    assert [each["first"] for each in found["ranks"]] == [0, 0]
    assert "labels 0 against 150" in askbench("summary", unequal).stdout
    assert opening(askbench, tmp_path, unequal).startswith("The learners played on unequal terms")
    (pair,) = ask("compare", unequal, "--at", "queries=140")["pairs"]
    assert (pair["finding"], pair["terms"]) == ("source-and-target is better", "")


def test_a_leaderboard_ranks_those_within_the_common_budget(ask, tmp_path):
    (tmp_path / "suite.toml").write_text(
        SHIFT
        + """learner = [
          { type = "source-and-target", name = "all labels" },
          { type = "surveyor" },
          { type = "source-and-target", match = "surveyor" },
          { type = "source-only" },
        ]
        task = [{ name = "board" }]"""
    )
    rows = by_learner(ask("leaderboard", "suite.toml")["results"])
    assert rows["all labels"]["rank"] is None
    assert rows["all labels"]["remark"].startswith("labels 150 against")
    assert {rows["surveyor"]["rank"], rows["source-and-target"]["rank"]} == {1, 2}
    assert rows["source-only"]["rank"] == 3


@pytest.mark.parametrize(("axis", "limit"), [("cost", 77), ("time", 61.5), ("queries", 33)])
def test_a_budget_is_read_exactly_whatever_was_recorded(ask, play, tmp_path, axis, limit):
    coarse, fine = play(RETRIED, "coarse", "record=2"), play(RETRIED, "fine", "record=120")
    with h5py.File(tmp_path / fine) as file:
        last = (file[axis][0] <= limit).sum(axis=-1, keepdims=True) - 1
        expected = np.take_along_axis(file["regret"][0], last, axis=-1).mean(axis=(1, 2))
    for name in (coarse, fine):
        means = by_learner(ask("summary", name, "--at", f"{axis}={limit}"), metric="regret")
        assert [each["mean"] for each in means.values()] == pytest.approx(expected, rel=1e-12)


def test_a_budget_that_cannot_be_replayed_is_refused(askbench, play, tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n" + "".join(f"{i % 7 / 3},{i % 2}\n" for i in range(60)))
    file = play(
        """trials = 3
        horizon = 40
        record = 4
        oracle = { type = "contextual", data = { path = "d.csv", label_column = "y" } }
        learner = [{ type = "oful" }, { type = "random" }]"""
    )
    for command in ("summary", "compare"):
        assert "its splits, not new data" in askbench(command, file, "--at=cost=25").stdout
    with h5py.File(tmp_path / file, "r+") as stored:
        stored["regret"][0, 1, 2, 0] += 1
    assert "another regret" in askbench("compare", file, "--at=cost=25", status=2).stderr
    (tmp_path / "d.csv").unlink()
    askbench("compare", file, "--at=cost=20")
    message = askbench("compare", file, "--at=cost=25", status=2).stderr
    assert "cost=20 and cost=30" in message
    assert "`record = 40`" in message


def test_simulated_data_needs_no_word_on_splits(askbench, play):
    assert (
        "splits" not in askbench("summary", play(BANDIT + "learner = [{ type = 'oful' }]")).stdout
    )


@pytest.mark.parametrize("name", ["a]]>b", "]]]>>", "\ufffe &amp; <![CDATA["])
def test_no_name_breaks_a_figure(name):
    results = bench.run(LINEAR | {"trials": 2, "learner": [bench.learners.random(name=name)]})
    assert name.strip("\ufffe ") in legend(results.plot().svg)
