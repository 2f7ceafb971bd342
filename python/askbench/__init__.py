"""A test bench for learners that ask."""

from askbench._bridge import Series, Signal
from askbench._core import IllegalMove, InputError, Objective
from askbench._core import version as __version__
from askbench.catalogue import learners, oracles
from askbench.components import (
    AdaptationLearner,
    AdaptationOracle,
    CoverLearner,
    CoverOracle,
    SearchLearner,
    SearchOracle,
)
from askbench.results import Figure, Findings, Results, read
from askbench.running import Trial, TrialError, check, run

WAIT, PASS, DONE = Signal.WAIT, Signal.PASS, Signal.DONE

__all__ = [
    "DONE",
    "PASS",
    "WAIT",
    "AdaptationLearner",
    "AdaptationOracle",
    "CoverLearner",
    "CoverOracle",
    "Figure",
    "Findings",
    "IllegalMove",
    "InputError",
    "Objective",
    "Results",
    "SearchLearner",
    "SearchOracle",
    "Series",
    "Signal",
    "Trial",
    "TrialError",
    "__version__",
    "check",
    "learners",
    "oracles",
    "read",
    "run",
]
