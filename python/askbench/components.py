"""Base classes for learners and oracles written in Python.

An attribute annotated as bool, int, float, str or Path is a parameter; its value is the default.
Each trial gets a new object. Draw random numbers from `self.rng` alone, so that trials repeat.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from askbench._bridge import Series, Signal

# A read-only NumPy array or, for sparse data, a SciPy CSR array.
Matrix = Any


class Component:
    name: ClassVar[str]
    """Its `type` in a scenario; by default my-learner for MyLearner."""
    series: ClassVar[Sequence[str | Series]] = ()
    """Attributes that are recorded at each checkpoint. A bare name declares no direction."""
    rng: np.random.Generator


class Learner(Component, ABC):
    role: ClassVar[str] = "learner"
    horizon: int
    """The most queries that it may make."""
    ticket: int
    """In `observe` and `miss`, the number of that query, from 0."""

    _tie_ranks: Callable[[ArrayLike], NDArray[np.uint64]]

    def best(self, scores: ArrayLike) -> int:
        """The index of the largest score. Ties go by the trial's order, as for built-in learners.

        `np.argmax` would give them to the first row, and so reward a file that is sorted by class.
        """
        values = np.ravel(scores)
        leader = values.argmax()
        if np.isnan(values[leader]):
            raise ValueError("a score is not a number")
        (tied,) = (values == values[leader]).nonzero()
        return int(leader if len(tied) == 1 else tied[self._tie_ranks(tied).argmin()])

    def begin(self) -> None:  # noqa: B027
        """Called once, when the attributes have been set."""

    def miss(self, action: Any) -> None:  # noqa: B027
        """Called instead of `observe` if the labelers give a query up."""


class SearchLearner(Learner):
    family: ClassVar[str] = "search"
    features: Matrix
    """A row for each item of this round or, in `observe`, of that query's round."""
    closed: NDArray[np.bool_]
    """The items that may not be asked again."""
    given: list[tuple[int, float]]
    """Free observations, as (item, reward)."""
    marks: list[int]
    """In `observe`, the features that were marked."""

    def best(self, scores: ArrayLike) -> int:
        """The item with the largest score, of those that are not closed."""
        return super().best(np.where(self.closed, -np.inf, np.ravel(scores)))

    @abstractmethod
    def act(self) -> int | np.integer | Signal:
        """The item to ask. Earlier queries may still be unanswered."""

    def observe(self, item: int, reward: float) -> None:
        """Called as each answer arrives."""


class AdaptationLearner(Learner):
    family: ClassVar[str] = "adaptation"
    source: Matrix
    source_labels: NDArray[Any]
    target: Matrix
    classes: list[str]
    """A label is an index into these or, if there are none, a real value."""
    arriving: int | None
    """In a stream, the one row that may be asked. Later rows must not be looked at."""

    @abstractmethod
    def act(self) -> int | np.integer | Signal:
        """The target row to ask. Each may be asked once."""

    def observe(self, item: int, label: Any) -> None:
        """Called as each answer arrives."""

    @abstractmethod
    def predict(self, points: Matrix) -> ArrayLike:
        """A label for each row. It must change no later move."""


class CoverLearner(Learner):
    family: ClassVar[str] = "cover"
    items: int
    costs: list[float]
    advice: list[list[int]]
    """Each adviser's ordering for this round or, in `observe`, for that query's round."""

    @abstractmethod
    def act(self) -> ArrayLike | Signal:
        """Every item, once."""

    def observe(self, order: list[int], objectives: list[Any]) -> None:
        """Each is an Objective or, under partial information, 1 - F after each item played."""


class Oracle(Component, ABC):
    role: ClassVar[str] = "oracle"
    changeable: ClassVar[Sequence[str]] = ()
    """Parameters that a [[change]] may alter. They must leave what learners are shown as it is."""

    @abstractmethod
    def draw(self) -> None:
        """Draws one trial's world. Each learner then gets a deep copy of this object."""


class SearchOracle(Oracle):
    """`draw` sets `features` and `means`.

    `answer` may change them for the rounds that follow, except for a pool's features. A round is
    scored by the means that stood when it began.
    """

    family: ClassVar[str] = "search"
    features: Matrix
    means: Any
    """Each item's mean reward, by which learners are scored."""
    reward_range: tuple[float, float] = (-1, 1)
    """Where the means lie. In a pool, those above its middle are the positives."""
    repeats: bool = True
    """False makes it a pool, whose items are each shown once."""
    noise_bound: float = 1
    theta_bound: float = 1

    def answer(self, item: int) -> float:
        return float(self.means[item])


class AdaptationOracle(Oracle):
    """`draw` sets the three samples and their labels."""

    family: ClassVar[str] = "adaptation"
    classes: int = 2
    """0 for regression."""
    source: Matrix
    source_labels: Any
    target: Matrix
    target_labels: Any
    test: Matrix
    test_labels: Any


class CoverOracle(Oracle):
    family: ClassVar[str] = "cover"
    items: int

    def draw(self) -> None:
        """Draws whatever the rounds depend on."""

    @abstractmethod
    def objective(self) -> Callable[[list[int]], float]:
        """The next round's F: monotone, submodular, 0 for no items, and covered at 1."""
