"""The Python package, as a script or a notebook uses it."""

import _thread
import inspect
import runpy
import threading
import time
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xarray

import askbench
from askbench import learners, oracles

EXAMPLES = Path(__file__).parents[2] / "examples"
FAMILIES = runpy.run_path(str(EXAMPLES / "families.py"))

BANDIT = {
    "trials": 4,
    "horizon": 30,
    "record": 3,
    "oracle": oracles.linear(dimension=3, arms=8),
    "learner": [learners.oful(radius=0.5), learners.random()],
}


class PlainOful(askbench.SearchLearner):
    radius: float = 0.5

    def begin(self):
        self.x = scipy.sparse.csr_array(self.features).toarray()
        self.gram, self.moments = np.eye(self.x.shape[1]), np.zeros(self.x.shape[1])
        for item, reward in self.given:
            self.observe(item, reward)

    def act(self):
        solved = np.linalg.solve(self.gram, self.x.T).T
        scores = solved @ self.moments + self.radius * np.sqrt((solved * self.x).sum(axis=1))
        return np.argmax(np.where(self.closed, -np.inf, scores))

    def observe(self, item, reward):
        self.gram += np.outer(self.x[item], self.x[item])
        self.moments += reward * self.x[item]


def pool(features, labels, entrants):
    data = {"X": features, "y": labels}
    return {
        "trials": 3,
        "horizon": 15,
        "oracle": oracles.dataset_search(data=data, positive="yes"),
        "learner": entrants,
    }


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    features = (rng.normal(size=(60, 5)) * (rng.random((60, 5)) < 0.7)).astype(np.float32)
    return features, np.where(features[:, 0] > 0.3, "yes", "no")


def test_results_are_those_of_the_file(tmp_path):
    results = askbench.run(
        {**BANDIT, "sweep": {"oracle.noise": np.array([0.1, 1])}},
        tmp_path / "r.h5",
        set={"trials": 5},
    )
    with xarray.open_dataset(tmp_path / "r.h5") as stored:
        np.testing.assert_array_equal(results.dataset.regret, stored.regret)
    frame = askbench.read(tmp_path / "r.h5").frame()
    assert len(frame) == 2 * 2 * 5 * 3
    means = frame.query("step == 30").groupby(["oracle.noise", "learner"]).regret.mean()
    assert list(results.summary().query("metric == 'regret'")["mean"]) == pytest.approx(list(means))


def test_arrays_in_any_layout_give_the_results_of_a_file(table, tmp_path):
    features, labels = table
    np.savez(tmp_path / "t.npz", X=features, y=labels)
    from_file = askbench.run(
        pool(features, labels, [learners.oful()]), set={"oracle.data": {"path": tmp_path / "t.npz"}}
    )
    wide = np.repeat(features, 2, axis=1)
    for x in [
        features,
        np.asfortranarray(features),
        wide[:, ::2],
        features.astype(">f8"),
        scipy.sparse.coo_array(features),
        pd.DataFrame(features),
    ]:
        results = askbench.run(pool(x, pd.Series(labels), [learners.oful()]))
        np.testing.assert_array_equal(results.dataset.found, from_file.dataset.found)
    with pytest.raises(askbench.InputError, match="row 0, column 0"):
        askbench.run(pool(features + np.inf, labels, [learners.oful()]))


def test_changed_arrays_are_never_served_from_old_results(table, tmp_path):
    features, labels = table
    askbench.run(pool(features, labels, [learners.oful()]), tmp_path / "r.h5")
    askbench.run(pool(features.copy(), labels, [learners.oful()]), tmp_path / "r.h5")
    features[7, 2] += 1
    with pytest.raises(askbench.InputError, match="would drop"):
        askbench.run(pool(features, labels, [learners.oful()]), tmp_path / "r.h5")


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_oful_in_python_plays_as_the_built_in_does(table, form):
    found = askbench.run(
        pool(form(table[0]), table[1], [PlainOful, learners.oful(radius=0.5)])
    ).dataset.found
    np.testing.assert_array_equal(found.sel(learner="plain-oful"), found.sel(learner="oful"))


@pytest.mark.parametrize(
    ("oracle", "own", "control", "metric"),
    [
        ("Coins", "MeanGreedy", "random", "regret"),
        ("Blobs", "NearestLabel", "source-only", "error"),
        ("Shopping", "ByPopularity", "random", "cover_time"),
    ],
)
def test_each_family_plays_the_same_on_any_threads_and_learns(oracle, own, control, metric):
    scenario = {
        "trials": 12,
        "horizon": 80,
        "record": 2,
        "oracle": FAMILIES[oracle],
        "learner": [FAMILIES[own], {"type": control}],
    }
    one, many = askbench.run(scenario, threads=1), askbench.run(scenario, threads=4)
    xarray.testing.assert_equal(one.dataset, many.dataset)
    assert one.dataset[metric].notnull().all()
    (pair,) = one.compare(metric=metric).data["pairs"]
    assert pair["difference"] < 0


def test_trials_in_a_cohort_play_as_alone_and_leave_no_thread_behind():
    kept, visits = threading.local(), {}

    class Visit:
        pass

    class Visitor(askbench.SearchLearner):
        def act(self):
            kept.visit = Visit()
            visits[threading.get_ident()] = weakref.ref(kept.visit)
            return np.argmin(self.closed)

    features = np.random.default_rng(1).normal(size=(9000, 120)) / 11
    labels = np.where(features[:, 0] > 0.1, "yes", "no")
    scenario = pool(features, labels, [learners.oful(radius=1), Visitor]) | {"trials": 10}
    together = askbench.run(scenario, threads=1)
    assert len(visits) > 1
    assert all(visit() is None for visit in visits.values())
    xarray.testing.assert_equal(together.dataset, askbench.run(scenario, threads=10).dataset)


def test_own_series_are_recorded_and_parameters_swept():
    scenario = {
        "horizon": 9,
        "oracle": FAMILIES["Coins"],
        "learner": [FAMILIES["MeanGreedy"]],
        "sweep": {"learner.mean-greedy.optimism": [1, 100]},
    }
    final = askbench.run(scenario).dataset.isel(checkpoint=-1, trial=0, learner=0)
    assert float(final.best_mean[1]) == 100
    assert 0 < float(final.paid[0]) <= 9


def test_a_failure_keeps_its_traceback_and_the_other_trials():
    class Broken(askbench.SearchLearner):
        def act(self):
            return self.divide()

        def divide(self):
            return 1 // 0

    class Vague(askbench.SearchLearner):
        def act(self):
            return 1.5

    with pytest.raises(
        askbench.TrialError,
        match=r"(?s)in act.*in divide.*1 // 0.*ZeroDivisionError.*1.5 is not an item",
    ) as caught:
        askbench.run({**BANDIT, "trials": 1, "learner": [Broken, Vague, learners.oful()]})
    assert list(caught.value.results.dataset.status.values.flat) == ["failed", "failed", "horizon"]


@pytest.mark.parametrize("learner", [learners.oful(), PlainOful])
def test_ctrl_c_stops_a_run_while_other_threads_go_on(tmp_path, learner):
    """The other thread could not send it unless the GIL were free."""

    def interrupt():
        while not list(tmp_path.glob("r.h5.parts/*.part")):
            time.sleep(0.05)
        _thread.interrupt_main()

    threading.Thread(target=interrupt, daemon=True).start()
    scenario = {**BANDIT, "trials": 1, "learner": [learner], "sweep": {"horizon": [5, 10**12]}}
    with pytest.raises(KeyboardInterrupt):
        askbench.run(scenario, tmp_path / "r.h5", threads=2)


def test_checks_run_inside_pytest():
    claim = {"learner": "oful", "metric": "regret", "beats": "random"}
    askbench.check({**BANDIT, "trials": 30, "check": [claim]}).require()
    with pytest.raises(AssertionError, match="violated"):
        askbench.check({**BANDIT, "trials": 30, "check": [{**claim, "margin": 99}]}).require()


def test_a_loop_of_ones_own_faces_the_world_of_a_run():
    scenario = {**BANDIT, "learner": [learners.fixed(item=2)], "change": [{"after": 9, "turn": 90}]}
    trial = askbench.Trial(scenario, 3)
    while not trial.over:
        trial.ask(2)
    assert trial.metrics()["regret"] == askbench.run(scenario).dataset.regret[0, 0, 3, -1]
    with pytest.raises(askbench.IllegalMove):
        trial.ask(2)

    ads = askbench.Trial(
        {"horizon": 1, "oracle": oracles.ad_placement(items=3, clicks=9, draw="rotating")}
    )
    (objective,) = ads.ask([2, 0, 1])
    assert list(objective.gains([0])) == [0, 8 / 9, 0]
    assert ads.metrics()["regret"] == 1
    board = askbench.Trial({"oracle": oracles.checkerboard()})
    assert board.ask(0) in (0, 1)
    assert board.metrics(lambda points: np.zeros(len(points)))["balanced_error"] == 0.5


def test_the_catalogue_follows_the_registry():
    assert "k_prime" in inspect.signature(learners.anda_safe).parameters
    assert "Berlind" in learners.anda_safe.__doc__
    with pytest.raises(TypeError, match="rigde"):
        learners.oful(rigde=1)
