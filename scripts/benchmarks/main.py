"""Prints one of the tables of docs/performance.md. Run it through scripts/benchmark."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.metadata import version

import breadth
import peers
from jobs import TUNED, UNTUNED, Job
from tables import NoDataError
from timing import best, call, run


def wanted(name: str) -> bool:
    return len(sys.argv) == 2 or any(word in name for word in sys.argv[2:])


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


def at_hand(jobs: Mapping[str, Callable[[], Job]]) -> Iterator[tuple[str, Job]]:
    for name in filter(wanted, jobs):
        try:
            yield name, jobs[name]()
        except NoDataError as reason:
            print(f"Skipped {name}: {reason}.", file=sys.stderr)


def ratios(jobs: Mapping[str, Callable[[], Job]]) -> None:
    heading("Job", "askbench", "Memory", "Alternative", "Ratio", "Their results")
    for name, job in at_hand(jobs):
        own, other = best([partial(run, job.scenario), partial(call, job.alternative)])
        row(
            name,
            f"{own.seconds:.3g} s",
            f"{own.megabytes:.0f} MB",
            f"{other.seconds:.3g} s",
            f"{other.seconds / own.seconds:.1f}",
            f"{own.result:.4g}, {other.result:.4g}",
        )


def threads() -> None:
    cpus = len(os.sched_getaffinity(0))
    counts = sorted({cpus} | {2**power for power in range(cpus.bit_length())})
    heading("Job", *(f"{count} threads" for count in counts[1:]))
    for name, job in at_hand(TUNED):
        one, *more = best([partial(run, job.scenario, count) for count in counts])
        row(name, *(f"{one.seconds / each.seconds:.2f}" for each in more))


def every_path() -> None:
    heading("Job", "Command line", "Memory", "Python")
    for name, own, python in breadth.cases():
        if wanted(name):
            first, *rest = best([own, python] if python else [own], budget=1)
            through = f"{rest[0].seconds:.3f} s" if rest else ""
            row(name, f"{first.seconds:.3f} s", f"{first.megabytes:.0f} MB", through)


TABLES: dict[str, Callable[[], None]] = {
    "ratios": partial(ratios, TUNED),
    "untuned": partial(ratios, UNTUNED),
    "peers": lambda: ratios({f"{name} {version(name)}": job for name, job in peers.PEERS.items()}),
    "threads": threads,
    "breadth": every_path,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TABLES:
        sys.exit(f"usage: scripts/benchmark {'|'.join(TABLES)} [WORD]...")
    TABLES[sys.argv[1]]()
