"""No command destroys what is not its own, and a refused one changes nothing."""

import os
import re
import shutil
import stat
import subprocess
import zlib
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

SCENARIO = """
trials = 2
horizon = 5
record = 2
oracle = { type = "linear", features = [[1], [2], [3]], theta = [1] }
learner = [{ type = "fixed", name = "a" }]
check = [{ learner = "a", metric = "regret", at_most = 1000, expect = "vacuous" }]
"""

MORE = ["--set", "trials=3"]


def tuned(*items):
    """The higher the item, the better."""
    return ["--set", f"learner.a.tune.item={list(items)}"]


@pytest.fixture(autouse=True)
def scenario(tmp_path):
    (tmp_path / "s.toml").write_text(SCENARIO)


@pytest.fixture
def refused(askbench, tmp_path):
    """The message of a command that must be refused, and leave every file as it was."""

    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def call(*arguments):
        before = snapshot()
        message = askbench(*arguments, status=2, timeout=120).stderr
        assert snapshot() == before
        return message

    return call


@pytest.mark.parametrize("flag", [[], ["--overwrite"]])
def test_results_never_replace_data_or_a_scenario(refused, tmp_path, flag):
    for name in ("s.h5", "other.h5", "t.tuning.h5"):
        with h5py.File(tmp_path / name, "w") as file:
            file["x"], file["y"] = np.eye(3), [0, 1, 1]
    (tmp_path / "link.h5").symlink_to("s.h5")
    data = 'data = { path = "s.h5", array = "x", labels = "labels.csv" }'
    (tmp_path / "labels.csv").write_text("y\n0\n1\n1\n")
    reads = ["--set", f'oracle={{ type = "dataset-search", positive = 1, {data} }}']
    reads += ["--set", "learner.a.type=random"]
    for command in (
        ["run", "s.toml", *reads],
        ["run", "s.toml", *reads, "-o", "link.h5"],
        ["run", "s.toml", "-o", "other.h5"],
        ["run", "s.toml", "-o", "s.toml", "--shard", "0/2"],
        ["run", "s.toml", "-o", "t.h5", *tuned(0, 1)],
        ["run", "s.toml", "-o", "other.h5", *tuned(0, 1)],
        ["check", "s.toml", "-o", "s.toml"],
        ["merge", "other.h5"],
        ["submit", "s.toml", "-o", "other.h5", "--jobs", "2"],
    ):
        message = refused(*command, *flag)
        assert re.search("the scenario reads|not an askbench results file", message)
        assert "--overwrite" not in message


def test_files_beside_the_results_are_not_replaced_either(askbench, refused, tmp_path):
    askbench("run", "s.toml", "-o", "s.tuning.h5")
    assert "holds other results" in refused("run", "s.toml", *tuned(0, 1), "--overwrite")
    (tmp_path / "s.h5.slurm").mkdir()
    (tmp_path / "s.h5.slurm" / "task.sh").write_text("mine")
    assert "not askbench's" in refused("submit", "s.toml", "--jobs", "1", "--overwrite")
    (tmp_path / "s.h5.parts").mkdir()
    for name in ("film.part", "draft.tmp", "plan"):
        (tmp_path / "s.h5.parts" / name).write_text("mine")
    assert "not askbench's" in refused("run", "s.toml", "--overwrite")
    (tmp_path / "s.h5.parts" / "plan").unlink()
    askbench("run", "s.toml", "--overwrite")
    assert {"film.part", "draft.tmp"} <= set(os.listdir(tmp_path / "s.h5.parts"))


def test_a_merge_spares_what_has_taken_the_place_of_its_file(askbench, refused, tmp_path):
    askbench("run", "s.toml", "--shard", "0/1")
    (tmp_path / "s.h5").write_text("a thesis")
    assert "left alone" in refused("merge", "s.h5", "--overwrite")


def test_a_rerun_keeps_the_mode_the_notes_and_the_link(askbench, refused, tmp_path):
    (tmp_path / "far").mkdir()
    real = tmp_path / "far" / "r.h5"
    (tmp_path / "s.h5").symlink_to("far/r.h5")
    askbench("run", "s.toml")
    with h5py.File(real, "r+") as file:
        file.attrs["note"] = "for table 2"
    real.chmod(0o640)
    for change in (MORE, ["--set", "seed=1", "--overwrite"]):
        askbench("run", "s.toml", *change)
        assert (tmp_path / "s.h5").is_symlink()
        assert stat.S_IMODE(real.stat().st_mode) == 0o640
        with h5py.File(real) as file:
            assert file.attrs["note"] == "for table 2"
    real.chmod(0o444)
    assert "read-only" in refused("run", "s.toml", "--overwrite")
    assert "0 computed" in askbench("run", "s.toml", "--set", "seed=1").stderr


@pytest.mark.parametrize(
    "add",
    [
        lambda file: file.create_dataset("fitted", data=[1.0]),
        lambda file: file["timing"].create_group("fitted"),
        lambda file: file["regret"].attrs.create("fitted", "slope"),
        lambda file: file.attrs.create("fitted", 3),
        lambda file: file.attrs.create("fitted", ["a", "b"]),
        lambda file: file.__setitem__("fitted", h5py.SoftLink("/nowhere")),
    ],
)
def test_a_rerun_that_would_lose_an_addition_is_refused(askbench, refused, tmp_path, add):
    askbench("run", "s.toml")
    with h5py.File(tmp_path / "s.h5", "r+") as file:
        add(file)
    assert "0 computed" in askbench("run", "s.toml").stderr
    assert "fitted" in refused("run", "s.toml", *MORE, "--overwrite")


def test_a_new_candidate_is_refused_before_tuning(askbench, refused, tmp_path):
    askbench("run", "s.toml", *tuned(0, 1))
    assert "--overwrite" in refused("run", "s.toml", *tuned(0, 1, 2))
    assert "--overwrite" in refused("run", "s.toml", *tuned(0, 1), "--set", "tuning.trials=11")
    assert "--overwrite" in refused("run", "s.toml", *tuned(0, 1), "--set", "trials=1")
    assert "--overwrite" in refused("submit", "s.toml", *tuned(0, 1, 2), "--jobs", "1")
    assert "0 computed" in askbench("run", "s.toml", *tuned(0, 1)).stderr
    # Neither a lost tuning file nor a new point can change a choice that was made.
    (tmp_path / "s.tuning.h5").unlink()
    assert "1 computed, 2 reused" in askbench("run", "s.toml", *tuned(0, 1), *MORE).stderr
    points = ["--set", "sweep.horizon=[5, 6]"]
    assert "3 computed, 3 reused" in askbench("run", "s.toml", *tuned(0, 1), *MORE, *points).stderr


def test_a_leaderboard_is_refused_before_its_first_task(refused, tmp_path):
    (tmp_path / "suite.toml").write_text(SCENARIO + 'task = [{ name = "one" }, { name = "two" }]')
    (tmp_path / "board").mkdir()
    (tmp_path / "board" / "two.h5").write_text("a thesis")
    assert "left alone" in refused("leaderboard", "suite.toml", "-o", "board", "--overwrite")


def test_the_later_of_two_rivals_is_refused_before_it_plays(askbench, start, wait_for, tmp_path):
    endless = ["run", "s.toml", "--set", "horizon=1e12", "--threads", "1"]
    first = start(*endless)
    wait_for((tmp_path / "s.h5.parts" / "plan").exists)
    message = askbench(*endless, "--set", "seed=1", "--overwrite", status=2, timeout=120).stderr
    assert f"process {first.pid} " in message


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["report", "s.h5", "-o"], "r.html"),
        (["plot", "s.h5", "-o"], "r.svg"),
        (["plot", "s.h5", "-o"], "r.pdf"),
        (["plot", "s.h5", "-o"], "r.png"),
        (["check", "s.h5", "--junit"], "r.xml"),
    ],
)
def test_an_output_replaces_only_its_earlier_self(askbench, refused, tmp_path, command, name):
    if name[-3:] in ("pdf", "png") and not shutil.which("rsvg-convert"):
        pytest.skip("needs rsvg-convert")
    askbench("run", "s.toml")
    real = tmp_path / "real"
    (tmp_path / name).symlink_to("real")
    askbench(*command, name)
    written = real.read_bytes()
    if name.endswith(("svg", "xml")):
        ElementTree.fromstring(written)
    if name.endswith("png"):
        chunk = written[written.rindex(b"tEXt") : -12]
        assert zlib.crc32(chunk[:-4]) == int.from_bytes(chunk[-4:], "big")
    # Version 0.1 wrote the same, without the stamp.
    stamp = rb"(<!-- |% |\0\0\0.tEXtComment\0)Written by askbench: \w{32}( -->\n|\n(?=s)|....)"
    first_release = re.sub(stamp, b"", written, flags=re.DOTALL)
    first_release = re.sub(rb"by askbench [\d.]+,", b"by askbench 0.1.0,", first_release)
    real.chmod(0o600)
    for earlier in (written, first_release):
        real.write_bytes(earlier)
        askbench(*command, name)
        assert b"Written by askbench" in real.read_bytes()
        assert stat.S_IMODE(real.stat().st_mode) == 0o600
    real.chmod(0o400)
    assert "read-only" in refused(*command, name)
    real.chmod(0o600)
    for foreign in (SCENARIO.encode(), written + b"my remarks"):
        real.write_bytes(foreign)
        assert "left alone" in refused(*command, name)


def test_an_output_spares_other_kinds_and_may_be_a_pipe(askbench, refused, tmp_path):
    askbench("run", "s.toml")
    askbench("check", "s.h5", "--junit", "r.xml")
    assert "not a report" in refused("report", "s.h5", "-o", "r.xml")
    drawn = subprocess.run(["gnuplot", "-e", "set terminal svg; plot x"], capture_output=True)
    (tmp_path / "s.svg").write_bytes(drawn.stdout)
    assert "not an SVG figure" in refused("plot", "s.h5")
    assert "not a JUnit file" in refused("check", "s.toml", "-o", "new.h5", "--junit", "s.toml")
    assert "</testsuite>" in askbench("check", "s.h5", "--junit", "/dev/stdout").stdout


def test_a_file_of_the_first_release_is_askbenchs_own(askbench, refused, tmp_path):
    shutil.copyfile(Path(__file__).parents[1] / "analysis/released/format-1.h5", tmp_path / "s.h5")
    with h5py.File(tmp_path / "s.h5", "r+") as file:
        file.attrs["note"] = "kept"
    assert "--overwrite" in refused("run", "s.toml")
    askbench("run", "s.toml", "--overwrite")
    askbench("run", "s.toml", "-o", "fresh.h5")
    with h5py.File(tmp_path / "s.h5") as file, h5py.File(tmp_path / "fresh.h5") as fresh:
        assert set(file.attrs) == {"note", *fresh.attrs}
