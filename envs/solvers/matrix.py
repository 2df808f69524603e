"""Nash equilibria of payoff tables."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.errors import Unsupported, shown
from ..core.game import Game
from ..core.registry import load_game
from ..games.matrix.game import MatrixGame
from ..games.matrix.table import PayoffTable
from .passes import Floats

MAX_LISTING = 20_000_000  # an m by n table has up to (m + n choose m) corners, each of m + n numbers
MAX_PIVOTED_ACTIONS, MAX_PIVOTS = 400, 20_000
MAX_SEARCHED_ACTIONS, RESTARTS = 32, 50
TOLERANCE = 1e-9  # payoffs closer than this share of a seat's range count as equal
ROUNDING = 1e-13
CELLS = 1_000_000  # numbers in one batch of systems

Profile = list[Floats]  # a mixed strategy for each seat


class Equilibrium(NamedTuple):
    strategies: list[dict[str, float]]  # for each seat, probabilities by move
    returns: list[float]  # for one round


def equilibria(game: Game | str) -> list[Equilibrium]:
    """Equilibria of one round of a two-player matrix game, the highest total return first.

    A constant-sum table gives one, as all are worth the same. Any other gives every extreme equilibrium.
    """
    game = load_game(game)
    if not isinstance(game, MatrixGame) or game.table.seats != 2:
        raise Unsupported(f"equilibria needs a matrix game of two players, not {shown(str(game))}. Try solve.")
    table = game.table
    return [
        Equilibrium(
            [dict(zip(moves, mix.tolist(), strict=True)) for moves, mix in zip(table.moves, profile, strict=True)],
            _returns(table.payoffs, profile).tolist(),
        )
        for profile in _two_player_profiles(table)
    ]


def one_equilibrium(table: PayoffTable) -> Profile:
    """An equilibrium for any number of seats; the first of `equilibria` where that applies."""
    if table.seats == 2 and (table.constant_sum() is not None or _is_listable(table)):
        return _two_player_profiles(table)[0]
    sizes = table.payoffs.shape[:-1]
    find, most = (_lemke_howson, MAX_PIVOTED_ACTIONS) if table.seats == 2 else (_search, MAX_SEARCHED_ACTIONS)
    if profile := _pure(table.payoffs) or (sum(sizes) <= most and find(_scaled(table.payoffs))):
        return profile
    raise Unsupported(
        f"No equilibrium of this {' by '.join(map(str, sizes))} table was found. It has none in pure strategies; the "
        f"search for a mixed one takes at most {most:,} actions in all, and may give up."
    )


def _is_listable(table: PayoffTable) -> bool:
    rows, columns, _ = table.payoffs.shape
    return bool(math.comb(rows + columns, rows) * (rows + columns) <= MAX_LISTING)


def _scaled(payoffs: Floats) -> Floats:
    """Each seat's payoffs moved to lie from 1 to 2, which changes no equilibrium."""
    cells = payoffs.reshape(-1, payoffs.shape[-1])
    spread = np.ptp(cells, axis=0)
    return np.asarray(1 + (payoffs - cells.min(axis=0)) / np.where(spread > 0, spread, 1))


def _returns(payoffs: Floats, profile: Profile) -> Floats:
    """`payoffs` averaged over its leading axes, one for each mixed strategy."""
    return functools.reduce(lambda rest, mix: np.tensordot(mix, rest, 1), profile, payoffs)


def _distribution(weights: Floats) -> Floats:
    kept = np.where(weights > ROUNDING * weights.max(), weights, 0.0)
    return np.asarray(kept / kept.sum())


def _two_player_profiles(table: PayoffTable) -> list[Profile]:
    first, second = np.moveaxis(_scaled(table.payoffs), -1, 0)
    if table.constant_sum() is not None:
        return [_minimax(first)]
    if not _is_listable(table):
        raise Unsupported(
            f"A {len(first)} by {len(first.T)} table is too large to list its equilibria. "
            "The largest are 11 by 11, 5 by 33, 3 by 100 and 2 by 340."
        )
    (xs, rows_played, columns_worse), (ys, columns_played, rows_worse) = _vertices(second.T), _vertices(first)
    profiles = [
        [_distribution(x), _distribution(y)]
        for x, played, worse in zip(xs, rows_played, columns_worse, strict=True)
        for y in ys[~(rows_worse[:, played].any(axis=1) | columns_played[:, worse].any(axis=1))]
    ]
    totals = table.payoffs.sum(axis=-1) / np.abs(table.payoffs).max()
    return sorted(profiles, key=lambda profile: -round(float(_returns(totals, profile)), 9))


def _minimax(payoffs: Floats) -> Profile:
    """Both seats' optimal strategies for the first seat's positive payoffs: a linear program, and its dual."""
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    tolerances = {"primal_feasibility_tolerance": TOLERANCE, "dual_feasibility_tolerance": TOLERANCE}
    result = linprog(-np.ones(columns), A_ub=payoffs, b_ub=np.ones(rows), method="highs-ipm", options=tolerances)
    if not result.success:
        raise Unsupported(f"The table's linear program could not be solved: {result.message}")
    return [_distribution(-result.ineqlin.marginals), _distribution(result.x)]


def _bases(rows: int, columns: int) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """Batches of every choice of some rows and as many columns."""
    for size in range(1, min(rows, columns) + 1):
        tight, used = (np.array(list(itertools.combinations(range(count), size))) for count in (rows, columns))
        total, stride = len(tight) * len(used), 1 + CELLS // (size * size + rows + columns)
        for start in range(0, total, stride):
            pairs = np.arange(start, min(start + stride, total))
            yield tight[pairs // len(used)], used[pairs % len(used)]


def _vertices(payoffs: Floats) -> list[NDArray[Any]]:
    """The corners, other than 0, of {y >= 0: payoffs @ y <= 1}; for each, where y > 0 and where payoffs @ y < 1.

    A corner is a strategy of the columns' seat, scaled so that the other seat's best replies pay 1.
    """
    found = {}
    for tight, used in _bases(*payoffs.shape):
        systems = payoffs[tight[:, :, None], used[:, None, :]]
        solvable = np.linalg.det(systems) != 0
        systems, used = systems[solvable], used[solvable]
        points = np.zeros((len(used), payoffs.shape[1]))
        np.put_along_axis(points, used, np.linalg.solve(systems, np.ones((*used.shape, 1)))[..., 0], axis=1)
        slack = 1 - points @ payoffs.T
        inside = np.flatnonzero((points.min(axis=1) > -TOLERANCE) & (slack.min(axis=1) > -TOLERANCE))
        for at in inside[np.linalg.cond(systems[inside]) < 1e12] if len(inside) else ():  # singular but for rounding
            played, worse = points[at] > TOLERANCE, slack[at] > TOLERANCE
            if (labels := played.tobytes() + worse.tobytes()) not in found:  # ties give one corner many systems
                found[labels] = points[at] * played, played, worse
    return [np.array(column) for column in zip(*found.values(), strict=True)]


def _pure(payoffs: Floats) -> Profile | None:
    """The equilibrium in pure strategies with the highest total return, if there is any."""
    stable = np.ones(payoffs.shape[:-1], bool)
    for seat, own in enumerate(np.moveaxis(payoffs, -1, 0)):
        stable &= own == own.max(axis=seat, keepdims=True)
    if not stable.any():
        return None
    cell = np.unravel_index(np.where(stable, payoffs.sum(axis=-1), -np.inf).argmax(), stable.shape)
    return [np.eye(1, payoffs.shape[seat], int(action))[0] for seat, action in enumerate(cell)]


def _pivot(tableau: Floats, entering: int, tie_breakers: range) -> int:
    """Bring a column into the basis, and return its row. The lexicographic rule keeps ties from cycling."""
    rows = np.flatnonzero(tableau[:, entering] > TOLERANCE)
    for column in (-1, *tie_breakers):
        ratios = tableau[rows, column] / tableau[rows, entering]
        if len(rows := rows[ratios <= ratios.min() + ROUNDING]) == 1:
            break
    leading = tableau[rows[0]] / tableau[rows[0], entering]
    tableau -= np.outer(tableau[:, entering], leading)
    tableau[rows[0]] = leading
    return int(rows[0])


def _lemke_howson(payoffs: Floats) -> Profile | None:
    """Pivot between the two seats' polytopes until each action, the first included, is unplayed or a best reply."""
    rows, columns, _ = payoffs.shape
    labels = range(rows), range(rows, rows + columns)  # a tableau's columns, by the seat whose actions they stand for
    tableaus = (
        np.hstack([payoffs[..., 1].T, np.eye(columns), np.ones((columns, 1))]),
        np.hstack([np.eye(rows), payoffs[..., 0], np.ones((rows, 1))]),
    )
    bases, entering = [list(labels[1]), list(labels[0])], 0
    for seat in itertools.islice(itertools.cycle((0, 1)), MAX_PIVOTS):
        row = _pivot(tableaus[seat], entering, labels[1 - seat])
        bases[seat][row], entering = entering, bases[seat][row]
        if entering == 0:
            points = (
                np.bincount(basis, tableau[:, -1], rows + columns)
                for basis, tableau in zip(bases, tableaus, strict=True)
            )
            return [
                _distribution(np.asarray(point[own], np.float64)) for point, own in zip(points, labels, strict=True)
            ]
    return None


def _search(payoffs: Floats) -> Profile | None:
    """Solve the equilibrium conditions numerically, from a fixed series of starting points."""
    from scipy.optimize import least_squares

    sizes = payoffs.shape[:-1]

    def residuals(point: Floats) -> Floats:
        *profile, values = np.split(point, np.cumsum(sizes))
        parts = [np.array([mix.sum() - 1 for mix in profile])]
        for seat, mix in enumerate(profile):
            own = np.moveaxis(payoffs[..., seat], seat, -1)
            loss = values[seat] - _returns(own, profile[:seat] + profile[seat + 1 :])
            parts.append(np.hypot(mix, loss) - mix - loss)  # Fischer-Burmeister: 0 if one is 0 and neither negative
        return np.concatenate(parts)

    rng = np.random.default_rng(0)
    for _ in range(RESTARTS):
        start = np.concatenate([*(rng.dirichlet(np.ones(size)) for size in sizes), np.full(len(sizes), 1.5)])
        result = least_squares(residuals, start, xtol=1e-15, gtol=1e-15, max_nfev=100)
        if np.abs(result.fun).max() < TOLERANCE:
            return [_distribution(mix * (mix > TOLERANCE)) for mix in np.split(result.x, np.cumsum(sizes))[:-1]]
    return None
