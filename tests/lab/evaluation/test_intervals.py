from collections import Counter

import numpy as np
import pytest
from scipy import stats

from benchmarks import calibration
from gamelab.lab.evaluation.intervals import Sample, interval
from gamelab.lab.evaluation.schedule import pairings, seatings


def sample_of(values):
    sample = Sample()
    sample.extend(np.array(values, float))
    return sample


def test_a_sample_has_the_same_moments_however_it_is_added_up():
    values, sample = 1e6 + np.random.default_rng(0).exponential(size=100), Sample()
    for value in values[:30]:
        sample.add(value)
    sample.extend(values[30:])
    expected = values.mean(), 100 * stats.moment(values, 2), 100 * stats.moment(values, 3)
    assert (sample.mean, sample.squares, sample.cubes) == pytest.approx(expected)


def test_symmetric_results_that_fill_their_range_get_students_interval():
    values = [-2, -1, 0, 1, 2] * 8
    expected = stats.t.interval(0.95, 39, 0, stats.sem(values))
    assert interval(sample_of(values), (-2, 2), varied=True)[:2] == pytest.approx(expected)


@pytest.mark.parametrize("count", [50, 500, 5000])
def test_a_rare_large_loss_is_covered_at_every_rarity(count):
    ends = [interval(sample_of([-1] * k + [0] * (count - k)), (-1, 1), varied=True)[:2] for k in range(51)]
    low, high = np.transpose(ends)
    for chance in np.linspace(0.1, 20, 200) / count:
        assert stats.binom.pmf(np.arange(51), count, chance) @ ((low <= -chance) & (-chance <= high)) > 0.93


def test_holdem_is_covered_where_students_interval_is_not():
    population = calibration.hands("tight", "equity", 4000)[0].mean(axis=1)
    ours, students, _ = calibration.coverage(population, (-20000, 20000), 50, 300)
    assert students < 0.9 and ours > 0.95


@pytest.mark.slow
@pytest.mark.parametrize("players", calibration.HOLDEM)
def test_holdem_is_covered_at_every_size(players):
    population = calibration.hands(*players, 100_000)[0].mean(axis=1)
    assert all(calibration.coverage(population, (-20000, 20000), size, 2000)[0] > 0.93 for size in calibration.SIZES)


@pytest.mark.parametrize("pairs", [50, pytest.param(200, marks=pytest.mark.slow)])
def test_kuhns_exact_value_is_covered_95_times_in_100(pairs):
    assert 0.93 <= calibration.kuhn_coverage("nash", "random", pairs) <= 0.97


@pytest.mark.parametrize("spread", [0.1, 0.2, 0.4])
@pytest.mark.parametrize("count", [5, 50])
def test_a_rare_loss_beyond_an_ordinary_spread_is_covered(spread, count):
    for losses in 1, 4, 30:
        population = np.append(np.linspace(-spread, spread, 100 - losses), [-1] * losses)
        assert calibration.coverage(population, (-1, 1), count, 400)[0] > 0.9


def test_schedules_are_complete_and_fair():
    assert sorted(pairings(4)) == [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]
    assert pairings(3, gauntlet=True) == [(0, 1), (0, 2)]
    assert (seatings(1), seatings(2)) == ([(0,), (1,)], [(0, 1), (1, 0)])
    for seats in range(1, 7):
        assert Counter(seatings(seats)) == Counter(tuple(1 - side for side in game) for game in seatings(seats))
