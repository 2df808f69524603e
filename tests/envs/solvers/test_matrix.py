import itertools
import json
from fractions import Fraction

import numpy as np
import pytest

from gamelab.envs import Unsupported, load_game, load_opponent
from gamelab.lab import equilibria, nash_conv
from tests.support import data


def matrix(payoffs):
    return load_game("matrix", payoffs=np.asarray(payoffs).tolist())


def published():
    games = {}
    for name, entry in json.loads(data("matrix/nfg/expected.json").read_text()).items():
        payoffs = np.zeros([*entry["shape"], len(entry["shape"])])
        for cell, values in entry["payoffs"].items():
            payoffs[tuple(map(int, cell.split(",")))] = [float(Fraction(value)) for value in values]
        games[name] = matrix(payoffs)
    return games


def mixes(game):
    return [[np.array(list(mix.values())) for mix in each.strategies] for each in equilibria(game)]


def check(game):
    """The equilibria, after checking that no seat gains by leaving one and that they all differ."""
    first, second = np.moveaxis(game.table.payoffs, -1, 0)
    found = mixes(game)
    for x, y in found:
        assert (first @ y).max() - x @ first @ y < 1e-9 * (1 + np.ptp(first))
        assert (x @ second).max() - x @ second @ y < 1e-9 * (1 + np.ptp(second))
        assert min(*x, *y) >= 0 and (x.sum(), y.sum()) == pytest.approx((1, 1))
    assert len(rounded(found)) == len(found)
    return found


def rounded(profiles):
    return {tuple(round(float(p), 7) for mix in profile for p in mix) for profile in profiles}


def exact_equilibria(first, second):
    """Every extreme equilibrium of a small table of positive integers, by Cramer's rule."""

    def det(rows):
        return round(np.linalg.det(rows))

    def corners(payoffs):
        size = payoffs.shape[1]
        faces = np.block([[payoffs, np.ones((len(payoffs), 1))], [-np.eye(size), np.zeros((size, 1))]]).astype(int)
        for chosen in map(np.array, itertools.combinations(faces, size)):
            if whole := det(chosen[:, :size]):
                parts = (det(chosen[:, [size if c == at else c for c in range(size)]]) for at in range(size))
                point = np.array([Fraction(part, whole) for part in parts])
                if point.any() and (faces[:, :size] @ point <= faces[:, size]).all():
                    yield point / point.sum()

    pairs = itertools.product(corners(second.T), corners(first))
    return [(x, y) for x, y in pairs if max(first @ y) == x @ first @ y and max(x @ second) == x @ second @ y]


def test_known_equilibria():
    *pure, mixed = equilibria("matrix_bos")
    assert [each.returns for each in pure] == [[3, 2], [2, 3]] and mixed.returns == pytest.approx([1.2, 1.2])
    assert mixed.strategies[0] == pytest.approx({"bach": 0.6, "stravinsky": 0.4})
    assert equilibria("prisoners_dilemma(rounds=100)") == [([{"cooperate": 0, "defect": 1}] * 2, [1, 1])]
    assert np.allclose(mixes("matrix_brps"), [[[1 / 16, 10 / 16, 5 / 16]] * 2], atol=1e-12)


def test_published_tables():
    games = published()
    counts = {name: len(check(game)) for name, game in games.items() if game.num_players() == 2}
    assert counts["vonstengel1999-6x6_game_with_75_eq.nfg"] == 75 and counts["coord3.nfg"] == 7
    assert equilibria(games["oneill.nfg"])[0].returns == pytest.approx([-0.2, 0.2])
    for game in games.values():
        assert nash_conv(game, "nash") < 1e-8 * (1 + np.ptp(game.table.payoffs))


def test_tables_full_of_ties_give_exactly_the_extreme_equilibria():
    rng = np.random.default_rng(0)
    for _ in range(25):
        payoffs = rng.integers(1, 4, (*rng.integers(1, 5, 2), 2))
        if (game := matrix(payoffs * 0.1)).utility_sum() is None:
            assert rounded(check(game)) == rounded(exact_equilibria(payoffs[..., 0], payoffs[..., 1]))


def test_a_large_constant_sum_table():
    first = np.random.default_rng(0).normal(size=(40, 60)) * 1e6
    assert len(check(matrix(np.stack([first, -first], axis=-1)))) == 1


def test_limits_bind_the_list_but_not_the_player():
    rng = np.random.default_rng(0)
    first = rng.random((13, 13))
    large = matrix(np.stack([first, 0.1 * rng.random((13, 13)) - first], axis=-1))
    with pytest.raises(Unsupported, match="13 by 13 table is too large"):
        equilibria(large)
    tied = rng.integers(0, 3, (20, 30))
    for game in (large, matrix(np.stack([tied, rng.integers(0, 2, tied.shape) - 2 * tied], axis=-1))):
        assert nash_conv(game, "nash") < 1e-8
    with pytest.raises(Unsupported, match="matrix game of two players"):
        equilibria("kuhn_poker")


def test_nash_plays_the_stage_equilibrium_in_a_long_game():
    game = load_game("repeated_game(stage_game=matrix_brps(),num_repetitions=100000)")
    decision = load_opponent("nash", game).choose(game.new_initial_state(), seed=0, seat=1)
    assert decision.weights == pytest.approx({"rock": 1 / 16, "paper": 10 / 16, "scissors": 5 / 16})


def test_the_highest_total_comes_first_whatever_the_seats_scales():
    game = load_game("matrix", payoffs=[[[100, 1], [0, 0]], [[0, 0], [60, 2]]])
    assert list(equilibria(game)[0].returns) == pytest.approx([100, 1])
