"""Whatever happens to a run, running it again gives the bits of an unbroken one."""

import itertools
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM

SCENARIO = """
trials = 150
horizon = 50
oracle = { type = "linear", dimension = 3, arms = 8 }
learner = [{ type = "oful" }, { type = "random" }]
sweep."oracle.noise" = [0.1, 1]
"""

SMALL = ["--set", "trials=6", "--set", "metrics=['regret', 'time']", "--threads", "1"]

# Its first point is over at once, and its second never is.
ENDLESS = ["--set", "trials=1", "--set", "sweep={ horizon = [5, 1e12] }"]

# Kills the process at the call that KILL_AT counts to, of all that change a file. A write is torn.
KILLER = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
static _Atomic int calls;
#define REAL(name) ((long (*)(long, long, long, long))dlsym(RTLD_NEXT, #name))
#define MORTAL(name, last_act)                                  \
  long mortal_##name(long, long, long, long) __asm__(#name);    \
  long mortal_##name(long a, long b, long c, long d) {          \
    if (++calls == atoi(getenv("KILL_AT"))) {                   \
      last_act;                                                 \
      raise(SIGKILL);                                           \
    }                                                           \
    return REAL(name)(a, b, c, d);                              \
  }
MORTAL(mkdir, ) MORTAL(rmdir, ) MORTAL(rename, ) MORTAL(remove, ) MORTAL(unlink, )
MORTAL(posix_fallocate, )
MORTAL(pwrite, REAL(pwrite)(a, b, c / 2, d)) MORTAL(pwrite64, REAL(pwrite64)(a, b, c / 2, d))
"""


def cpu_ticks(process):
    """The CPU time of a process or thread under /proc, in hundredths of a second."""
    return sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:13]))


def wait_for_the_endless_trials(wait_for, heartbeat):
    """By CPU time, which the machine's load does not change. Returns the process's id."""
    wait_for(lambda: b"playing" in heartbeat.read_bytes())
    process = Path("/proc", heartbeat.read_text().split()[2])
    enough = cpu_ticks(process) + 10
    wait_for(lambda: cpu_ticks(process) >= enough)
    return int(process.name)


@pytest.fixture(autouse=True)
def scenario(tmp_path):
    (tmp_path / "s.toml").write_text(SCENARIO)


@pytest.fixture
def whole(askbench, bits):
    askbench("run", "s.toml", "-o", "whole.h5")
    return bits("whole.h5")


@pytest.fixture
def small(askbench, bits):
    askbench("run", "s.toml", "-o", "small.h5", *SMALL)
    return bits("small.h5")


@pytest.fixture
def preloading(tmp_path):
    """An environment in which some C source replaces functions of the C library."""

    def compiled(source):
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", "preloaded.so"]
        subprocess.run(command, input=source, text=True, cwd=tmp_path, check=True)
        return {**os.environ, "LD_PRELOAD": str(tmp_path / "preloaded.so")}

    return compiled


def test_a_kill_at_every_change_of_a_file(askbench, start, bits, small, preloading, tmp_path):
    """There is a file and a part to begin with, so that every merge has something to lose."""
    askbench("run", "s.toml", "-o", "seed.h5", *SMALL, "--set", "trials=2")
    askbench("run", "s.toml", "-o", "seed.h5", *SMALL, "--shard", "0/2")
    mortal = preloading(KILLER)
    left_to_compute = []
    for call in itertools.count(1):
        shutil.copy(tmp_path / "seed.h5", tmp_path / "s.h5")
        shutil.copytree(tmp_path / "seed.h5.parts", tmp_path / "s.h5.parts")
        status = start("run", "s.toml", *SMALL, env={**mortal, "KILL_AT": str(call)}).wait()
        message = askbench("run", "s.toml", *SMALL).stderr
        left_to_compute.append(int(message.split("s.h5: ")[1].split()[0]))
        assert bits("s.h5") == small
        assert not (tmp_path / "s.h5.parts").exists()
        if status == 0:
            break
        assert status == -signal.SIGKILL
    assert call > 15
    assert set(left_to_compute) == {8, 0}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_commits_what_is_finished(start, counts, wait_for, tmp_path, number):
    process = start("run", "s.toml", *ENDLESS, "--threads", "1")
    wait_for((tmp_path / "s.h5.parts" / "plan").exists)
    wait_for_the_endless_trials(wait_for, next(tmp_path.glob("s.h5.parts/*.running")))
    process.send_signal(number)
    assert "2 new results kept" in process.communicate()[1]
    assert process.returncode == 1
    assert counts("s.h5") == {"done": 2, "running": 0, "failed": 0, "missing": 2}


def test_a_kill_keeps_what_the_clock_has_committed(start, counts, wait_for, tmp_path):
    process = start("run", "s.toml", *ENDLESS, "--threads", "1")
    wait_for(lambda: list(tmp_path.glob("s.h5.parts/*.part")) and counts("s.h5")["done"] == 2)
    assert counts("s.h5") == {"done": 2, "running": 2, "failed": 0, "missing": 0}
    process.kill()
    process.wait()
    assert counts("s.h5") == {"done": 2, "running": 0, "failed": 0, "missing": 2}


@pytest.mark.parametrize("limit", [1000, 250_000, 1_500_000], ids=["plan", "part", "file"])
def test_a_file_size_limit_damages_nothing(askbench, bits, whole, limit):
    askbench("run", "s.toml", "--set", "trials=75")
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
    mount = "mount -t tmpfs -o size=3m none disk"
    if subprocess.run([*private, mount], cwd=tmp_path, capture_output=True).returncode != 0:
        pytest.skip("needs a mount namespace")
    script = f'{mount} && "$0" run s.toml -o disk/s.h5; status=$?; cp -r disk/* .; exit $status'
    done = subprocess.run([*private, script, PROGRAM], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "No space left" in done.stderr
    assert "0 computed" in askbench("run", "s.toml").stderr
    assert bits("s.h5") == whole


def test_runs_aimed_at_one_file_agree(start, bits, small):
    for attempt in range(10):
        rivals = [start("run", "s.toml", *SMALL, "-o", f"{attempt}.h5") for _ in range(3)]
        assert [rival.wait() for rival in rivals] == [0, 0, 0]
        assert bits(f"{attempt}.h5") == small


def test_of_two_scenarios_aimed_at_one_file_one_is_refused(start, bits, small, tmp_path):
    for attempt in range(10):
        rivals = [
            start("run", "s.toml", *SMALL, "-o", f"{attempt}.h5", "--set", f"seed={seed}")
            for seed in (0, 1)
        ]
        statuses = [rival.wait() for rival in rivals]
        assert sorted(statuses) == [0, 2]
        assert (bits(f"{attempt}.h5") == small) == (statuses[0] == 0)
        assert not list(tmp_path.glob("*.parts/*.part")), "the loser has played"


def test_locks_may_be_refused(askbench, bits, whole, preloading, tmp_path):
    nfs = preloading("#include <errno.h>\nint flock(int f, int how) { errno = ENOLCK; return -1; }")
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
