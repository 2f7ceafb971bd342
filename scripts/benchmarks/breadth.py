"""Every learner, oracle, labeler mechanism, reader, check and command, on small and large jobs."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.sparse
from sklearn.datasets import dump_svmlight_file
from tables import UNIT, Table, fashion, gaussian, questions, read
from timing import FOLDER, PROGRAM, Scenario, Timing, call, command, run, written

import askbench

Case = tuple[str, Callable[[], Timing], Callable[[], Timing] | None]

LABELERS: dict[str, Table] = {
    "none": {},
    "latency": {"count": 20, "latency": {"exponential": 1}},
    "hours": {"count": 20, "latency": 1, "hours": [9, 17]},
    "loss": {"count": 20, "latency": 1, "lose": 0.1, "abstain": 0.1, "timeout": 3},
    "flip": {"flip": 0.1, "persistence": "item", "fatigue": 100, "latency": 1, "hours": [9, 17]},
    "boundary": {"boundary": 0.3},
    "votes": {"count": 20, "flip": 0.1, "votes": 5},
    "dawid-skene": {"count": 20, "flip": 0.1, "votes": 5, "merge": "dawid-skene"},
    "batch": {"count": 20, "latency": 1, "batch": 100},
    "arrivals": {"count": 20, "latency": 1, "arrival_rate": 15, "update_delay": 1},
}


def scenario(oracle: Table, learner: str, horizon: int, /, **keys: Any) -> Scenario:
    return {
        "horizon": horizon,
        "record": 10,
        "oracle": oracle,
        "learner": [{"type": learner}],
    } | keys


def shown(work: Callable[[], object]) -> Timing:
    return call(lambda: len(str(work())))


def both(name: str, played: Scenario) -> Case:
    return (
        name,
        partial(run, played),
        partial(shown, lambda: askbench.run(written(played), threads=1)),
    )


def is_valid(played: Scenario) -> bool:
    try:
        command("validate", written(played))
    except RuntimeError:
        return False
    return True


def oracles(scale: int) -> dict[str, tuple[str, Table, int]]:
    """Each with its family and a horizon."""
    images = fashion(0, 500 * scale) | UNIT
    sizes = {"source_size": 3000 * scale, "target_size": 1000 * scale, "test_size": 1000 * scale}
    marks = {"marks": {"relevant": list(range(300, 500, 4))}}
    linear = {"type": "linear", "arms": 100, "dimension": 20}
    topics = {"items": 15 + scale, "topics": 30 + scale, "queries": 10 * scale}
    instance = FOLDER / f"cover-{scale}.txt"
    rows = (f"3 {1 + row % 50} {51 + row % 49} {100 + row % scale}" for row in range(10 * scale))
    instance.write_text(f"{10 * scale} {100 + scale} {'1 ' * (100 + scale)} {' '.join(rows)}")
    shift = {"source": fashion(0, 200 * scale), "target": fashion(0, 100 * scale, "t10k")}
    settings: dict[str, tuple[str, Table, int]] = {
        "linear": ("search", linear | {"marks": {"probability": 0.1}}, 1000),
        "dataset-search": ("search", {"data": images, "positive": 6} | marks, 2),
        "checkerboard": ("adaptation", sizes, 100),
        "dataset-shift": ("adaptation", shift, 5),
        "diagnosis": (
            "cover",
            {"data": questions(100 * scale, 200, True), "leave": 4 * scale},
            100,
        ),
        "search-ranking": ("cover", topics | {"items": 15}, 100),
        # The rest play one learner each.
        "linear, changing": ("search", linear | {"changing": True}, 100),
        "linear, logistic": ("search", linear | {"link": "logistic"}, 1000),
        "end-of-optimism": ("search", {}, 10_000),
        "contextual": ("search", {"data": gaussian(100 * scale, 50)}, 100),
        "checkerboard, stream": ("adaptation", sizes | {"stream": True}, 1000),
        "smooth-shift": ("adaptation", sizes | {"dimension": 5}, 1000),
        "biased-shift": ("adaptation", {"data": fashion(0, 200 * scale)}, 5),
        "ad-placement": ("cover", {}, 1000),
        "ad-placement, partial": ("cover", {"information": "partial"}, 1000),
        "search-ranking, adaptive": ("cover", topics | {"draw": "adaptive"}, 10),
        "search-ranking, advisers": ("cover", topics | {"advisers": [0.5, 0.1]}, 100),
        "facility-location": ("cover", topics, 100),
        "set-cover": ("cover", {"path": instance}, 100),
    }
    return {
        name: (family, {"type": name.split(",")[0]} | keys, rounds * scale)
        for name, (family, keys, rounds) in settings.items()
    }


def components(scale: int) -> Iterator[Case]:
    usual = {"search": ["oful"], "adaptation": ["anda-sequential"], "cover": ["adaptive-residual"]}
    for place, (name, (family, oracle, horizon)) in enumerate(oracles(scale).items()):
        learners = [
            each[0] for each in askbench._core.components() if each[1:3] == ("learner", family)
        ]
        for learner in learners if place < 6 else usual[family]:
            if is_valid(played := scenario(oracle, learner, horizon)):
                yield both(f"{learner} on {name}, {horizon} rounds", played)
    board = {"type": "checkerboard", "target_size": 2000 * scale, "test_size": 1}
    for name, keys in LABELERS.items():
        played = scenario(board, "target-only", 2000 * scale, metrics=["queries"], labelers=keys)
        yield both(f"labelers: {name}, {2000 * scale} queries", played)


def readers(scale: int) -> Iterator[Case]:
    features, labels = read(gaussian(1000 * scale, 100))
    whole = np.c_[labels, features]
    np.savetxt(FOLDER / "table.csv", whole, "%.6g", ",")
    np.savetxt(FOLDER / "table.csv.gz", whole, "%.6g", ",")
    np.savez_compressed(FOLDER / "table.npz", X=features, y=labels)
    dump_svmlight_file(scipy.sparse.csr_array(features), labels, str(FOLDER / "table.libsvm"))
    with h5py.File(FOLDER / "table.h5", "w") as file:
        file.update({"X": features, "y": labels})
    tables: dict[str, Table] = {
        kind: {"path": FOLDER / f"table.{kind}"} for kind in ("npz", "libsvm", "h5")
    }
    for kind in ("csv", "csv.gz"):
        tables[kind] = {"path": FOLDER / f"table.{kind}", "label_column": 0}
    for kind, table in (tables | {"npy": gaussian(1000 * scale, 100)}).items():
        oracle = {"type": "dataset-search", "data": table, "positive": 1}
        yield both(f"reading {kind}, {1000 * scale} by 100", scenario(oracle, "random", 1))


def commands(scale: int) -> Iterator[Case]:
    oracle = {"type": "linear", "arms": 10, "dimension": 2}
    learners = [{"type": "oful"}, {"type": "random"}]
    claim = {"learner": "oful", "metric": "regret", "beats": "random"}
    played = scenario(oracle, "", 50, trials=200 * scale, learner=learners, check=[claim])
    file, source = FOLDER / "stored.h5", written(played).rename(FOLDER / "stored.toml")
    command("run", source, "-o", file, "--overwrite")
    through: dict[str, Callable[[], object]] = {
        "summary": lambda: askbench.read(file).summary(),
        "compare": lambda: askbench.read(file).compare(),
        "export": lambda: askbench.read(file).frame(),
        "check": lambda: askbench.check(file),
    }
    for name in ("summary", "compare", "export", "check", "report", "plot", "status", "merge"):
        work = through.get(name)
        python = partial(shown, work) if work else None
        yield f"{name}, {200 * scale} trials", partial(command, name, file), python
    for name, *more in (
        ["validate"],
        ["conform"],
        ["trace", "--learner=oful"],
        ["run", "-o", str(file)],
    ):
        yield f"{name}, {200 * scale} trials stored", partial(command, name, source, *more), None


def cases() -> Iterator[Case]:
    """A case must be run before the next is asked for, as they share their files."""
    yield both("a trivial run", scenario({"type": "end-of-optimism"}, "random", 1))
    yield "list", partial(command, "list"), None
    for scale in (1, 100):
        for group in (components, readers, commands):
            yield from group(scale)
    for path in sorted(Path(PROGRAM.parents[1] / "scenarios" / "bounds").glob("*.toml")):
        python = partial(shown, partial(askbench.check, path, threads=1))
        yield f"check {path.name}", partial(command, "check", path, "--threads=1"), python
