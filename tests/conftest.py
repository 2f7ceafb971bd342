import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import pytest

PROGRAM = Path(__file__).parents[1] / "build" / "askbench"

# A shell starts background jobs with SIGINT ignored, and programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def askbench(tmp_path):
    """Runs the program in a scratch folder and checks its exit status."""

    def call(*arguments, status=0, **options):
        done = subprocess.run(
            [PROGRAM, *arguments], cwd=tmp_path, capture_output=True, text=True, **options
        )
        assert done.returncode == status, done.stderr
        return done

    return call


@pytest.fixture
def start(tmp_path):
    """Starts the program in the same folder. Whatever still runs at the end is killed."""
    started = []

    def call(*arguments, **options):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([PROGRAM, *arguments], cwd=tmp_path, **quiet, **options))
        return started[-1]

    yield call
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def bits(tmp_path):
    """All of a results file but its wall-clock times."""

    def read(name):
        with h5py.File(tmp_path / name) as file:
            return {key: file[key][...].tobytes() for key in ["status", *file.attrs["metrics"]]}

    return read


@pytest.fixture
def counts(askbench):
    """What `status` says."""

    def read(name):
        lines = askbench("status", name).stdout.splitlines()[:4]
        return {word: int(number) for word, number in map(str.split, lines)}

    return read


@pytest.fixture
def wait_for():
    def wait(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    return wait


@pytest.fixture
def package(tmp_path_factory, monkeypatch):
    """Puts the Python package on the path, with an `askbench` command such as pip would make."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / "askbench").write_text(f"#!/bin/sh\nexec '{sys.executable}' -m askbench \"$@\"\n")
    (folder / "askbench").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{Path(sys.executable).parent}", prepend=":")
    monkeypatch.setenv("PYTHONPATH", str(PROGRAM.parent / "python"))
