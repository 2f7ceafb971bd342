"""`submit`, on a real one-node cluster that listens on loopback alone."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import pytest

SCENARIO = """
trials = 7
horizon = 50
oracle = { type = "linear", dimension = 3, arms = 8 }
learner = [{ type = "oful" }, { type = "random" }]
"""

CONFIGURATION = """
ClusterName=local
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.sock,cred_expire=5
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
MaxArraySize=3
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=local Nodes=ALL Default=YES State=UP
"""


def output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.split()


def free_ports():
    with (
        socket.create_server(("127.0.0.1", 0)) as first,
        socket.create_server(("127.0.0.1", 0)) as second,
    ):
        return first.getsockname()[1], second.getsockname()[1]


@pytest.fixture(scope="module")
def cluster():
    programs = [shutil.which(name, path="/usr/sbin") for name in ("munged", "slurmctld", "slurmd")]
    if None in programs:
        pytest.skip("needs munge, slurm-client, slurmctld and slurmd")
    # The daemons listen at whatever the host's name resolves to.
    if socket.gethostbyname(socket.gethostname()) != "127.0.0.1":
        pytest.skip("needs a host name that resolves to 127.0.0.1")
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(128))
        host = socket.gethostname().split(".")[0]
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(
                host=host, ports=free_ports(), user=getpass.getuser(), folder=folder
            )
        )
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        files = {
            "socket": "munge.sock",
            "key-file": "key",
            "pid-file": "munged.pid",
            "seed-file": "seed",
        }
        munge = [
            "-F",
            "--origin=127.0.0.1",
            *(f"--{key}={folder / file}" for key, file in files.items()),
        ]
        daemons = []
        try:
            for program, options in zip(programs, [munge, ["-D", "-c"], ["-D", "-c"]], strict=True):
                daemons.append(subprocess.Popen([program, *options], stderr=subprocess.DEVNULL))
                time.sleep(0.5)
            yield
        finally:
            output("scancel", "--me")
            time.sleep(1)
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


@pytest.fixture(autouse=True)
def scenario(tmp_path):
    (tmp_path / "s.toml").write_text(SCENARIO)


@pytest.fixture
def drain(cluster, wait_for):
    """Waits until the cluster has nothing to do."""
    wait_for(lambda: output("sinfo", "--noheader", "--format=%t") == ["idle"])
    return lambda: wait_for(lambda: not output("squeue", "--noheader"))


def test_a_dry_run_assigns_every_shard_once_and_writes_nothing(askbench, tmp_path):
    alone = {"PATH": "/nonexistent"}
    text = askbench(
        "submit", "s.toml", "--set", "trials=9999", "--jobs", "2500", "--dry-run", env=alone
    ).stdout
    arrays = [line.split()[-3::2] for line in text.splitlines() if "--array" in line]
    assert arrays == [
        ["--array=0-1000", "0"],
        ["--array=0-1000", "1001"],
        ["--array=0-497", "2002"],
    ]
    assert "--dependency=afterany:JOB0:JOB1:JOB2" in text
    assert os.listdir(tmp_path) == ["s.toml"]


@pytest.mark.parametrize("name", ['it\'s a "$(touch x)" 100%a `b`.h5', "back\\slash %j.h5"])
def test_several_arrays_and_a_cancelled_task(askbench, bits, counts, drain, tmp_path, name):
    askbench("run", "s.toml")
    array = (
        askbench("submit", "s.toml", "-o", name, "--jobs", "5", "--", "--hold")
        .stdout.split("job ")[1]
        .split(",")[0]
    )
    assert (
        "still has 6 tasks"
        in askbench("submit", "s.toml", "-o", name, "--jobs", "5", status=2).stderr
    )
    (tmp_path / "s.toml").write_text("frozen, so this is never read")
    output("scancel", f"{array}_1")
    output("scontrol", "release", ",".join(set(output("squeue", "--noheader", "--format=%F"))))
    drain()
    assert counts(name) == {"done": 12, "running": 0, "failed": 0, "missing": 2}
    assert "Submitted 1 of 5" in askbench("submit", name, "-o", name, "--jobs", "5").stdout
    drain()
    assert bits(name) == bits("s.h5")
    assert "Nothing is missing" in askbench("submit", name, "-o", name, "--jobs", "5").stdout
    assert not list(tmp_path.glob("**/x"))


def test_a_refusal_is_a_failure(askbench, drain):
    assert (
        "sbatch failed"
        in askbench("submit", "s.toml", "--jobs", "2", "--", "-p", "none", status=1).stderr
    )
    assert not output("squeue", "--noheader")


def test_the_time_limit_requeues_only_a_task_that_gets_on(
    askbench, counts, drain, wait_for, tmp_path
):
    """The signal is the one that Slurm sends a minute before the limit."""
    endless = ["--set", "trials=1", "--set", "sweep.horizon=[5, 1e12]"]
    job = (
        askbench("submit", "s.toml", *endless, "--jobs", "1", "--", "-c", "4")
        .stdout.split("job ")[1]
        .split(",")[0]
    )
    log = tmp_path / "s.h5.slurm" / f"task-{job}_0.log"
    for ending in ["Requeued", "not requeued"]:
        wait_for(lambda: counts("s.h5") == {"done": 2, "running": 2, "failed": 0, "missing": 0})
        output("scancel", "--batch", "--signal=USR1", job)
        wait_for(lambda ending=ending: ending in log.read_text())
    drain()
    assert "too long for the time limit" in askbench("status", "s.h5").stdout
    assert (tmp_path / "s.h5").exists()


def test_tuning_goes_first(askbench, bits, drain, tmp_path):
    tune = ["--set", "learner.oful.tune.radius=[100, 0.1]"]
    askbench("run", "s.toml", *tune, "-o", "local.h5")
    assert "of the tuning" in askbench("submit", "s.toml", *tune, "--jobs", "2").stdout
    drain()
    assert bits("s.h5") == bits("local.h5")
    with h5py.File(tmp_path / "s.h5") as file:
        assert file["tuned"][0, 0] == b"{ radius = 0.1 }"


def test_a_python_plugin_goes_along(package, bits, drain, tmp_path):
    plugin = Path(__file__).parents[2] / "examples" / "families.py"
    own = ["--set", f"plugins=['{plugin}']", "--set", "learner.random.type=mean-greedy"]
    subprocess.run(["askbench", "run", "s.toml", "-o", "local.h5", *own], cwd=tmp_path, check=True)
    subprocess.run(["askbench", "submit", "s.toml", "--jobs", "2", *own], cwd=tmp_path, check=True)
    drain()
    assert bits("s.h5") == bits("local.h5")
