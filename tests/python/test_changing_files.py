"""A data file that changes during a run gives the results of its first content, or an error."""

import os
from pathlib import Path

import numpy as np
import pytest

import askbench
from askbench import learners, oracles

ROWS, SMALL, LARGE = 40, 4, 110_000  # Small files are copied, and those over 32 MiB are mapped.

# It changes the file from inside a trial, so that no test depends on timing.
PLUGIN = """
import os
import numpy as np
import askbench

class Meddler(askbench.SearchLearner):
    def act(self):
        if change := os.environ.pop("CHANGE", None):
            exec(change)
        return int(np.argmin(self.closed))
"""

CHANGES = {
    "edit": "np.load('x.npy', mmap_mode='r+')[::2] *= -1",
    "save": "np.save('x.npy', np.ones((2, 2)))",
    "replace": "np.save('new.npy', np.ones((2, 2))); os.replace('new.npy', 'x.npy')",
}


def save_features(columns):
    features = np.zeros((ROWS, columns))
    features[:, -4:] = np.random.default_rng(0).normal(size=(ROWS, 4))
    np.save("x.npy", features)
    return features


@pytest.fixture
def rewards(tmp_path, monkeypatch):
    """Runs four trials, whose rewards are read from the file as they go."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CHANGE", raising=False)
    Path("meddler.py").write_text(PLUGIN)

    def run(output=None, change=None, data=None):
        if change:
            os.environ["CHANGE"] = CHANGES[change]
        table = {**(data or {"path": "x.npy"}), "labels": "y.npy"}
        scenario = {
            "plugins": ["meddler.py"],
            "trials": 4,
            "horizon": 10,
            "oracle": oracles.dataset_search(data=table, positive=1),
            "learner": [{"type": "meddler"}, learners.nearest()],
        }
        return askbench.run(scenario, output, threads=1).dataset.found.values

    np.save("y.npy", save_features(SMALL)[:, 0] > 0)
    return run


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("columns", [SMALL, LARGE])
def test_no_trial_is_stored_from_changed_bytes(rewards, change, columns):
    expected = rewards()  # Columns of zeros change no distance.
    save_features(columns)
    try:
        np.testing.assert_array_equal(rewards("r.h5", change), expected)
    except askbench.InputError as error:
        assert "x.npy was changed" in str(error) and columns == LARGE and change != "replace"
    save_features(columns)
    np.testing.assert_array_equal(rewards("r.h5"), expected)


def test_an_array_that_maps_a_file_is_copied(rewards):
    expected = rewards()
    save_features(LARGE)
    mapped = np.load("x.npy", mmap_mode="r")
    np.testing.assert_array_equal(rewards(change="save", data={"X": mapped}), expected)
