"""A results file is data: it stands alone, and runs no code."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

import askbench as library

RELEASED = Path(__file__).parents[1] / "analysis" / "released"

PLUGIN = """
import os
import askbench
from beside import LABEL

open(os.environ["MARKER"], "w").close()

class Mine(askbench.AdaptationLearner):
    def act(self):
        return askbench.DONE

    def predict(self, points):
        return [LABEL] * len(points)
"""

SCENARIO = """
trials = 12
record = 2
oracle.type = "dataset-shift"
oracle.source = { path = "data/s.csv", label_column = "label" }
oracle.target = { path = "data/t.csv", label_column = "label" }
learner = [{ type = "target-only", k = 3 }, { type = "anda-safe", k = 2, k_prime = 4 }]
check = [
  { learner = "target-only", metric = "error", at_most = "learner.k / items + 0.6" },
  { learner = "anda-safe", bound = "anda-cover" },
]
"""


@pytest.fixture
def study(tmp_path):
    folder = tmp_path / "study"
    (folder / "data").mkdir(parents=True)
    for seed, name in enumerate(["s.csv", "t.csv"]):
        points = np.random.default_rng(seed).normal(size=(60, 2))
        rows = [f"{x},{y},{'ab'[int(x > 0)]}\n" for x, y in points]
        (folder / "data" / name).write_text("x,y,label\n" + "".join(rows))
    (folder / "s.toml").write_text(SCENARIO)
    return folder


def verdicts(askbench, *arguments):
    done = askbench("check", *arguments, "--format=json")
    return [(each["verdict"], each["bound"], each["observed"]) for each in json.loads(done.stdout)]


def test_it_is_judged_and_drawn_with_its_data_gone(askbench, study, tmp_path):
    askbench("run", "study/s.toml", "-o", "r.h5")
    stricter = ("--set", "check.0.at_most=learner.k / items", "--set", "check.0.expect=violated")
    fresh = [verdicts(askbench, "study/s.toml", *more) for more in ((), stricter)]
    shutil.rmtree(study)
    assert [verdicts(askbench, "r.h5", *more) for more in ((), stricter)] == fresh
    assert library.check(tmp_path / "r.h5")
    askbench("plot", "r.h5", "--kind", "bound", "--check", "1")
    askbench("report", "r.h5")
    assert "2 of 2 checks as expected" in (tmp_path / "r.html").read_text()
    refused = askbench("check", "r.h5", "--set", "check.1.bound=anda-error", status=2).stderr
    assert "--set oracle.source.path=FILE" in refused
    askbench("report", "r.h5", "--set", "seed=2", status=2)


def test_a_replay_finds_moved_data_and_accepts_it_by_its_hash(askbench, study, tmp_path):
    (study / "runs").mkdir()
    askbench("run", "study/s.toml", "-o", "study/runs/r.h5")
    trace = ("trace", "--learner", "target-only")
    events = askbench(*trace, "study/s.toml").stdout
    moved = study.rename(tmp_path / "moved")
    assert askbench(*trace, "moved/runs/r.h5").stdout == events
    assert "0 computed" in askbench("run", "moved/runs/r.h5", "-o", "moved/runs/r.h5").stderr

    (moved / "data/t.csv").rename(tmp_path / "renamed.csv")
    shutil.copy(moved / "data/s.csv", moved / "runs/t.csv")
    assert "has changed" in askbench(*trace, "moved/runs/r.h5", status=2).stderr
    named = ("moved/runs/r.h5", "--set", "oracle.target.path=renamed.csv")
    assert askbench(*trace, *named).stdout == events
    askbench("plot", *named, "--kind", "map")
    where = {"oracle.target.path": tmp_path / "renamed.csv"}
    assert library.read(moved / "runs/r.h5", set=where).plot(kind="map").svg
    askbench(*trace, "moved/runs/r.h5", "--set", "oracle.target.path=moved/data/s.csv", status=2)


def test_a_swept_data_file_is_found_too(askbench, study, tmp_path):
    shutil.copy(study / "data/t.csv", study / "data/u.csv")
    sweep = 'sweep.oracle.target.path=["data/t.csv", "data/u.csv"]'
    askbench("run", "study/s.toml", "--set", sweep, "-o", "r.h5")
    for name in ("s.csv", "t.csv", "u.csv"):
        (study / "data" / name).rename(tmp_path / name)
    askbench("validate", "r.h5")
    (tmp_path / "u.csv").write_text((tmp_path / "s.csv").read_text())
    assert "u.csv has changed" in askbench("validate", "r.h5", status=2).stderr


def test_a_plugin_runs_only_if_it_is_named_and_unchanged(study, tmp_path, monkeypatch, package):
    marker = tmp_path / "ran"
    monkeypatch.setenv("MARKER", str(marker))

    def runs_it(*arguments, status=0):
        marker.unlink(missing_ok=True)
        command = [sys.executable, "-m", "askbench", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert status == 0 or "plugin" in done.stderr
        return marker.exists()

    (study / "mine.py").write_text(PLUGIN)
    (study / "beside.py").write_text("LABEL = 0")
    scenario = SCENARIO.replace(
        "learner = [", 'plugins = ["mine.py"]\nlearner = [{ type = "mine" }, '
    )
    (study / "s.toml").write_text(scenario)
    assert runs_it("run", "study/s.toml", "-o", "study/r.h5")
    for command in (["check"], ["report"], ["plot", "--kind", "bound"]):
        assert not runs_it(*command, "study/r.h5")
    for command in (
        ["run"],
        ["trace", "--learner", "mine"],
        ["conform"],
        ["validate"],
        ["submit", "--jobs", "1", "--dry-run"],
        ["plot", "--kind", "map"],
    ):
        assert not runs_it(*command, "study/r.h5", status=2)

    moved = study.rename(tmp_path / "moved")
    named = ("validate", "moved/r.h5", "--plugin", "moved/mine.py")
    assert runs_it(*named)
    (moved / "beside.py").write_text("LABEL = 1")
    assert not runs_it(*named, status=2)
    (moved / "beside.py").write_text("LABEL = 0")
    (moved / "mine.py").write_text(PLUGIN + "\n")
    assert not runs_it(*named, status=2)


def test_python_runs_no_plugin_that_a_file_names(study, tmp_path, monkeypatch):
    marker = tmp_path / "ran"
    monkeypatch.setenv("MARKER", str(marker))
    (study / "mine.py").write_text(PLUGIN)
    (study / "beside.py").write_text("LABEL = 0")
    stored = tmp_path / "results.hdf5"
    library.run(study / "s.toml", stored, plugins=study / "mine.py")
    marker.unlink()
    assert library.check(stored)
    library.read(stored).report(tmp_path / "r.html")
    for replay in (lambda: library.read(stored).plot(kind="map"), lambda: library.run(stored)):
        with pytest.raises(ValueError, match="never runs code"):
            replay()
    assert not marker.exists()
    assert library.read(stored, plugins=[study / "mine.py"]).plot(kind="map").svg


@pytest.mark.parametrize("text", ["[", "{}", '{"control": 1}', '{"a":' * 9999 + "1" + "}" * 9999])
def test_a_damaged_record_is_refused(askbench, study, tmp_path, text):
    askbench("run", "study/s.toml", "-o", "r.h5")
    with h5py.File(tmp_path / "r.h5", "r+") as file:
        file.attrs["judging"] = text
    assert "damaged" in askbench("check", "r.h5", status=2).stderr


@pytest.mark.parametrize("family", ["search", "adaptation", "cover"])
def test_a_released_file_opens_whole_and_its_scenario_runs(askbench, tmp_path, family):
    stored = RELEASED / f"{family}.h5"
    released = gzip.decompress(stored.with_suffix(".csv.gz").read_bytes()).decode()
    assert askbench("export", stored).stdout == released
    askbench("run", stored, "-o", "again.h5")
    with h5py.File(tmp_path / "again.h5") as again:
        assert 'ties = "lowest"' in again.attrs["scenario"]


def test_a_released_file_is_judged_and_replayed(askbench):
    assert verdicts(askbench, RELEASED / "search.h5")[0][0] == "holds"
    askbench("plot", RELEASED / "search.h5", "--kind", "timeline")
    askbench("plot", RELEASED / "adaptation.h5", "--kind", "map")


def test_a_released_file_whose_plugin_is_gone_is_still_judged(askbench, tmp_path):
    shutil.copyfile(RELEASED / "search.h5", tmp_path / "r.h5")
    with h5py.File(tmp_path / "r.h5", "r+") as file:
        file.attrs["scenario"] = file.attrs["scenario"].replace(
            "plugins = []", 'plugins = ["a.py"]'
        )
    assert verdicts(askbench, "r.h5") == verdicts(askbench, RELEASED / "search.h5")
    tuned = "{ learner = 'epsilon-greedy', metric = 'regret', at_least = 'learner.epsilon' }"
    (check,) = verdicts(askbench, "r.h5", "--set", f"check=[{tuned}]")
    assert check[1] in (0.02, 0.2)


def test_released_parts_merge(askbench, tmp_path):
    parts = tmp_path / "unmerged.h5.parts"
    shutil.copytree(RELEASED / parts.name, parts)
    askbench("merge", "unmerged.h5")
    with h5py.File(tmp_path / "unmerged.h5") as file:
        assert (file["status"][...] == 1).all()
    released = gzip.decompress((RELEASED / "unmerged.csv.gz").read_bytes()).decode()
    assert askbench("export", "unmerged.h5").stdout == released
