"""Whatever happens to a run, running it again gives the bits of an unbroken one."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest
from conftest import PROGRAM

SCENARIO = """
trials = 600
horizon = 50
oracle = { type = "linear", dimension = 3, arms = 8 }
learner = [{ type = "oful" }, { type = "random" }]
sweep."oracle.noise" = [0.1, 1]
"""

# Its first point is over at once, and its second never is.
ENDLESS = [
    "--set",
    "trials=1",
    "--set",
    "sweep.horizon=[5, 1e12]",
    "--set",
    "oracle.noise=1",
    "--threads",
    "4",
]


@pytest.fixture(autouse=True)
def whole(askbench, bits, tmp_path):
    (tmp_path / "s.toml").write_text(SCENARIO)
    askbench("run", "s.toml", "-o", "whole.h5")
    return bits("whole.h5")


def test_kills_at_random_moments(askbench, start, bits, whole, tmp_path):
    """There is a file and a part to begin with, so that every merge has something to lose."""
    askbench("run", "s.toml", "-o", "seed.h5", "--set", "trials=200")
    askbench("run", "s.toml", "-o", "seed.h5", "--shard", "0/2")
    chance = random.Random(1)
    longest = 0.0
    for kill in range(1 + int(os.environ.get("ASKBENCH_KILLS", "200"))):
        shutil.copy(tmp_path / "seed.h5", tmp_path / "s.h5")
        shutil.copytree(tmp_path / "seed.h5.parts", tmp_path / "s.h5.parts")
        began = time.monotonic()
        process = start("run", "s.toml")
        if kill > 0:
            time.sleep(chance.uniform(0, longest))
            process.kill()
        process.communicate()
        longest = longest or time.monotonic() - began
        computed = askbench("run", "s.toml").stderr.split("s.h5: ")[1].split()[0]
        assert int(computed) <= 800
        assert bits("s.h5") == whole
        assert not (tmp_path / "s.h5.parts").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGKILL])
def test_a_signal_keeps_what_is_finished(start, counts, wait_for, tmp_path, number):
    process = start("run", "s.toml", *ENDLESS)
    wait_for(lambda: list(tmp_path.glob("s.h5.parts/*.part")))
    assert counts("s.h5") == {"done": 2, "running": 2, "failed": 0, "missing": 0}
    process.send_signal(number)
    assert process.wait(60) == (-9 if number == signal.SIGKILL else 1)
    assert counts("s.h5") == {"done": 2, "running": 0, "failed": 0, "missing": 2}


def test_a_signal_commits_what_the_clock_has_not(start, counts, wait_for, tmp_path):
    process = start(
        "run", "s.toml", "--set", "trials=20000", "--set", "horizon=5000", "--set", "record=1"
    )
    wait_for(lambda: list(tmp_path.glob("s.h5.parts/*.part")))
    time.sleep(0.5)
    process.terminate()
    kept = int(process.communicate()[1].split("with ")[1].split()[0])
    assert counts("s.h5")["done"] >= kept > 0


@pytest.mark.parametrize("limit", [1000, 1_000_000, 6_000_000])
def test_a_file_size_limit_damages_nothing(askbench, bits, whole, limit):
    askbench("run", "s.toml", "--set", "trials=300")
    before = bits("s.h5")
    done = askbench(
        "run",
        "s.toml",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert "File too large" in done.stderr
    assert bits("s.h5") == before
    askbench("run", "s.toml")
    assert bits("s.h5") == whole


def test_a_full_disk_damages_nothing(askbench, bits, whole, tmp_path):
    """The test mounts its own disk, in a namespace. It holds the parts but not the file."""
    (tmp_path / "disk").mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=10m none disk"
    if subprocess.run([*private, mount], cwd=tmp_path, capture_output=True).returncode != 0:
        pytest.skip("needs a mount namespace")
    script = f'{mount} && "$0" run s.toml -o disk/s.h5; status=$?; cp -r disk/* .; exit $status'
    done = subprocess.run([*private, script, PROGRAM], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "No space left" in done.stderr
    assert "0 computed" in askbench("run", "s.toml").stderr
    assert bits("s.h5") == whole


def test_runs_aimed_at_one_file_agree(start, bits, whole):
    for attempt in range(10):
        rivals = [start("run", "s.toml", "-o", f"{attempt}.h5") for _ in range(3)]
        assert [rival.wait() for rival in rivals] == [0, 0, 0]
        assert bits(f"{attempt}.h5") == whole


def test_of_two_scenarios_aimed_at_one_file_one_is_refused(start, bits, whole):
    for attempt in range(10):
        rivals = [
            start("run", "s.toml", "-o", f"{attempt}.h5", "--set", f"seed={seed}")
            for seed in (0, 1)
        ]
        statuses = [rival.wait() for rival in rivals]
        assert sorted(statuses) == [0, 2]
        assert (bits(f"{attempt}.h5") == whole) == (statuses[0] == 0)


def test_locks_may_be_refused(askbench, bits, whole, tmp_path):
    source = "#include <errno.h>\nint flock(int f, int how) { errno = ENOLCK; return -1; }"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-o", "nfs.so"],
        input=source,
        text=True,
        cwd=tmp_path,
        check=True,
    )
    nfs = {**os.environ, "LD_PRELOAD": str(tmp_path / "nfs.so")}
    assert (
        subprocess.run(
            ["flock", "s.toml", "true"], cwd=tmp_path, env=nfs, capture_output=True
        ).returncode
        != 0
    )
    askbench("run", "s.toml", "--set", "trials=9", env=nfs)
    askbench("run", "s.toml", env=nfs)
    askbench("summary", "s.h5", env=nfs)
    assert bits("s.h5") == whole


def test_a_results_file_runs_again_only_on_the_same_data(askbench, bits, tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n1,a\n2,a\n3,b\n")
    oracle = (
        'oracle={ type="dataset-search", positive="a", data={ path="d.csv", label_column="y" } }'
    )
    askbench("run", "s.toml", "--set", "sweep={}", "--set", oracle)
    (tmp_path / "s.toml").unlink()
    askbench("run", "s.h5", "-o", "again.h5")
    assert bits("again.h5") == bits("s.h5")
    (tmp_path / "d.csv").write_text("x,y\n1,a\n2,a\n4,b\n")
    assert "has changed" in askbench("run", "s.h5", "-o", "other.h5", status=2).stderr
