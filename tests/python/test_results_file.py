"""The results file, as other people's programs see it."""

import json
import subprocess

import h5py
import numpy as np
import pytest
import xarray

SCENARIO = """
name = "探索"
trials = 5
horizon = 20
record = 4
oracle = { type = "linear", dimension = 3, arms = 8 }
learner = [{ type = "oful" }, { type = "random", name = "hasard é" }]

[sweep]
"oracle.noise" = [0.1, 1]
"learner.oful.radius" = [0.5, "theory"]
"""


@pytest.fixture
def results(askbench, tmp_path):
    (tmp_path / "s.toml").write_text(SCENARIO)
    askbench("run", "s.toml", "--threads", "1")
    return tmp_path / "s.h5"


@pytest.mark.parametrize("engine", [None, "netcdf4", "h5netcdf"])
def test_xarray_opens_it(results, engine):
    with xarray.open_dataset(results, engine=engine) as data:
        assert data.regret.dims == ("point", "learner", "trial", "checkpoint")
        assert data.regret.shape == (4, 2, 5, 4)
        assert list(data.learner.values) == ["oful", "hasard é"]
        assert list(data.regret["oracle.noise"].values) == [0.1, 0.1, 1, 1]
        assert list(data["learner.oful.radius"].values) == ["0.5", "theory"] * 2
        assert (data.queries == data.step).all()
        assert data.status.flag_meanings.split()[data.status.values[0, 0, 0]] == "horizon"
        assert data.attrs["name"] == "探索"
        assert data.attrs["format_version"] == 2


def test_ncdump_opens_it(results):
    dump = subprocess.run(["ncdump", results], capture_output=True, text=True, check=True).stdout
    assert "double regret(point, learner, trial, checkpoint)" in dump
    assert "double seconds(point, learner, trial)" in dump
    assert "phony" not in dump


def test_values_are_the_same_on_any_number_of_threads(askbench, results):
    askbench("run", "s.toml", "--threads", "7", "-o", "many.h5")
    with h5py.File(results) as one, h5py.File(results.with_name("many.h5")) as many:
        for name in set(one) - {"timing"}:
            np.testing.assert_array_equal(one[name], many[name])


def test_the_summary_agrees_with_numpy(askbench, results):
    records = json.loads(askbench("summary", results, "--format", "json").stdout)
    (record,) = [
        r for r in records if (r["point"], r["learner"], r["metric"]) == (3, "oful", "regret")
    ]
    with h5py.File(results) as file:
        finals = file["regret"][3, 0, :, -1]
    assert record["mean"] == pytest.approx(finals.mean())
    assert record["ci_high"] == pytest.approx(
        finals.mean() + 2.776445 * finals.std(ddof=1) / 5**0.5
    )


def test_the_stored_scenario_runs_again_with_nothing_to_compute(askbench, results):
    with h5py.File(results) as file:
        results.with_name("again.toml").write_text(file.attrs["scenario"])
    assert "0 computed, 40 reused" in askbench("run", "again.toml", "-o", results).stderr
