"""A DataFrame or a Parquet file must give the features and labels that its columns mean."""

import subprocess

import numpy as np
import pandas as pd
import pytest

import askbench
from askbench import oracles

FRAME = pd.DataFrame(
    {
        "size": [1.5, 0.5, 2.5, 4.0],
        "count": pd.array([3, None, 1, 8], "Int64"),
        "flag": [True, False, False, True],
        "maybe": pd.array([True, None, False, False], "boolean"),
        "colour": pd.Categorical(["red", "blue", "red", "blue"]),
        "port": ["C", "S", "S", "C"],
        "vector": [np.array([i % 3, -1.0]) for i in range(4)],
        "kind": pd.array(["p", "n", "n", "p"], "string"),
    }
)
KEYS = {"label_column": "kind", "missing": "mean", "categorical": "text"}
# The numbers, and then colour=blue, colour=red, port=C and port=S.
FEATURES = [
    [1.5, 3, 1, 1, 0, -1, 0, 1, 1, 0],
    [0.5, 4, 0, 1 / 3, 1, -1, 1, 0, 0, 1],
    [2.5, 1, 0, 0, 2, -1, 0, 1, 0, 1],
    [4.0, 8, 1, 0, 0, -1, 1, 0, 1, 0],
]


def understood(**data):
    """The features of a pool, and which of its rows are of class p. Row 0 must be one."""
    oracle = oracles.dataset_search(data=data, positive="p", start=0)
    trial = askbench.Trial({"horizon": 3, "oracle": oracle})
    features = trial.features.toarray() if hasattr(trial.features, "toarray") else trial.features
    return features, [0, *(row for row in (1, 2, 3) if trial.ask(row) > 0)]


def test_a_frame_may_mix_types_and_reads_as_its_parquet_file_does(tmp_path):
    FRAME.to_parquet(tmp_path / "t.parquet")
    for source in [{"X": FRAME}, {"path": tmp_path / "t.parquet"}]:
        features, positives = understood(**source, **KEYS)
        np.testing.assert_allclose(features, FEATURES)
        assert positives == [0, 3]


def test_one_message_names_every_column_that_needs_a_decision():
    with pytest.raises(askbench.InputError) as refusal:
        understood(X=FRAME, label_column="kind")
    for word in ["count", "maybe", "port", "missing", "categorical"]:
        assert word in str(refusal.value)


def test_dummies_and_object_arrays():
    dummies = pd.get_dummies(FRAME[["size", "port"]])
    for table in [dummies, dummies.to_numpy()]:
        features, positives = understood(X=table, y=list("pnpn"))
        np.testing.assert_array_equal(features, np.array(FEATURES)[:, [0, 8, 9]])
        assert positives == [0, 2]


def test_long_whole_numbers_do_not_merge():
    codes = pd.DataFrame({"code": 2**60 + np.array([0, 1, 1, 0])})
    features, _ = understood(X=codes, y=list("pnpn"), categorical="code")
    np.testing.assert_array_equal(features, [[1, 0], [0, 1], [0, 1], [1, 0]])


def test_columns_meet_by_name():
    def error(target):
        source = pd.DataFrame({"a": np.arange(10) % 3 / 10 + [0, 9] * 5, "b": [9.0, 0] * 5})
        tables = {"source": source, "target": target(source + 0.01)}
        oracle = oracles.dataset_shift(
            **{name: {"X": table, "y": list("pn") * 5} for name, table in tables.items()}
        )
        results = askbench.run({"oracle": oracle, "learner": [{"type": "source-only", "k": 1}]})
        return results.dataset.error.values.ravel()[-1]

    assert error(lambda table: table[["b", "a"]]) == 0
    assert error(lambda table: table[["b", "a"]].set_axis(["a", "b"], axis=1)) == 1


def test_labels_meet_rows_by_index():
    named = FRAME.set_axis(list("wxyz"))
    assert understood(X=named[["size"]], y=named.kind.iloc[[1, 0, 3, 2]])[1] == [0, 3]
    assert understood(X=named[["size"]], y=pd.Series(list("ppnn")))[1] == [0, 1]
    for features, labels in [(FRAME, FRAME.kind[::-1]), (named, named.kind.set_axis(list("abcd")))]:
        with pytest.raises(askbench.InputError, match="different indexes"):
            understood(X=features[["size"]], y=labels)


@pytest.mark.parametrize("form", [list, pd.Series, pd.Categorical])
@pytest.mark.parametrize("mark", [None, np.nan])
def test_a_missing_label_is_no_class(form, mark):
    with pytest.raises(askbench.InputError, match="missing"):
        understood(X=FRAME[["size"]], y=form(["p", mark, "n", "p"]))


def test_names_and_levels_are_part_of_the_hash(tmp_path):
    def run(frame):
        oracle = oracles.dataset_search(data={"X": frame, **KEYS}, positive="p", start=0)
        scenario = {"horizon": 3, "oracle": oracle, "learner": [{"type": "random"}]}
        askbench.run(scenario, tmp_path / "r.h5")

    run(FRAME)
    run(FRAME.copy())
    with pytest.raises(askbench.InputError, match="would drop"):
        run(FRAME.assign(kind=list("pmmp")))  # The codes of its levels are the same.


def test_the_command_reads_and_hashes_parquet(package, tmp_path):
    def run():
        command = ["askbench", "run", "s.toml"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "s.toml").write_text(
        "horizon = 3\nlearner = [{ type = 'random' }]\n[oracle]\ntype = 'dataset-search'\n"
        "positive = 'p'\ndata = { path = 't.parquet', label_column = 'kind' }"
    )
    FRAME[["size", "kind"]].to_parquet(tmp_path / "t.parquet")
    assert run().returncode == 0
    FRAME[["flag", "kind"]].to_parquet(tmp_path / "t.parquet")
    assert "would drop" in run().stderr


def test_truncated_parquet(tmp_path):
    (tmp_path / "t.parquet").write_bytes(FRAME.to_parquet()[:-20])
    with pytest.raises(askbench.InputError, match="t.parquet.*truncated"):
        understood(path=tmp_path / "t.parquet", **KEYS)
