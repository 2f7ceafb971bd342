"""Each scenario here is played again, and must give the playthrough that is stored beside it.

`scripts/golden` rewrites them. Numbers are kept to six digits, as the last bits depend on the CPU.
"""

import csv
import json
import os
import re
import tomllib
from pathlib import Path

import pytest

SCENARIOS = sorted(Path(__file__).parent.glob("*.toml"))
NOT_METRICS = {"point", "learner", "trial", "step", "status"}


def shown(value):
    if isinstance(value, float):
        return f"{round(value, 10) + 0.0:.6g}"
    if isinstance(value, list):
        return ",".join(map(shown, value))
    return str(value)


def line(fields):
    return " ".join(f"{key}={shown(value)}" for key, value in fields.items())


def playthrough(askbench, scenario):
    askbench("run", scenario, "-o", "played.h5")
    lines = []
    for row in csv.DictReader(askbench("export", "played.h5", "--final").stdout.splitlines()):
        lines.append(f"# {row['learner']}")
        for event in askbench("trace", scenario, "--learner", row["learner"]).stdout.splitlines():
            fields = json.loads(event)
            lines.append(f"{fields.pop('event')} {line(fields)}")
        final = {key: float(cell) for key, cell in row.items() if cell and key not in NOT_METRICS}
        lines += [f"final {line(final)}", ""]
    return "\n".join(lines)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda path: path.stem)
def test_playthrough_is_unchanged(askbench, scenario):
    stored = scenario.with_suffix(".txt")
    played = playthrough(askbench, scenario)
    if os.environ.get("ASKBENCH_REWRITE_GOLDEN"):
        stored.write_text(played)
    assert played == stored.read_text()


def test_every_learner_oracle_and_labeler_key_has_a_playthrough(askbench):
    reference = askbench("list", "--markdown").stdout
    declared = set(re.findall(r"### `(.+)` \((?:learner|oracle)\)", reference))
    declared |= set(re.findall(r"\| `labelers\.(\w+)`", reference))
    played = set()
    for scenario in (tomllib.loads(path.read_text()) for path in SCENARIOS):
        played |= {each["type"] for each in [scenario["oracle"], *scenario["learner"]]}
        played.update(scenario.get("labelers", {}))
    assert len(declared) > 60
    assert declared <= played
