"""The fastest programs found for each job without askbench. They use single precision where that
is faster, and each returns the figure that askbench reports."""

from collections.abc import Callable
from typing import Any

import faiss
import numba
import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from scipy.linalg.blas import ssymv, ssyr
from scipy.spatial import cKDTree

Array = NDArray[Any]
Sample = tuple[Array, Array]


def oful_on_pool(pool: Any, wanted: Array, starts: Array, rounds: int, radius: float) -> float:
    """Rank-one updates of every item's mean and width. The trials share each pass over the pool."""
    items, columns = pool.shape
    trials = np.arange(len(starts))
    sparse = scipy.sparse.issparse(pool)
    # Sparse rows are wide, so there the inverse is kept as the terms that were taken off it.
    states = [
        np.zeros((rounds, columns), "f") if sparse else np.eye(columns, dtype="f", order="F")
        for _ in trials
    ]
    means, squares = np.zeros((2, len(starts), items), "f")
    squares += pool.multiply(pool).sum(1).A1 if sparse else np.einsum("ij,ij->i", pool, pool)
    picks, found = starts.copy(), 0
    updates = np.empty((len(starts), columns), "f")
    for played in range(rounds):
        scales = np.sqrt(1 + squares[trials, picks])
        steps = (np.where(wanted[picks], 1, -1) - means[trials, picks]) / scales
        for trial, state in enumerate(states):
            if sparse:
                x, terms = pool[picks[trial]].toarray()[0], state[:played]
                updates[trial] = state[played] = (x - (terms @ x) @ terms) / scales[trial]
            else:
                updates[trial] = ssymv(1 / scales[trial], state, pool[picks[trial]])
                ssyr(-1, updates[trial], a=state, overwrite_a=True)
        means[trials, picks] = -1e30
        products = pool @ updates[0] if len(starts) == 1 else pool @ updates.T
        picks = best_items(products.reshape(items, -1), steps.astype("f"), means, squares, radius)
        found += int(wanted[picks].sum())
    return found / len(starts)


@numba.njit("i8[:](f4[:, ::1], f4[::1], f4[:, ::1], f4[:, ::1], f4)", fastmath=True)
def best_items(products: Array, steps: Array, means: Array, squares: Array, radius: float) -> Array:
    picks, tops = np.zeros(len(steps), np.int64), np.full(len(steps), -1e30, np.float32)
    for first in range(0, len(products), 256):
        for trial in range(len(steps)):
            for item in range(first, min(first + 256, len(products))):
                product = products[item, trial]
                means[trial, item] += steps[trial] * product
                squares[trial, item] -= product * product
                score = means[trial, item] + radius * np.sqrt(abs(squares[trial, item]))
                if score > tops[trial]:
                    picks[trial], tops[trial] = item, score
    return picks


@numba.njit("f8(f8[:, ::1], f8[::1], f8[::1])", fastmath=True, error_model="numpy")
def small_trial(whitened: Array, rewards: Array, noises: Array) -> float:
    """The arms are columns, in the coordinates in which V is the identity."""
    dimension, arms = whitened.shape
    means, squares = np.zeros(arms), np.ones(arms)
    products, scores, x = np.empty(arms), np.empty(arms), np.empty(dimension)
    earned = 0.0
    for noise in noises:
        for arm in range(arms):
            scores[arm] = means[arm] + np.sqrt(squares[arm])
        pick = scores.argmax()
        growth = 1 + squares[pick]
        step = (rewards[pick] + noise - means[pick]) / growth
        products[:] = 0
        for j in range(dimension):
            value = x[j] = whitened[j, pick]
            for arm in range(arms):
                products[arm] += value * whitened[j, arm]
        for j in range(dimension):
            factor = x[j] / (growth + np.sqrt(growth))
            for arm in range(arms):
                whitened[j, arm] -= factor * products[arm]
        for arm in range(arms):
            means[arm] += step * products[arm]
            squares[arm] -= products[arm] * products[arm] / growth
        earned += rewards[pick]
    return float(rewards.max() * len(noises) - earned)


def unit_arms(random: np.random.Generator, arms: int, dimension: int) -> Sample:
    """The arms, and their mean rewards."""
    vectors = random.normal(size=(arms + 1, dimension))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors[:-1], vectors[:-1] @ vectors[-1]


def oful_on_arms(arms: int, dimension: int, trials: int, rounds: int) -> float:
    random, regret = np.random.default_rng(0), 0.0
    for _ in range(trials):
        features, rewards = unit_arms(random, arms, dimension)
        regret += small_trial(features.T.copy(), rewards, random.normal(0, 0.1, rounds))
    return regret / trials


Search = Callable[[Array, Array, int], Array]


def by_tree(points: Array, queries: Array, count: int) -> Array:
    return np.asarray(cKDTree(points, balanced_tree=False).query(queries, count)[1])


def by_faiss(points: Array, queries: Array, count: int) -> Array:
    return np.asarray(faiss.knn(queries, points, count)[1])


def anda_safe(search: Search, source: Sample, target: Sample, test: Sample) -> float:
    around = search(np.concatenate([source[0], target[0]]), target[0], 21)
    bought = np.count_nonzero(around < len(source[0]), axis=1) < 7
    points, labels = (np.concatenate([source[i], target[i][bought]]) for i in (0, 1))
    votes = labels[search(points, test[0], 7)]
    support = sum(votes == votes[:, [rank]] for rank in range(7))
    predicted = np.take_along_axis(votes, np.argmax(support, axis=1)[:, None], axis=1)[:, 0]
    return float(np.mean(predicted != test[1]))


def checkerboard(random: np.random.Generator, target: bool, size: int) -> Sample:
    """The points come in strips, so that near queries follow each other."""
    points = random.uniform(-0.75 if target else -1, 1 if target else 0.5, (size, 2))
    points = points[np.argsort(np.floor(points[:, 0] * 100) * 4 + points[:, 1])]
    wave = np.sin(2 * np.pi * points[:, 0]) * np.sin(2 * np.pi * points[:, 1])
    return points, random.uniform(-1, 1, size) > np.sign(wave) * np.abs(wave) ** (1 / 6)


def population_count(typing_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.uint64(numba.uint64), emit


ones_in: Any = numba.extending.intrinsic(population_count)


@numba.njit("f8(b1[:, ::1], u8[:, ::1], i8, i8)", fastmath=True, error_model="numpy")
def residual_trial(table: Array, masks: Array, leave: int, rounds: int) -> float:
    """Modified Normal-Hedge at each position. The last mask holds every row."""
    rows, tests = table.shape
    regrets, weights = np.zeros((tests, tests)), np.ones((tests, tests))
    agreeing, asked = np.empty(tests), 0
    for _ in range(rounds):
        answers, rivals, left = table[np.random.randint(rows)], masks[-1].copy(), float(rows)
        placed = np.zeros(tests, np.bool_)
        for position in range(tests):
            for test in range(tests):
                yes = np.uint64(0)
                for word in range(len(rivals)):
                    yes += ones_in(rivals[word] & masks[test, word])
                agreeing[test] = yes if answers[test] else left - yes
            totals = np.cumsum(weights[position])
            pick = np.searchsorted(totals, (1 - np.random.random()) * totals[-1])
            while placed[pick]:
                pick = np.random.randint(tests)
            placed[pick] = True
            gains = (left - np.maximum(agreeing, leave)) / (left - leave)
            regrets[position] += gains - gains @ weights[position] / totals[-1]
            top = regrets[position].max()
            for test in range(tests if top > 0 else 0):
                lead = regrets[position, test]
                weights[position, test] = lead * np.exp((lead**2 - top**2) / 2) if lead > 0 else 0
            rivals &= masks[pick] if answers[pick] else ~masks[pick]
            left, asked = agreeing[pick], asked + 1
            if left <= leave:
                break
    return asked / rounds


def adaptive_residual(table: Array, leave: int, trials: int, rounds: int) -> float:
    bits = np.zeros((table.shape[1] + 1, -(-len(table) // 64) * 64), bool)
    bits[:-1, : len(table)], bits[-1, : len(table)] = table.T, True
    masks = np.packbits(bits, axis=1).view(np.uint64)
    table = np.ascontiguousarray(table, bool)
    return float(np.mean([residual_trial(table, masks, leave, rounds) for _ in range(trials)]))
