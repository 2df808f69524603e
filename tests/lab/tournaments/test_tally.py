import csv
import io
import json
import math
from html.parser import HTMLParser

import numpy as np
import pytest
from scipy import optimize, special, stats

from benchmarks import calibration
from gamelab.envs import SpecError, load_game
from gamelab.envs.games.holdem.equity import equity
from gamelab.lab.evaluation.schedule import pairings, seatings
from gamelab.lab.tournaments.measures import Played, played
from gamelab.lab.tournaments.reports import write_csv, write_html
from gamelab.lab.tournaments.sprt import Sprt
from gamelab.lab.tournaments.tally import Tally
from tests.support import THREE_PLAYERS

LINES, POKER = load_game("tic_tac_toe"), load_game("holdem")


def pair(first, second, mark, **fields):
    """Two games of a zero-sum game from side 0's returns. One given as a record is kept as it is."""
    return [
        each
        if isinstance(each, Played)
        else Played("completed", "end", [sign * each, -sign * each], fingerprint=8 * mark, **fields)
        for each, sign in ((first, 1.0), (second, -1.0))
    ]


def duel(results, game=LINES, names="ab", sprt=None):
    tally = Tally(game, names, sprt)
    for mark, each in enumerate(results):
        tally.add((0, 1), pair(*each, mark))
    return tally


def hand(cards, *moves):
    state, cards, moves = POKER.new_initial_state(), iter(cards.split()), iter(moves)
    while not state.is_terminal():
        move, *amount = next(cards if state.is_chance_node() else moves).split()
        state.apply_move(move, *map(int, amount))
    return played(state)


def test_five_bins_elo_and_superiority_are_the_chess_testers():
    bins = [20, 200, 520, 230, 30]
    games = [(-1, -1), (-1, 0), (1, -1), (0, 1), (1, 1)]
    cell, mirror = duel([games[at] for at in np.repeat(range(5), bins)]).results().cross_table
    scores = np.repeat(np.arange(5) / 4, bins)
    ends = scores.mean() + np.array([0, -1.96, 1.96]) * stats.sem(scores)
    assert (cell.bins, mirror.bins) == (bins, bins[::-1])
    assert [cell.score.mean, cell.score.low, cell.score.high] == pytest.approx(-400 * np.log10(1 / ends - 1), abs=0.05)
    assert cell.los == 1 - mirror.los == pytest.approx(stats.norm.cdf((ends[0] - 0.5) / stats.sem(scores)), abs=1e-3)


def test_the_likelihood_ratio_is_fastchesss():
    assert Sprt(0.5, 2.5).llr([223, 9863, 21279, 10037, 246]) == pytest.approx(-3.07, abs=0.01)
    assert Sprt(0, 2).llr([871, 26175, 55983, 26678, 821]) == pytest.approx(-4.98, abs=0.01)


def test_the_sprt_holds_its_error_rates():
    test = Sprt(0, 120, 0.1, 0.1)
    assert calibration.sprt_rate(test, 0, 0.3, 150)[0] < 0.15
    assert calibration.sprt_rate(test, 120, 0.3, 150)[0] > 0.85


@pytest.mark.slow
def test_the_sprt_holds_its_default_error_rates():
    assert calibration.sprt_rate(Sprt(0, 50), 0, 0.1, 1000)[0] < 0.065
    assert calibration.sprt_rate(Sprt(0, 50), 50, 0.1, 1000)[0] > 0.935


def test_an_sprt_needs_sense_and_more_than_one_repeated_pair():
    for bad in (5, 5), (0, math.nan), (0, 5, 0), (0, 5, 0.05, 0.6), ("0", 5), (0, 1e9):
        with pytest.raises(SpecError, match="SPRT"):
            Sprt(*bad)
    for game, names in (POKER, "ab"), (LINES, "abc"):
        with pytest.raises(SpecError, match="SPRT"):
            Tally(game, names, Sprt())
    assert duel([(1, 1)] * 50, sprt=Sprt(0, 50)).verdict() == "H1"
    assert duel([(-1, -1)] * 50, sprt=Sprt(0, 50)).verdict() == "H0"
    same = Tally(LINES, "ab", Sprt(0, 50))
    for _ in range(50):
        same.add((0, 1), pair(1, 1, 0))
    results = same.results()
    assert (same.verdict(), results.repeated, results.standings[0].low, results.standings[0].rating.low) == (
        None,
        98,
        None,
        None,
    )


@pytest.mark.parametrize("game", [LINES, POKER])
def test_failing_lost_games_gains_nothing(game):
    honest = [(1, 1), (-1, -1), (-1, -1)] * 60
    failures = Played("failed", "crash", blame=0), Played("failed", "crash", blame=1)
    sprt = Sprt(0, 50) if game is LINES else None
    fair, cheat = (duel(each, game, sprt=sprt) for each in (honest, [failures if a < 0 else (a, b) for a, b in honest]))
    (_, before), (_, after) = fair.results().standings, cheat.results().standings
    assert (after.name, after.mean, after.pairs, after.failed, after.faults) == ("a", 1, 60, 240, 240)
    assert after.low < before.mean and after.rating.mean <= before.rating.mean and cheat.verdict() == fair.verdict()
    assert cheat.results().cross_table[0].los == 0.5 and "crash" in str(cheat.results())


def test_stalling_lost_games_is_noticed_and_proves_nothing():
    stalled = Played("incomplete", "step_limit")
    tally = duel([(1, 1), (stalled, stalled), (stalled, stalled)] * 60, sprt=Sprt(0, 50))
    results, honest = tally.results(), duel([(1, 1), (-1, -1), (-1, -1)] * 60).results().standings[1]
    staller = next(each for each in results.standings if each.name == "a")
    assert tally.verdict() is None and staller.low < honest.mean and staller.rating.low < honest.rating.mean
    assert results.incomplete == 240 and "may stall" in str(results)


@pytest.mark.parametrize("results", [[], [(1, 0)], [(1, 1)] * 20, [(0, 0)] * 20])
def test_little_or_uniform_evidence_claims_no_certainty(results):
    found = duel(results).results()
    json.dumps(found.to_dict(), allow_nan=False)
    assert "nan" not in str(found).lower()
    for each in found.standings:
        if len(results) < 2:
            assert (each.low, each.rating.low) == (None, None)
        else:
            assert each.high - each.low > 0.1 and 20 < each.rating.high - each.rating.low < 1000
    write_html(found, io.BytesIO())


def field(rng, strengths, rounds, luck):
    """Each round's deal favours some competitors, in all their pairings at once."""
    tally = Tally(LINES, "abcd")
    for mark in range(rounds):
        form = strengths + luck * rng.normal(size=4)
        for i, j in pairings(4):
            tally.add((i, j), pair(*np.sign(form[i] - form[j] + rng.logistic(size=2)).tolist(), mark))
    return tally.results()


def test_ratings_maximise_the_likelihood():
    results = field(np.random.default_rng(0), np.array([1, 0.5, 0, -1]), 40, 0)

    def cost(x):
        odds = dict(zip("abcd", x, strict=True))
        won = [(c.pairs * (c.mean + 1) / 2 + 0.5, odds[c.name] - odds[c.opponent]) for c in results.cross_table]
        return x.sum() ** 2 - sum(points * special.log_expit(lead) for points, lead in won)

    best = dict(zip("abcd", optimize.minimize(cost, np.zeros(4)).x * 400 / math.log(10), strict=True))
    assert {each.name: each.rating.mean for each in results.standings} == pytest.approx(best, abs=0.01)


def test_intervals_allow_for_pairings_that_share_a_deal():
    rng = np.random.default_rng(0)
    standings = [each for _ in range(75) for each in field(rng, np.zeros(4), 40, 5).standings]
    assert 0.92 < np.mean([each.low < 0 < each.high for each in standings]) < 0.99
    assert 0.92 < np.mean([each.rating.low < 0 < each.rating.high for each in standings]) < 0.99


def test_a_decoded_tally_continues_exactly_and_does_not_grow(monkeypatch):
    monkeypatch.setattr("gamelab.lab.tournaments.tally.REMEMBERED", 30)
    rng, straight, resumed, sizes = np.random.default_rng(0), Tally(POKER, "abc"), Tally(POKER, "abc"), []
    for mark in range(200):
        for pairing in pairings(3):
            results = rng.normal(size=2).tolist()
            straight.add(pairing, pair(*results, mark, seconds=[1.0, 1.0], decisions=[2, 2]))
            resumed.add(pairing, pair(*results, mark, seconds=[3.0, 3.0], decisions=[2, 2]))
            resumed = Tally.decode(resumed.encode())
        sizes.append(len(resumed.encode()))
    ours, theirs = straight.results(), resumed.results()
    assert ours == theirs and ours.to_dict(timings=False) == theirs.to_dict(timings=False)
    assert ours.standings[0].seconds_per_decision == 0.5 and sizes[-1] < 1.1 * sizes[20]


def test_an_unknown_cost_stays_unknown():
    tally = Tally(LINES, "ab")
    for cost in 0.5, None, 0.5:
        usage = [{"calls": 2, "cost": cost}, {}]
        tally.add((0, 1), [Played("completed", "end", [1, -1], usage=usage), Played("completed", "end", [-1, 1])])
    assert [each.usage for each in tally.results().standings] == [{"calls": 6, "cost": None}, {}]
    assert "unknown" in str(tally.results())


@pytest.mark.parametrize("spec", ["cartpole", THREE_PLAYERS])
def test_a_mean_is_over_the_seats_held(spec):
    game = load_game(spec)
    tally = Tally(game, "ab")
    tally.add(
        (0, 1), [Played("completed", "end", [1.0 + side for side in sides]) for sides in seatings(game.num_players())]
    )
    assert [(each.name, each.mean) for each in tally.results().standings] == [("b", 2), ("a", 1)]


def test_styles():
    cards = "As Ad Kc Qc 2c 7c 9d 3h 4s"
    assert [each["vpip"] for each in hand(cards, "fold").measures] == [(0, 0), (0, 1)]
    limped = hand(cards, "call", "call", "call", "raise 100", "call", "raise 100", "raise 300", "fold")
    assert limped.measures == [
        {"vpip": (0, 1), "pfr": (0, 1), "aggression": (1, 1)},
        {"vpip": (1, 1), "pfr": (0, 1), "aggression": (2, 0)},
    ]
    state = load_game("prisoners_dilemma(rounds=3)").state_after([0, 1, 0, 1, 1, 1])
    assert played(state).measures == [{"cooperation": (2, 3)}, {"cooperation": (0, 3)}]


def test_the_all_in_adjustment_is_the_mean_over_the_cards_to_come():
    known, moves = "As Ad Kc Qc 2c 7c 9d 3h", ["call"] * 4 + ["raise 19900", "call"]
    rivers = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs" if rank + suit not in known]
    hands = [hand(f"{known} {river}", *moves) for river in rivers]
    assert [each.adjusted[0] for each in hands] == pytest.approx([np.mean([each.returns[0] for each in hands])] * 44)
    preflop = hand(f"{known} 4s", "raise 20000", "call")
    assert preflop.adjusted[0] == pytest.approx(20000 * (2 * equity("AsAd", against="KcQc").equity - 1))
    assert hand(f"{known} 4s", *["call"] * 6, "raise 19900", "call").adjusted == [20000, -20000]


@pytest.mark.parametrize("pairs", [500, pytest.param(20_000, marks=pytest.mark.slow)])
def test_the_adjustment_is_unbiased_and_saves_variance(pairs):
    raw, adjusted = calibration.hands("equity", "random", pairs, adjusted=True).mean(axis=2)
    assert abs((adjusted - raw).mean()) < 3 * stats.sem(adjusted - raw) and adjusted.var() < raw.var()


NAMES = ["=1+1 $\\nonsense{$", '</svg><script>"\x1b[2J\n名']


def test_names_stay_text():
    results = duel([(1, 0), (1, 1), (0, Played("failed", "<img src=x>", blame=0))], names=NAMES).results()
    assert "\x1b" not in str(results) and [each["name"] for each in results.to_dict()["standings"]] == NAMES
    write_csv(results, sheet := io.StringIO())
    first, second, *_, trouble = csv.DictReader(io.StringIO(sheet.getvalue()))
    assert (first["name"], float(second["mean"]), trouble["reason"]) == (f"'{NAMES[0]}", -0.75, "<img src=x>")

    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    write_html(results, page := io.StringIO(), title=NAMES[1], about=NAMES[1])
    parser.feed(page.getvalue())
    assert tags.count("svg") == 3 and not {"script", "img", "link", "image"} & set(tags)
    assert "http" not in page.getvalue() and texts.count(NAMES[0]) > 6
