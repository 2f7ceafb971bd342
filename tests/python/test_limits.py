"""Absurd input is refused, or handled, within a cap on memory and CPU time."""

import resource

import h5py
import pytest

SCENARIO = """
horizon = 5
oracle = { type = "linear", dimension = 2, arms = 3 }
learner = [{ type = "oful" }]
"""

DEEP = 30_000
DOTTED = ".".join("a" * DEEP)
RANGE = "{ from = 1, to = 2, count = 100000 }"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.fixture
def capped(askbench, tmp_path):
    def call(command, text, *arguments, status=0):
        (tmp_path / "s.toml").write_text(text)
        return askbench(command, "s.toml", *arguments, status=status, preexec_fn=cap)

    return call


FILES = {
    "dotted key": (f"{DOTTED} = 1", "s.toml:5: settings may be nested at most 64 deep"),
    "quoted parts": (" . ".join(['"="'] * DEEP) + " = 1", "nested"),
    "after a string": (f'x = """\\"#\'""""\n{DOTTED} = 1', "s.toml:6: settings may be nested"),
    "table": (f"[{DOTTED}]", "nested"),
    "tables": (f"[[{DOTTED}]]", "nested"),
    "arrays": ("a = " + "[" * DEEP + "]" * DEEP, "nested"),
    "inline tables": ("a = " + "{a=" * DEEP + "1" + "}" * DEEP, "nested"),
    "both": ("a = " + ("{" + DOTTED[:125] + "=") * 250 + "1" + "}" * 250, "nested"),
    "swept key": (f'sweep."oracle.{DOTTED}" = [1]', "nested"),
    "long key": ("a" * 100_000 + " = [" + "1," * 100_000 + "]", "1000 characters"),
    "swept keys": ("".join(f"sweep.oracle.k{i} = [1]\n" for i in range(DEEP)), "1000 keys"),
    "ranges": ("".join(f"sweep.oracle.k{i} = {RANGE}\n" for i in range(900)), "lists more than"),
    "long lists": (f"sweep.oracle.noise = {RANGE}\nstore = {['queried'] * 9999}", "GB of memory"),
    "long texts": (f"sweep.oracle.noise = {RANGE}\nname = '{DOTTED * 9}'", "GB of memory"),
    "many steps": (f"record = 1e7\nsweep = {{ horizon = {[1e7] * 999} }}", "GB of memory"),
}


@pytest.mark.parametrize("kind", FILES)
def test_an_absurd_file_is_refused(capped, kind):
    text, cause = FILES[kind]
    message = capped("validate", SCENARIO + text, status=2).stderr
    assert cause in message
    assert len(message) < 400


@pytest.mark.parametrize(
    "setting",
    [f"{DOTTED}=1", f"oracle={{{DOTTED}=1}}", "metrics=" + "[" * DEEP + "]" * DEEP],
    ids=["key", "table", "arrays"],
)
def test_an_absurd_setting_is_refused(capped, setting):
    assert len(capped("validate", SCENARIO, "--set", setting, status=2).stderr) < 400


def test_candidates_count_towards_the_size_of_a_sweep(capped):
    tune = ["--set", "learner.oful.tune.ridge={ from = 1, to = 2, count = 9999 }"]
    text = f"{SCENARIO}sweep.oracle.noise = {RANGE}"
    assert "GB of memory" in capped("validate", text, *tune, status=2).stderr


def test_dots_in_text_and_comments_are_no_key(capped):
    capped("validate", f"{SCENARIO}name = '{'.' * 99}' # it's {'.' * 99}")


def test_dawid_skene_takes_memory_by_the_votes(capped, tmp_path):
    """A whole confusion matrix for each of the labelers who vote here would take 10 GB."""
    for name, shift in (("d.csv", 0.25), ("t.csv", 0.5)):
        rows = "".join(f"{i * i % 97 + shift},c{i}\n" for i in range(500))
        (tmp_path / name).write_text("x,y\n" + rows)
    text = """
        horizon = 10
        record = 1
        metrics = ["label_error"]
        learner = [{ type = "target-only" }]
        labelers = { count = 100000, votes = 525, flip = 0.5, merge = "dawid-skene" }
        [oracle]
        type = "dataset-shift"
        source = { path = "d.csv", label_column = "y" }
        target = { path = "t.csv", label_column = "y" }
    """
    capped("run", text, "--threads", "1")
    with h5py.File(tmp_path / "s.h5") as file:
        assert file["label_error"][0, 0, 0, -1] == 0
