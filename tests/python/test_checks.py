"""`check` and `compare`, as a user's CI would call them."""

import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import h5py
import pytest
import scipy.stats

BOUNDS = sorted((Path(__file__).parents[2] / "scenarios" / "bounds").glob("*.toml"))

SCENARIO = """
trials = 40
horizon = 100
oracle = { type = "linear", dimension = 3, arms = 8 }
learner = [{ type = "oful", tune.radius = [0.3, 9] }, { type = "random", name = "it's <b>" }]

[[check]]
learner = "oful"
metric = "regret"
mean_at_most = "150 * learner.radius"

[[check]]
learner = "it's <b>"
metric = "regret"
at_most = "sqrt(step)"
"""


@pytest.fixture(autouse=True)
def scenario(tmp_path):
    (tmp_path / "s.toml").write_text(SCENARIO)


@pytest.mark.parametrize("path", BOUNDS, ids=lambda path: path.stem)
def test_a_shipped_bound_gives_its_verdict_and_its_control_fails(askbench, path):
    checks = json.loads(askbench("check", path, "--format", "json").stdout)
    assert checks
    # The reduction is an identity, which holds of any orderings at all.
    assert {check["name"] for check in checks if check["control_passes"]} <= {"cover-reduction"}


def test_a_violation_fails_and_can_be_replayed(askbench, tmp_path):
    done = askbench(
        "check", "s.toml", "--format=json", "--junit", "r.xml", "--set", "seed=3", status=1
    )
    first, second = json.loads(done.stdout)
    assert (first["verdict"], second["verdict"]) == ("holds", "violated")
    events = map(json.loads, askbench(*shlex.split(second["replay"])[1:]).stdout.splitlines())
    regrets = [event["regret"] for event in events if event["event"] == "answer"]
    assert sum(regrets[: second["step"]]) == pytest.approx(second["observed"])
    failed = ElementTree.parse(tmp_path / "r.xml").findall("testcase[failure]")
    assert [case.get("classname") for case in failed] == ["it's <b>"]
    askbench("check", "s.toml", "--set", "check.1.expect=violated")


def test_a_stored_file_gives_the_same_verdicts(askbench, tmp_path):
    askbench("run", "s.toml")
    fresh = askbench("check", "s.toml", status=1).stdout
    (tmp_path / "s.toml").unlink()
    assert askbench("check", "s.h5", status=1).stdout == fresh.replace("s.toml", "s.h5")
    askbench("check", "s.h5", "--set", "check.1.at_most=step * 1.9")
    askbench("check", "s.h5", "--set", "horizon=5", status=2)
    askbench("check", "s.h5", "--junit", "s.h5", status=2)


def test_compare_is_no_bolder_than_scipy_and_gates_on_a_baseline(askbench, tmp_path):
    # The small radius has unsteady regret, so it takes more trials to show that it is the better.
    (tmp_path / "s.toml").write_text(SCENARIO.replace("trials = 40", "trials = 100"))
    askbench("run", "s.toml")
    (pair,) = json.loads(askbench("compare", "s.h5", "--format", "json").stdout)["pairs"]
    with h5py.File(tmp_path / "s.h5") as file:
        expected = scipy.stats.ttest_rel(*file["regret"][0, :, :, -1])
    low, high = expected.confidence_interval()
    assert pair["p"] >= expected.pvalue
    assert pair["ci_low"] < low < high < pair["ci_high"]
    askbench("run", "s.toml", "-o", "worse.h5", "--set", "learner.oful.tune.radius=[8, 9]")
    assert "regression" in askbench("compare", "worse.h5", "--baseline", "s.h5", status=1).stdout
    askbench("compare", "s.h5", "--baseline", "worse.h5")
