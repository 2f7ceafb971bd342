"""Jobs that both askbench and another program can do."""

from collections.abc import Callable
from dataclasses import dataclass

import alternatives
import numpy as np
import pandas as pd
from tables import UNIT, Table, fashion, gaussian, outside, questions, read, shifted_fashion
from timing import Scenario


@dataclass
class Job:
    scenario: Scenario
    alternative: Callable[[], float]


def pool(table: Table, positive: int, trials: int, rounds: int, radius: float = 1.0) -> Job:
    """A single trial has the same start in both programs."""
    starts = np.flatnonzero(read(table)[1] == positive)[:trials]
    oracle = {"type": "dataset-search", "data": table, "positive": positive}

    def alternative() -> float:
        features, labels = read(table)
        return alternatives.oful_on_pool(features, labels == positive, starts, rounds, radius)

    scenario = {
        "trials": trials,
        "horizon": rounds,
        "metrics": ["found"],
        "oracle": oracle | ({"start": int(starts[0])} if trials == 1 else {}),
        "learner": [{"type": "oful", "radius": radius}],
    }
    return Job(scenario, alternative)


def arms(count: int, dimension: int, trials: int, rounds: int) -> Job:
    scenario = {
        "trials": trials,
        "horizon": rounds,
        "metrics": ["regret"],
        "oracle": {"type": "linear", "arms": count, "dimension": dimension},
        "learner": [{"type": "oful", "radius": 1.0}],
    }
    return Job(scenario, lambda: alternatives.oful_on_arms(count, dimension, trials, rounds))


def safe(oracle: Table) -> Scenario:
    return {"record": 1, "metrics": ["error"], "oracle": oracle, "learner": [{"type": "anda-safe"}]}


def plane(size: int) -> Job:
    sizes = {"source_size": size, "target_size": size, "test_size": size // 10}

    def alternative() -> float:
        random = np.random.default_rng(0)
        samples = (
            alternatives.checkerboard(random, name != "source_size", count)
            for name, count in sizes.items()
        )
        return alternatives.anda_safe(alternatives.by_tree, *samples)

    return Job(safe({"type": "checkerboard"} | sizes), alternative)


def shift(source: Table, target: Table, test: Table) -> Job:
    return Job(
        safe({"type": "dataset-shift", "source": source, "target": target, "test": test}),
        lambda: alternatives.anda_safe(alternatives.by_faiss, *map(read, (source, target, test))),
    )


def thirds(table: Table, source: int, target: int, test: int) -> Job:
    ends = np.cumsum([0, source, target, test]).tolist()
    return shift(*(table | {"rows": ends[part : part + 2]} for part in range(3)))


def diagnosis(table: Table, leave: int, trials: int = 4, rounds: int = 10_000) -> Job:
    def alternative() -> float:
        path = table["path"]
        answers = np.load(path) if path.suffix == ".npy" else pd.read_csv(path, dtype="u1").values
        return alternatives.adaptive_residual(answers, leave, trials, rounds)

    scenario = {
        "trials": trials,
        "horizon": rounds,
        "metrics": ["cover_time"],
        "oracle": {"type": "diagnosis", "data": table, "leave": leave},
        "learner": [{"type": "adaptive-residual", "experts": "modified-normal-hedge"}],
    }
    return Job(scenario, alternative)


IMAGES = fashion(0, 50_000) | UNIT
AMAZON, WEBCAM = (f"office_caltech10/{name}_googlenet.npz" for name in ("amazon", "webcam"))

TUNED: dict[str, Callable[[], Job]] = {
    "search-one": lambda: pool(IMAGES, 6, 1, 2000),
    "search-batch": lambda: pool(IMAGES, 6, 32, 500),
    "search-small": lambda: arms(100, 20, 1000, 10_000),
    "adapt-plane": lambda: plane(1_000_000),
    "adapt-images": lambda: shift(
        fashion(0, 40_000), fashion(40_000, 60_000), fashion(0, 10_000, "t10k")
    ),
    "cover-movies": lambda: diagnosis(outside("movielens_small/questions.csv.gz"), 419),
}

UNTUNED: dict[str, Callable[[], Job]] = {
    "search: sandals, radius 0.1": lambda: pool(IMAGES, 5, 1, 1000, 0.1),
    "search: coats, radius 3": lambda: pool(IMAGES, 4, 1, 1000, 3),
    "search: bags, radius 0.1, 32 trials": lambda: pool(IMAGES, 8, 32, 200, 0.1),
    "search: 5,000 images": lambda: pool(fashion(0, 5000) | UNIT, 2, 1, 2000),
    "search: 500,000 images": lambda: pool(shifted_fashion(10) | UNIT, 2, 1, 200),
    "search: Gaussian, 50,000 by 784": lambda: pool(gaussian(50_000, 784), 1, 1, 500),
    "search: the same, 32 trials": lambda: pool(gaussian(50_000, 784), 1, 32, 100),
    "search: Gaussian, 500,000 by 64": lambda: pool(gaussian(500_000, 64), 1, 1, 500),
    "search: newsgroups": lambda: pool(outside("newsgroups/news20.libsvm.gz"), 3, 1, 1000, 0.1),
    "search: the same, 32 starts": lambda: pool(
        outside("newsgroups/news20.libsvm.gz"), 3, 32, 200, 0.1
    ),
    "search: GoogLeNet, 32 trials": lambda: pool(outside(AMAZON) | UNIT, 3, 32, 200),
    "search: 10 arms by 5": lambda: arms(10, 5, 1000, 10_000),
    "search: 1,000 arms by 50": lambda: arms(1000, 50, 20, 10_000),
    "adapt: 100,000 in the plane": lambda: plane(100_000),
    "adapt: 10 million in the plane": lambda: plane(10_000_000),
    "adapt: 7,000 images": lambda: thirds(fashion(0, 7000), 4000, 2000, 1000),
    "adapt: 406,000 images": lambda: thirds(shifted_fashion(10), 400_000, 4000, 2000),
    "adapt: Gaussian, 35,000 by 784": lambda: thirds(gaussian(50_000, 784), 20_000, 10_000, 5000),
    "adapt: Gaussian, 70,000 by 64": lambda: thirds(gaussian(500_000, 64), 40_000, 20_000, 10_000),
    "adapt: GoogLeNet": lambda: shift(outside(AMAZON), outside(WEBCAM), outside(WEBCAM)),
    "cover: dense, 10,000 by 800": lambda: diagnosis(questions(10_000, 800, False), 400),
    "cover: skewed, 10,000 by 800": lambda: diagnosis(questions(10_000, 800, True), 400, 1),
    "cover: skewed, 1,000 by 800": lambda: diagnosis(questions(1000, 800, True), 40, 1),
    "cover: skewed, 100,000 by 800": lambda: diagnosis(
        questions(100_000, 800, True), 4000, 1, 2000
    ),
}
