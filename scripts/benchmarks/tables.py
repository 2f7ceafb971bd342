"""The data of the benchmarks. A table is given as askbench's keys for it."""

import gzip
import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_svmlight_file
from timing import FOLDER

Table = dict[str, Any]
FASHION = Path("/usr/share/datasets/fashion-mnist")
UNIT = {"transform": ["center", "unit-rows"]}


class NoDataError(Exception):
    pass


def outside(name: str) -> Table:
    path = Path(os.environ.get("ASKBENCH_DATA", "/")) / name
    if not path.exists():
        raise NoDataError(f"there is no $ASKBENCH_DATA/{name}")
    return {"path": path}


def fashion(first: int, end: int, part: str = "train") -> Table:
    return {
        "path": FASHION / f"{part}-images-idx3-ubyte.gz",
        "labels": FASHION / f"{part}-labels-idx1-ubyte.gz",
        "rows": [first, end],
    }


def saved(name: str, features: NDArray[Any], labels: NDArray[Any] | None = None) -> Table:
    table = {"path": FOLDER / f"{name}.npy"}
    np.save(table["path"], features)
    if labels is not None:
        table["labels"] = FOLDER / f"{name}-labels.npy"
        np.save(table["labels"], labels)
    return table


@cache
def gaussian(rows: int, columns: int) -> Table:
    """Isotropic rows of about unit length. Class 1 is the tenth that is furthest along one axis."""
    features = np.random.default_rng(rows).standard_normal((rows, columns), "f")
    labels = (features[:, 0] > 1.28).astype(np.uint8)
    return saved(f"gaussian-{rows}-{columns}", features / np.float32(columns**0.5), labels)


@cache
def shifted_fashion(copies: int) -> Table:
    """50,000 images, each so many times over with its pixels moved a little."""
    features, labels = read(fashion(0, 50_000))
    moves = [0, 1, -1, 28, -28, 29, -29, 27, -27, 2][:copies]
    moved = np.concatenate([np.roll(features.astype(np.uint8), move, axis=1) for move in moves])
    return saved(f"shifted-{copies}", moved, np.tile(labels, copies))


@cache
def questions(rows: int, tests: int, skewed: bool) -> Table:
    """Yes for half the rows or, if skewed, for a share that falls with the question's number."""
    chances = 0.5 / (1 + np.arange(tests)) ** 0.5 if skewed else 0.5
    answers = np.random.default_rng(rows).random((rows, tests), "f") < chances
    return saved(f"questions-{rows}-{tests}-{skewed}", answers.astype(np.uint8))


def read(table: Table) -> tuple[Any, NDArray[Any]]:
    """The same table for other programs, in single precision."""
    path = table["path"]
    if ".libsvm" in path.name:
        sparse, classes = load_svmlight_file(path, dtype=np.float32)
        return sparse, classes
    if path.suffix == ".npz":
        features, labels = np.load(path)["X"], np.load(path)["y"]
    elif path.suffix == ".npy":
        features, labels = np.load(path, mmap_mode="r"), np.load(table["labels"])
    else:
        features = unpacked(path)[16:].reshape(-1, 784)
        labels = unpacked(table["labels"])[8:]
    rows = slice(*table.get("rows", [None]))
    features = np.asarray(features[rows]).astype("f", copy="transform" in table)
    if "transform" in table:
        features -= features.mean(axis=0, dtype=np.float64).astype("f")
        features /= np.sqrt(np.einsum("ij,ij->i", features, features))[:, None]
    return features, labels[rows]


def unpacked(path: Path) -> NDArray[np.uint8]:
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8)
