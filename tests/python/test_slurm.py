"""`submit`, on a real one-node cluster that listens on loopback alone."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import pytest
from test_faults import ENDLESS, cpu_ticks, wait_for_the_endless_trials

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
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,max_array_tasks=3
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=local Nodes=ALL Default=YES State=UP
"""


def output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.split()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def array_of(submitted):
    return submitted.stdout.split("job ")[1].split(",")[0]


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
        ports = free_ports()
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(host=host, ports=ports, user=getpass.getuser(), folder=folder)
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
            for program, options, ready in zip(
                programs,
                [munge, ["-D", "-c"], ["-D", "-c"]],
                [
                    (folder / "munge.sock").exists,
                    lambda: listening(ports[0]),
                    lambda: output("sinfo", "--noheader", "--format=%t") == ["idle"],
                ],
                strict=True,
            ):
                daemons.append(subprocess.Popen([program, *options], stderr=subprocess.DEVNULL))
                until(ready)
            yield
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


@pytest.fixture(autouse=True)
def scenario(tmp_path):
    (tmp_path / "s.toml").write_text(SCENARIO)


@pytest.fixture
def drain(cluster):
    """Waits until the cluster has nothing to do. What a test leaves there is cancelled."""

    def wait():
        until(lambda: not output("squeue", "--noheader"))

    yield wait
    for job in set(output("squeue", "--noheader", "--format=%F")):
        output("scancel", job)
    wait()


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
    array = array_of(askbench("submit", "s.toml", "-o", name, "--jobs", "5", "--", "--hold"))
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


def test_a_refusal_is_a_failure(askbench, drain, tmp_path):
    assert (
        "sbatch failed"
        in askbench("submit", "s.toml", "--jobs", "2", "--", "-p", "none", status=1).stderr
    )
    assert not output("squeue", "--noheader")
    assert not (tmp_path / "s.h5.parts").exists()


@pytest.mark.parametrize("options", [["--quiet", "--hold"], ["--qui", "-H"], ["-HQ"]])
def test_a_quiet_sbatch_still_tells_its_jobs(askbench, drain, options):
    askbench("submit", "s.toml", "--jobs", "2", "--", *options)
    narrowed = {**os.environ, "SQUEUE_NAMES": "other"}
    assert "PENDING: 3" in askbench("status", "s.h5", env=narrowed).stdout
    assert "still has 3 tasks" in askbench("run", "s.toml", "--set", "seed=1", status=2).stderr


def test_the_time_limit_requeues_only_the_task_and_only_if_it_gets_on(
    askbench, counts, drain, tmp_path
):
    """The signal is the one that Slurm sends a minute before the limit. The array's last task has
    the array's own id; of the others, one is cancelled and one runs."""
    endless = [*ENDLESS, "--set", "trials=3"]
    job = array_of(askbench("submit", "s.toml", *endless, "--jobs", "3", "--", "--hold"))
    output("scancel", f"{job}_0")
    output("scontrol", "release", ",".join(set(output("squeue", "--noheader", "--format=%F"))))

    def playing(shard):
        def heartbeats():
            found = tmp_path.glob("s.h5.parts/*.running")
            return [path for path in found if path.read_text().startswith(f"{shard} ")]

        until(heartbeats)
        return wait_for_the_endless_trials(until, heartbeats()[0])

    def warn(shard, answer):
        output("scancel", "--batch", "--signal=USR1", f"{job}_{shard}")
        until(lambda: answer in (tmp_path / f"s.h5.slurm/task-{job}_{shard}.log").read_text())

    def tasks():
        return sorted(output("squeue", "--noheader", "--array", f"--jobs={job}", "--format=%K:%T"))

    sibling = playing(1)
    os.kill(sibling, signal.SIGSTOP)  # Only to save CPU time.
    playing(2)
    warn(2, "Requeued")
    assert "Restarts=0" in output("scontrol", "show", "job", f"{job}_1")
    assert tasks()[0] == "1:RUNNING"
    playing(2)
    warn(2, "not requeued")
    until(lambda: tasks() == ["1:RUNNING"])
    os.kill(sibling, signal.SIGCONT)
    output("scancel", f"{job}_1")
    drain()
    assert "In shards 2, a trial is too long" in askbench("status", "s.h5").stdout
    assert counts("s.h5") == {"done": 4, "running": 0, "failed": 0, "missing": 8}
    assert (tmp_path / "s.h5").exists()


def test_a_task_uses_its_own_cpus_and_not_those_of_its_submitter(askbench, drain, tmp_path):
    inherited = {**os.environ, "SLURM_CPUS_PER_TASK": "1"}
    endless = ["--set", "horizon=1e12", "--jobs", "1"]
    askbench("submit", "s.toml", *endless, "--", "--exclusive", env=inherited)
    until(lambda: list(tmp_path.glob("s.h5.parts/*.running")))
    process = Path("/proc", next(tmp_path.glob("s.h5.parts/*.running")).read_text().split()[2])
    until(lambda: sum(cpu_ticks(thread) > 2 for thread in process.glob("task/*")) > 1)


@pytest.mark.parametrize("option", [["-M", "near,far"], ["--clusters=near,far"]])
def test_every_call_goes_to_the_cluster_that_took_the_first_job(askbench, tmp_path, option):
    """Several clusters need Slurm's database, so these commands only answer as Slurm's do."""
    replies = {
        "sbatch": 'case "$*" in *merge.sh*) [ -e refuse ] && exit 1;; esac; echo "7;far"',
        "scontrol": 'case "$*" in *=far*) echo "MaxArraySize = 2";; esac',
        "squeue": 'echo "CLUSTER: far"; echo 7 PENDING',
        "scancel": "",
    }
    for name, reply in replies.items():
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> calls\n{reply}\n')
        (tmp_path / name).chmod(0o755)
    env = {"PATH": str(tmp_path)}
    askbench("submit", "s.toml", "--jobs", "3", "--", *option, env=env)
    assert "PENDING: 1" in askbench("status", "s.h5", env=env).stdout
    (tmp_path / "refuse").touch()
    askbench("submit", "s.toml", "-o", "t.h5", "--jobs", "1", "--", *option, env=env, status=1)
    calls = (tmp_path / "calls").read_text().splitlines()
    assert "--clusters=far --array=0 " in calls[3]
    assert "--clusters=far --dependency=afterany:7:7 " in calls[4]
    assert calls[5].startswith("squeue --clusters=far ")
    assert calls[-1] == "scancel --clusters=far 7"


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
