"""Files written by the libraries that researchers use must all give one result."""

import bz2
import gzip
import lzma
import pickle
import sqlite3
import tarfile
import zipfile
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

RANDOM = np.random.default_rng(1)
X = RANDOM.integers(0, 100, (30, 6)) * (RANDOM.random((30, 6)) < 0.7)
Y = np.arange(30) % 3
WORDS = np.array(["zéro", "一", "two words"])[Y]


@pytest.fixture
def search(askbench, tmp_path, monkeypatch):
    """Plays a whole pool. Returns its curves, or the message if it is refused."""
    monkeypatch.chdir(tmp_path)

    def play(data, positive=1, status=0):
        (tmp_path / "s.toml").write_text(
            f"horizon = 29\nlearner = [{{ type = 'oful', radius = 1 }}]\n"
            f"[oracle]\ntype = 'dataset-search'\npositive = {positive}\nstart = 1\n"
            f"data = {{ {data} }}"
        )
        done = askbench("run", "s.toml", "--overwrite", status=status)
        if status != 0:
            return done.stderr
        with h5py.File("s.h5") as file:
            return np.array([file["found"][0, 0, 0], file["log_det"][0, 0, 0]])

    return play


def plain_search(features):
    """The same curves from OFUL's definition."""
    rewards, shown, curves = np.where(Y == 1, 1.0, -1.0), [1], []
    features = features.astype(float)

    def gram():
        return np.eye(features.shape[1]) + features[shown].T @ features[shown]

    for _ in range(29):
        solved = np.linalg.solve(gram(), features.T)
        scores = rewards[shown] @ features[shown] @ solved + np.sqrt((features.T * solved).sum(0))
        scores[shown] = -np.inf
        shown.append(scores.argmax())
        curves.append([(Y[shown[1:]] == 1).sum(), np.linalg.slogdet(gram())[1]])
    return pytest.approx(np.array(curves).T, rel=1e-9)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("ends", ["<", ">"])
@pytest.mark.parametrize("kind", [*(k + n for k in "ui" for n in "1248"), "f2", "f4", "f8", "g"])
def test_npy_of_every_type(search, kind, ends, order):
    features = {"u": X, "i": X - 50}.get(kind[0], (X - 50) / 8)
    np.save("x.npy", np.asarray(features.reshape(30, 2, 3), ends + kind, order=order))
    np.save("y.npy", Y.astype(ends + kind)[:, None])
    assert search("path = 'x.npy', labels = 'y.npy'") == plain_search(features)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(search, save):
    save("a.npz", X=X, y=Y == 1)
    assert search("path = 'a.npz'") == plain_search(X)
    save("b.npz", features=X, names=WORDS, other=Y)
    data = "path = 'b.npz', array = 'features', label_column = 'names'"
    assert search(data, positive="'一'") == plain_search(X)
    assert "choose one with `array` from: features, names, other" in search(
        "path = 'b.npz'", status=2
    )


def test_labels_in_a_column_of_an_array(search):
    np.save("x.npy", np.column_stack([X, Y]))
    assert search("path = 'x.npy', label_column = -1") == plain_search(X)


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_scipy_sparse_stays_sparse(search, askbench, form):
    scipy.sparse.save_npz("x.npz", scipy.sparse.coo_matrix(X).asformat(form))
    np.savetxt("y.txt", Y)
    assert search("path = 'x.npz', labels = 'y.txt'") == plain_search(X)
    assert f"sparse with {np.count_nonzero(X)} values" in askbench("validate", "s.toml").stdout


@pytest.mark.parametrize("kind", ["u1", ">i4", "f2", "f4", ">f8"])
def test_hdf5(search, kind):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("train/x", data=X.astype(kind), compression="gzip")
        file["train/words"] = WORDS.astype(object)
        file["train/bytes"] = np.char.encode(WORDS)
        file["y"] = Y == 1
    data = "path = 'a.h5', array = '/train/x'"
    assert search(data) == plain_search(X)
    for labels in ["train/words", "/train/bytes"]:
        assert search(f"{data}, label_column = '{labels}'", positive="'一'") == plain_search(X)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"index": False},
        {"index": False, "header": False},
        {"sep": ";", "decimal": ",", "encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"sep": "\t", "quoting": 1, "compression": "gzip"},
    ],
)
@pytest.mark.parametrize("names", [None, list("abcdef")])
def test_pandas(search, options, names):
    pd.DataFrame(X / 7, columns=names).assign(kind=WORDS).to_csv("t.csv", **options)
    data = "path = 't.csv', label_column = -1"
    if names is None and options == {"index": False}:  # The header is 0,1,2,3,4,5,kind.
        assert "header = true" in search(data, positive="'一'", status=2)
        data += ", header = true"
    assert search(data, positive="'一'") == plain_search(X / 7)


def test_savetxt(search):
    np.savetxt("t.txt", np.column_stack([Y, X / 7]), header="y a b c d e f")
    assert search("path = 't.txt', label_column = 'y'") == plain_search(X / 7)


def test_pca_agrees_with_the_svd(search):
    np.savez("a.npz", X=X, y=Y)
    u, s, _ = np.linalg.svd(X - X.mean(0), full_matrices=False)
    assert search("path = 'a.npz', transform = [{ pca = 3 }]") == plain_search((u * s)[:, :3])


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (X.astype(object), "pickled"),
        (X.astype(complex), "expected real or whole numbers"),
        (np.zeros(30, "f4,i4"), "records"),
        (np.where(np.arange(180).reshape(30, 6) == 20, np.inf, X), "row 3, column 2 (from 0)"),
        (np.where(np.arange(180).reshape(30, 6) == 20, np.nan, X), "missing"),
        (X.T, "save them transposed"),
        (X[:29], "30 labels, but the features have 29 rows"),
        (np.zeros((0, 6)), "no rows"),
    ],
)
def test_bad_arrays(search, array, message):
    np.savez("a.npz", X=array, y=Y)
    assert message in search("path = 'a.npz'", status=2)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.h5", "a.mat"])
def test_truncation(search, tmp_path, name):
    np.save("a.npy", X)
    np.savez("a.npz", X=X)
    scipy.io.savemat("a.mat", {"X": X})
    with h5py.File("a.h5", "w") as file:
        file["X"] = X
    whole = (tmp_path / name).read_bytes()
    for size in [*([130] if name == "a.mat" else [8, 50]), len(whole) // 2, len(whole) - 1]:
        (tmp_path / name).write_bytes(whole[:size])
        message = search(f"path = '{name}', label_column = 0", status=2)
        assert name in message and "truncated" in message


def test_damage_and_wild_sizes(search, tmp_path):
    np.savez("a.npz", X=X, y=Y)
    damaged = bytearray((tmp_path / "a.npz").read_bytes())
    damaged[500] ^= 1
    (tmp_path / "a.npz").write_bytes(damaged)
    assert "damaged" in search("path = 'a.npz'", status=2)
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("X", (10**8, 10**4), "f4", chunks=(10, 10))
    assert "the limit is" in search("path = 'a.h5'", status=2)


HOLES = np.arange(180).reshape(30, 6) % 47 == 20
FILLED = np.where(HOLES, np.nanmean(np.where(HOLES, np.nan, X), axis=0), X)


def test_nan_in_an_array_is_a_missing_value(search):
    np.savez("a.npz", X=np.where(HOLES, np.nan, X), y=Y)
    assert search("path = 'a.npz', missing = 'mean'") == plain_search(FILLED)


def test_hdf5_behind_a_user_block_and_a_soft_link(search):
    with h5py.File("a.h5", "w", userblock_size=2048) as file:
        file["raw/features"], file["y"] = X, Y
        file["X"] = h5py.SoftLink("/raw/features")
    with open("a.h5", "r+b") as file:
        file.write(b'{"notes": "a,b\n1,2"}')
    assert search("path = 'a.h5'") == plain_search(X)


@pytest.mark.parametrize(
    "way", ["virtual dataset", "external storage", "external link", "link to other.h5"]
)
def test_hdf5_values_in_another_file_are_refused(search, way):
    with h5py.File("other.h5", "w") as file:
        file["X"], file["y"] = X, Y
    with h5py.File("a.h5", "w") as file:
        file["y"] = h5py.ExternalLink("other.h5", "y") if way == "external link" else Y
        if way == "virtual dataset":
            layout = h5py.VirtualLayout(X.shape, X.dtype)
            layout[:] = h5py.VirtualSource("other.h5", "X", X.shape)
            file.create_virtual_dataset("X", layout)
        elif way == "external storage":
            file.create_dataset("X", data=X, external="values.raw")
        elif way == "external link":
            file["X"] = X
        else:
            file["outside"] = h5py.ExternalLink("other.h5", "/")
            file["X"] = h5py.SoftLink("/outside/X")
    assert way in search("path = 'a.h5'", status=2)


def test_hdf5_that_this_library_cannot_read_is_not_called_damaged(search):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("X", data=X, compression="lzf")
    assert "filter" in (message := search("path = 'a.h5'", status=2)) and "damaged" not in message
    future = bytearray(Path("a.h5").read_bytes())
    future[8] = 9  # The version of the superblock.
    Path("a.h5").write_bytes(future)
    assert "newer" in (message := search("path = 'a.h5'", status=2)) and "damaged" not in message


def write_netcdf(stored, kind, fill=None, **attributes):
    """Stores numbers as they are, and returns the values that netCDF4 reads from them."""
    with netCDF4.Dataset("a.nc", "w") as file:
        file.createDimension("y", 30)
        file.createDimension("x", 6)
        file.createVariable("y", "i4", "y")[:] = np.arange(30)
        file.createVariable("kind", "i4", "y")[:] = Y
        variable = file.createVariable("v", kind, ("y", "x"), fill_value=fill)
        variable[: len(stored)] = stored
        variable.setncatts(attributes)
    with netCDF4.Dataset("a.nc") as file:
        return file["v"][:].astype(float)


@pytest.mark.parametrize(
    ("stored", "kind", "attributes"),
    [
        (X, "i2", {"scale_factor": 0.25, "add_offset": -3.0}),
        ((X + 100).astype("u1").view("i1"), "i1", {"_Unsigned": "true"}),
        (np.where(HOLES, -999, X), "i2", {"fill": -999, "scale_factor": 0.5}),
        (np.where(HOLES, -9.9, X), "f4", {"missing_value": np.float32(-9.9)}),
        (np.where(HOLES, 500, X), "i4", {"valid_range": np.array([0, 100], "i4")}),
        (X[:28], "f4", {}),
    ],
)
def test_netcdf_means_what_its_own_library_reads(search, stored, kind, attributes):
    values = write_netcdf(stored, kind, **attributes)
    data = "path = 'a.nc', array = 'v', label_column = 'kind'"
    if np.ma.is_masked(values):
        assert "missing" in search(data, status=2)
        data += ", missing = 'mean'"
    assert search(data) == plain_search(np.where(values.mask, values.mean(0), values.data))


def test_netcdf_axes_are_not_taken_for_features_or_labels(search):
    write_netcdf(X, "f4")
    assert "from: kind, v, y" in search("path = 'a.nc'", status=2)
    assert "needs labels" in search("path = 'a.nc', array = 'v'", status=2)


@pytest.mark.parametrize("options", [{}, {"do_compression": True}, {"format": "4"}])
@pytest.mark.parametrize("form", [np.float64, np.uint8, scipy.sparse.csc_array])
def test_mat(search, options, form):
    scipy.io.savemat("a.mat", {"X": form(X * 1.0), "y": Y * 1.0}, **options)
    assert search("path = 'a.mat'") == plain_search(X)


def test_mat_with_structures_and_text(search):
    images = X.reshape(30, 2, 3).astype("f4")
    fields = {"fts": images, "cells": WORDS.astype(object)[:, None], "letters": WORDS}
    scipy.io.savemat("a.mat", {"train": fields, "z": X * 1j})
    for labels in ["train.cells", "train.letters"]:
        data = f"path = 'a.mat', array = 'train.fts', label_column = '{labels}'"
        assert search(data, positive="'一'") == plain_search(X)
    assert "complex" in search("path = 'a.mat', array = 'z'", status=2)


def write_mat_7_3(kind, **storage):
    with h5py.File("a.mat", "w", userblock_size=512) as file:
        file.create_dataset("X", data=X.T * 1.0, **storage)
        file["y"] = Y[:, None] * 1.0
        if kind is not None:
            file["X"].attrs["MATLAB_class"] = np.bytes_(kind)
    with open("a.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(116) + bytes(8) + b"\0\2IM")


# MATLAB ends the name of the class, and other writers may not, or leave it out.
@pytest.mark.parametrize("kind", ["double\0", "double", None])
def test_mat_7_3_has_its_axes_reversed(search, kind):
    write_mat_7_3(kind, compression="gzip")
    assert search("path = 'a.mat'") == plain_search(X)


def test_bad_mat(search):
    write_mat_7_3("double\0", external="values.raw")
    assert "external storage" in search("path = 'a.mat'", status=2)
    write_mat_7_3("table")
    assert "table2array" in search("path = 'a.mat'", status=2)
    scipy.io.savemat("a.mat", {"X": X, "y": Y}, do_compression=True)
    whole = Path("a.mat").read_bytes()
    for at in [200, 300, len(whole) - 1]:
        Path("a.mat").write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert "damaged" in search("path = 'a.mat'", status=2)


ARFF_HEADER = (
    "% Written by M\xfcller, in Latin-1\n\n@RELATION 'a table'\n".encode("latin-1")
    + "".join(f"@Attribute\t'size {j}' REAL % cm\n" for j in range(6)).encode()
    + '@attribute kind{zéro,\'一\' , "it\'s, \\"so\\""}\n@DATA\n'.encode()
)
ARFF_CLASSES = ["zéro", "一", "'it\\'s, \"so\"'"]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda text: text.replace(b"\n", b"\r\n")])
def test_arff(search, sparse, pack):
    lines = []
    for row, label in zip(np.where(HOLES, "?", X.astype(str)), Y, strict=True):
        cells = [*row, ARFF_CLASSES[label]]
        # A sparse row leaves out zeros, and the first value of a nominal attribute.
        listed = [f"{j} {cell}" for j, cell in enumerate(cells) if cell not in ("0", "zéro")]
        lines.append("{" + ", ".join(listed) + "}" if sparse else ",".join(cells))
    Path("t.arff").write_bytes(pack(ARFF_HEADER + "\n".join([*lines, "%", "%"]).encode()))
    data = "path = 't.arff', label_column = 'kind'"
    assert "size 2" in search(data, positive="'一'", status=2)
    assert search(f"{data}, missing = 'mean'", positive="'一'") == plain_search(FILLED)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,2,3,4,5,zéro", "attribute size 5: found zéro"),
        ("1,2,3,4,5,6", "6 values, but there are 7"),
        ("1,2,3,4,5,6,zéro,8", "more values"),
        ("1,2,3,4,5,6,other", "found other"),
        ("1,2,3,4,5,inf,zéro", "found inf"),
        ("1,2,3,4,5,6,'zéro", "not closed"),
        ("1,2,3,4,5,6,zéro,{3}", "weight"),
        ("{2 1, 1 1}", "must rise"),
        ("{7 1}", "from 0 to 6"),
        ("{1 1", "the line ends"),
    ],
)
def test_bad_arff(search, row, message):
    Path("t.arff").write_bytes(ARFF_HEADER + row.encode())
    refusal = search("path = 't.arff', label_column = -1", status=2)
    assert "line 12: " in refusal and message in refusal


def write_zip(entry):
    with zipfile.ZipFile("t", "w") as file:
        file.writestr(entry, "a,b\n1,2\n")


def write_tar():
    with tarfile.open("t", "w:gz") as file:
        file.addfile(tarfile.TarInfo("table.csv"))


FRAME = pd.DataFrame(X, columns=list("abcdef"))
OTHER_FORMATS = {
    "bzip2": lambda: Path("t").write_bytes(bz2.compress(b"1 1:2\n")),
    "xz": lambda: Path("t").write_bytes(lzma.compress(b"1 1:2\n")),
    "a tar archive": write_tar,
    "among: table.csv": lambda: write_zip("table.csv"),
    "Excel": lambda: write_zip("xl/workbook.xml"),
    "pickle": lambda: Path("t").write_bytes(pickle.dumps(X)),
    "JSON;": lambda: FRAME.to_json("t", orient="records", indent=2),
    "JSON Lines": lambda: FRAME.to_json("t", orient="records", lines=True),
    "Stata": lambda: FRAME.to_stata("t"),
    "Feather": lambda: FRAME.to_feather("t"),
    "ORC": lambda: FRAME.to_orc("t"),
    "Parquet file, which needs the Python package": lambda: FRAME.to_parquet("t"),
    "SQLite": lambda: FRAME.to_sql("rows", sqlite3.connect("t")),
    "netCDF classic": lambda: netCDF4.Dataset("t", "w", format="NETCDF3_CLASSIC").close(),
    "Matrix Market": lambda: (scipy.io.mmwrite("t.mtx", X), Path("t.mtx").rename("t")),
}


@pytest.mark.parametrize("name", OTHER_FORMATS)
def test_other_formats_are_named(search, name):
    OTHER_FORMATS[name]()
    assert name in search("path = 't', label_column = -1", status=2)


@pytest.mark.parametrize("first", ["PAR1", "ORC", "CDF", "BZh", "[mm]", "@relations"])
def test_a_header_is_not_taken_for_a_signature(search, first):
    FRAME.rename(columns={"a": first}).assign(y=Y).to_csv("t.csv", index=False)
    assert search("path = 't.csv', label_column = 'y'") == plain_search(X)
