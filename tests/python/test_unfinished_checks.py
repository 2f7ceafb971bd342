"""No claim holds because a trial quit, stalled, waited or was cut short."""

from pathlib import Path

import numpy as np
import pytest

import askbench

RELEASED = Path(__file__).parents[1] / "analysis" / "released"

# Arm 0 costs 1 a round, and arm 1 nothing.
ARMS = {"type": "linear", "features": [[0], [1]], "theta": [1]}
BAD = {"type": "fixed", "name": "bad"}
GOOD = {"type": "fixed", "name": "good", "item": 1}
COIN = {"type": "random", "name": "coin"}


class Quit(askbench.SearchLearner):
    """Plays the bad arm a few times and gives up."""

    plays: int = 3

    def begin(self):
        self.played = 0

    def act(self):
        self.played += 1
        return 0 if self.played <= self.plays else askbench.DONE


class Patient(askbench.SearchLearner):
    """Plays the good arm, but only once its last answer has come."""

    def begin(self):
        self.pending = False

    def act(self):
        waiting, self.pending = self.pending, True
        return askbench.WAIT if waiting else 1

    def observe(self, item, reward):
        self.pending = False


def judged(learners, checks, **more):
    scenario = {"trials": 30, "horizon": 200, "record": 10, "oracle": ARMS, "learner": learners}
    return askbench.check(scenario | {"check": checks} | more, threads=1).data


def test_no_kind_of_claim_holds_for_a_learner_that_quits():
    claims = [
        {"metric": "regret", "beats": "coin"},
        {"metric": "regret", "at_most": 6},
        {"metric": "regret", "at_most": 6, "probability": 0.5},
        {"metric": "regret", "mean_at_most": "sqrt(step)"},
        {"metric": "regret", "exponent_at_most": 0.5},
        {"metric": "2 * regret + 1", "at_most": 20},
        {"metric": "cost", "at_most": 10},
        {"metric": "queries", "beats": "coin"},
    ]
    for check in judged([Quit, COIN], [claim | {"learner": "quit"} for claim in claims]):
        assert (check["verdict"], check["ci_low"]) == ("inconclusive", None), check
        assert "30 quit" in check["reason"]
    (check,) = judged([Quit, COIN], [{"learner": "coin", "metric": "found", "beats": "quit"}])
    assert check["reason"] == 'of the 30 trials of "quit", 30 quit'


def test_a_violation_before_the_quitting_still_counts():
    claims = [{"at_most": 30}, {"at_most": "step / 2"}, {"mean_at_most": "step / 2"}]
    late = [{"type": Quit, "plays": 50}]
    for check in judged(late, [claim | {"metric": "regret"} for claim in claims]):
        assert check["verdict"] == "violated"
        assert check["observed"] == check["step"] <= 50


def test_stalls_are_named_in_a_run_and_in_a_released_file():
    oracle = {"type": "linear", "dimension": 10, "arms": 100}
    claim = {"metric": "regret", "mean_at_most": "2 * sqrt(dimension * step)", "steps": "final"}
    (fresh,) = judged(
        [{"type": "random"}],
        [claim],
        oracle=oracle,
        labelers={"latency": 1, "lose": 0.05},
        trials=100,
        horizon=1000,
    )
    (stored,) = askbench.check(RELEASED / "stalls.h5").data
    cheap = {"check": [{"metric": "cost", "at_most": 900}]}
    (spent,) = askbench.check(RELEASED / "stalls.h5", set=cheap).data
    for check in fresh, stored, spent:
        assert check["verdict"] == "inconclusive"
        assert "100 stalled" in check["reason"]


def test_a_monitors_ratio_does_not_hold_on_stalled_trials():
    oracle = {"type": "linear", "dimension": 2, "arms": 5}
    claim = {"bound": "oful-confidence"}
    options = {"oracle": oracle, "trials": 150, "horizon": 20}
    assert judged([{"type": "oful"}], [claim], **options)[0]["verdict"] == "holds"
    (check,) = judged([{"type": "oful"}], [claim], labelers={"lose": 0.5}, **options)
    assert (check["verdict"], "stalled" in check["reason"]) == ("inconclusive", True)


def test_no_claim_holds_for_a_learner_that_keeps_rounds_waiting():
    labelers = {"count": 4, "latency": 1}
    claims = [{"learner": name, "metric": "regret", "at_most": 0} for name in ("patient", "good")]
    patient, good = judged([Patient, GOOD], claims, labelers=labelers)
    assert (patient["verdict"], good["verdict"]) == ("inconclusive", "holds")
    assert "30 kept rounds waiting" in patient["reason"]


def test_a_budget_moves_a_claim_to_the_step_that_was_reached():
    claims = [
        {"metric": "regret", "at_most": "step / 2", "steps": "final"},
        {"metric": "regret", "at_most": "step", "range": [0, 999]},
    ]
    half, whole = judged([BAD], claims, budget={"queries": 70})
    assert (half["verdict"], half["step"], half["bound"]) == ("violated", 70, 35)
    assert whole["verdict"] == "holds"
    # Regret is linear until the budget ends, and its flat remainder is no part of the slope.
    (slope,) = judged(
        [COIN], [{"metric": "regret", "exponent_at_most": 0.6}], budget={"queries": 70}, trials=200
    )
    assert (slope["verdict"], slope["observed"]) == ("violated", pytest.approx(1, abs=0.05))
    (swept,) = judged(
        [COIN],
        [{"metric": "regret", "exponent_at_most": 0.6, "in": "horizon"}],
        budget={"queries": 70},
        sweep={"horizon": [100, 1000]},
    )
    assert swept["verdict"] == "not-applicable"


def pool(**more):
    data = {"X": np.random.default_rng(0).normal(size=(20, 2)), "y": np.arange(20) % 2}
    return {"type": "dataset-search", "data": data, "positive": 1} | more


def test_a_pool_that_is_used_up_is_no_fault_but_ends_the_steps():
    claims = [
        {"metric": "recall", "at_least": 1},
        {"metric": "cost", "at_most": "step / 2", "steps": "final"},
    ]
    everything, cheap = judged([COIN], claims, oracle=pool())
    assert everything["verdict"] == "holds"
    assert "not new data" in everything["scope"]
    assert (cheap["verdict"], cheap["observed"]) == ("violated", cheap["step"])


def test_a_missed_goal_is_later_than_any_step_that_was_played():
    claims = [
        {"metric": "queries_to_goal", "at_most": 10},
        {"metric": "queries_to_goal", "mean_at_most": 99},
    ]
    by_then, mean = judged([COIN], claims, oracle=pool(goal=5), horizon=10)
    assert (by_then["verdict"], mean["verdict"]) == ("violated", "inconclusive")
    assert "missed the goal" in mean["reason"]


def adapting(learners, checks):
    oracle = {"type": "checkerboard", "source_size": 400, "target_size": 200, "test_size": 200}
    return judged(learners, checks, oracle=oracle, record=2)


def test_a_learner_that_needs_no_more_labels_has_stopped_fairly():
    (check,) = adapting([{"type": "source-only"}], [{"metric": "queries", "at_most": "step / 9"}])
    assert (check["verdict"], check["step"]) == ("holds", 100)


def test_a_lead_counts_only_if_it_was_not_bought_with_more_labels():
    learners = [
        {"type": "source-only"},
        {"type": "source-and-target"},
        {"type": "anda-safe-emma"},
        {"type": "target-only", "match": "anda-safe-emma"},
    ]
    bought, equal, thrifty = adapting(
        learners,
        [
            {"learner": "source-and-target", "metric": "error", "beats": "source-only"},
            {"learner": "anda-safe-emma", "metric": "error", "beats": "target-only"},
            {"learner": "anda-safe-emma", "metric": "queries", "beats": "source-and-target"},
        ],
    )
    assert bought["verdict"] == "inconclusive"
    assert "labels 200 against 0" in bought["terms"]
    assert equal["terms"] == "on equal terms"
    assert thrifty["verdict"] == "holds"
    assert "none favours it" in thrifty["terms"]


def test_python_learners_are_replayed_to_read_them_between_checkpoints():
    results = askbench.run(
        {"trials": 4, "horizon": 100, "record": 1, "oracle": ARMS, "learner": [Patient, BAD]}
    )
    table = results.summary("cost=7").set_index(["learner", "metric"])
    assert table["mean"]["bad", "regret"] == 7
