"""Other people's code: plugins in both languages, the examples, and the tutorial."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]

PLUGIN = """
import random
import askbench
from beside import FIRST

class Steady(askbench.SearchLearner):
    def act(self):
        return FIRST

class Wayward(askbench.SearchLearner):
    def act(self):
        return random.randrange(8)

class Patient(askbench.SearchLearner):
    pending = False
    def act(self):
        waiting, self.pending = self.pending, True
        return askbench.WAIT if waiting else 0
    def observe(self, item, reward):
        self.pending = False
"""

SCENARIO = """
plugins = ["mine.py"]
trials = 3
horizon = 30
oracle = { type = "linear", dimension = 3, arms = 8 }
learner = [{ type = "steady" }, { type = "oful" }]
"""


@pytest.fixture
def shell(tmp_path, package):
    def run(command, status=0, **options):
        done = subprocess.run(
            ["bash", "-ec", command], cwd=tmp_path, capture_output=True, text=True, **options
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def test_a_cpp_plugin_builds_against_the_installed_package(shell, tmp_path):
    shell(f"cmake --install '{ROOT}/build' --prefix first && mv first moved")
    shutil.copytree(tmp_path / "moved/share/askbench/examples/cpp", tmp_path, dirs_exist_ok=True)
    shell("cmake -S . -B build -DCMAKE_PREFIX_PATH=$PWD/moved && cmake --build build")
    assert "moved/bin/../lib" in shell("ldd moved/bin/askbench")
    assert "query_length" in shell("moved/bin/askbench run race.toml")
    assert "50 computed" not in shell("askbench run race.toml")
    assert "FAILED" not in shell("moved/bin/askbench conform race.toml")
    assert "against" in shell("askbench list rocchio --plugin build/librocchio.so")
    typed = "COMP_WORDS=(askbench run --ov) COMP_CWORD=2; _askbench; echo ${COMPREPLY[@]}"
    assert shell(f". moved/share/bash-completion/completions/askbench; {typed}") == "--overwrite\n"

    library = (tmp_path / "build/librocchio.so").read_bytes()
    (tmp_path / "old.so").write_bytes(
        re.sub(rb"(\d\.\d\.\d-)[0-9a-f]{12}", rb"\g<1>000000000000", library)
    )
    assert "built for interface" in shell("askbench run race.toml --set 'plugins=[\"old.so\"]'", 2)
    (tmp_path / "twin.so").write_bytes(library)
    assert "registered twice" in shell(
        'askbench run race.toml --set \'plugins=["build/librocchio.so", "twin.so"]\'', 2
    )
    (tmp_path / "build/librocchio.so").write_bytes(library + b"edited")
    assert "holds 50 results that this run would drop" in shell("askbench run race.toml", 2)


def test_the_debian_package_runs(shell):
    shell(
        f"cpack --config '{ROOT}/build/CPackConfig.cmake' -B . && dpkg-deb -x askbench_*.deb root"
    )
    assert "libhdf5" in shell("dpkg-deb --field askbench_*.deb Depends")
    assert "holds" in shell(
        "root/usr/bin/askbench check root/usr/share/askbench/scenarios/bounds/oful.toml"
    )


def test_editing_a_python_plugin_or_what_it_imports_redoes_only_its_trials(
    shell, askbench, tmp_path
):
    for name, text in {"mine.py": PLUGIN, "beside.py": "FIRST = 0", "s.toml": SCENARIO}.items():
        (tmp_path / name).write_text(text)
    assert "pip" in askbench("run", "s.toml", status=2).stderr
    shell("askbench run s.toml")
    assert "0 computed" in shell("askbench run s.toml")
    for name, text in {"mine.py": PLUGIN + "\n", "beside.py": "FIRST = 1"}.items():
        (tmp_path / name).write_text(text)
        shell("askbench run s.toml", 2)
        assert "3 computed, 3 reused" in shell("askbench run s.toml --overwrite")
    shell("askbench run s.toml -o fixed.h5 --set 'learner=[{ type = \"fixed\", item = 1 }]'")
    with h5py.File(tmp_path / "s.h5") as own, h5py.File(tmp_path / "fixed.h5") as fixed:
        np.testing.assert_array_equal(own["regret"][0, 0], fixed["regret"][0, 0])

    faults = shell("askbench conform s.toml --set 'learner=[{ type = \"wayward\" }]'", 1)
    assert "FAILED  the same seed" in faults
    faults = shell("askbench conform s.toml --set 'learner=[{ type = \"patient\" }]'", 1)
    assert "kept a round waiting" in faults and "FAILED  it fills every batch" in faults
    (tmp_path / "mine.py").write_text("import askbench\n\nassert not askbench")
    assert 'mine.py", line 3' in shell("askbench run s.toml", 2)


@pytest.mark.parametrize(
    ("oracle", "learner"),
    [("coins", "mean-greedy"), ("blobs", "nearest-label"), ("shopping", "by-popularity")],
)
def test_the_example_learners_conform(shell, tmp_path, oracle, learner):
    (tmp_path / "s.toml").write_text(
        f"plugins = ['{ROOT}/examples/families.py']\nhorizon = 50\n"
        f"oracle.type = '{oracle}'\nlearner = [{{ type = '{learner}' }}]"
    )
    assert shell("askbench conform s.toml").count("  ok  ") == 10


def means(table):
    return {
        line.split()[0]: line.split()[1]
        for line in table.splitlines()
        if re.search(r"\d+ (horizon|done)$", line)
    }


def test_mabwiser_gives_the_regret_of_oful(shell):
    regrets = means(shell(f"'{sys.executable}' '{ROOT}/examples/linucb.py'"))
    assert regrets["mabwiser"] == regrets["oful"] != regrets["random"]


def test_scikit_activeml_gains_on_the_source_alone(shell):
    errors = means(
        shell(
            f"'{sys.executable}' '{ROOT}/examples/activeml.py'",
            env={**os.environ, "OMP_NUM_THREADS": "1"},
        )
    )
    assert float(errors["margin-sampling"]) < float(errors["source-only"])


def test_a_person_can_answer(shell):
    said = shell(f"'{sys.executable}' '{ROOT}/examples/person.py'", input="y\nn\nyes\n\nn\nY\n")
    assert said.count("Do you like") == 6
    assert means(said) == {"oful": "3"}


def test_the_tutorial(shell, tmp_path):
    """A block that starts with a file's name is saved, and a block of shell is run."""
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    assert sum(language == "sh" for language, _ in blocks) >= 4
    for language, text in blocks:
        if language == "sh":
            shell(text)
        elif language != "text":
            with (tmp_path / text.split()[1]).open("a") as file:
                file.write(text)
