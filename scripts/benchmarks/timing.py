"""Timing askbench as a user runs it: a whole process, into a new file."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "askbench"
SCRATCH = tempfile.TemporaryDirectory(prefix="askbench-benchmark-")
FOLDER = Path(SCRATCH.name)

Scenario = dict[str, Any]


@dataclass
class Timing:
    seconds: float
    megabytes: float = 0
    result: float = 0


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {toml(each)}' for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, default=str)


def written(scenario: Scenario) -> Path:
    path = FOLDER / "scenario.toml"
    path.write_text("".join(f"{key} = {toml(value)}\n" for key, value in scenario.items()))
    return path


def command(*arguments: str | Path) -> Timing:
    memory = FOLDER / "memory"
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "--quiet", "-f", "%M", "-o", memory, PROGRAM, *arguments],
        cwd=FOLDER,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return Timing(seconds, int(memory.read_text()) / 1000)


def run(scenario: Scenario, threads: int = 1) -> Timing:
    """Its result is the mean of the scenario's first metric."""
    output = FOLDER / "results.h5"
    output.unlink(missing_ok=True)
    timing = command("run", written(scenario), "-o", output, "--threads", str(threads))
    if "metrics" in scenario:
        rows = json.loads(subprocess.check_output([PROGRAM, "summary", output, "--format=json"]))
        timing.result = next(row["mean"] for row in rows if row["metric"] == scenario["metrics"][0])
    return timing


def call(work: Callable[[], float]) -> Timing:
    start = time.perf_counter()
    result = work()
    return Timing(time.perf_counter() - start, result=result)


def best(contenders: Sequence[Callable[[], Timing]], budget: float = 40) -> list[Timing]:
    """The least of three times for each, taken in turn. There are fewer past the budget."""
    rounds: list[list[Timing]] = []
    while len(rounds) < 3 and sum(each.seconds for row in rounds for each in row) < budget:
        rounds.append([contender() for contender in contenders])
    return [min(own, key=lambda each: each.seconds) for own in zip(*rounds, strict=True)]
