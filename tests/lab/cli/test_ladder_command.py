import json

from gamelab.envs.opponents.ladders import LADDERS
from gamelab.lab import evaluate


def test_each_rung_meets_the_one_below(gamelab):
    names = ["random", "nash(epsilon=0.5)", "nash"]
    results = json.loads(gamelab("ladder", "kuhn_poker", *names, "--pairs", 300, "--seed", 4, "--json"))
    expected = [evaluate("kuhn_poker", names[rung], names[rung - 1], pairs=300, seed=4) for rung in (1, 2)]
    assert results == [each.to_dict() for each in expected]
    _, first, second, seed = gamelab("ladder", "kuhn_poker", *names, "--pairs", 300, "--seed", 4).splitlines()
    assert first.split()[:3] == [names[1], names[0], f"{expected[0].mean:+.4g}"]
    assert second.split()[:2] == [names[2], names[1]] and seed == "seed 4"


def test_in_a_general_sum_game_each_meets_the_field(gamelab):
    game = "prisoners_dilemma(rounds=5)"
    rows = gamelab("ladder", game, "--pairs", 5).splitlines()[1:-1]
    assert [row.split()[:3] for row in rows] == [[name, "the", "field"] for name in LADDERS["prisoners_dilemma"]]
    kind, mean = json.loads(gamelab("ladder", game, "always_cooperate", "always_defect", "--seed", 0, "--json"))
    assert kind["low"] < 7.5 < kind["high"] and mean["low"] < 15 < mean["high"]


def test_a_player_alone_meets_nobody(gamelab):
    assert gamelab("ladder", "cartpole", "random", "random", "--pairs", 2).count("nobody") == 2


def test_a_rung_that_fails_says_why(gamelab, tmp_path):
    (tmp_path / "broken_rung.py").write_text("def play(*_): raise RuntimeError('no move')")
    printed = gamelab("ladder", "kuhn_poker", "random", "python(target=broken_rung:play)", "--pairs", 3, fails=True)
    assert "6 games failed" in printed and "no move" in printed


def test_too_few_players_are_refused(gamelab):
    assert "at least two players" in gamelab("ladder", "kuhn_poker", "random", fails=True)
    assert "no ladder of its own" in gamelab("ladder", "matrix_bos", fails=True)
