import json

import pytest


def test_a_solution_is_saved_and_then_measured(gamelab):
    solved = json.loads(gamelab("solve", "kuhn_poker", "--out", "kuhn.json", "--json"))
    assert solved["returns"] == pytest.approx([-1 / 18, 1 / 18], abs=1e-4) and len(solved["policy"]) == 12
    measured = json.loads(gamelab("exploitability", "kuhn_poker", "table(file=kuhn.json)", "--json"))
    assert measured["exploitability"] == pytest.approx(solved["exploitability"]) and measured["samples"] is None


def test_the_text_names_moves_and_values(gamelab):
    printed = gamelab("solve", "kuhn_poker", "--algorithm", "cfr", "--iterations", 1)
    assert printed.count("pass 0.5000, bet 0.5000") == 12 and "0.458333" in printed
    assert "0.458333" in gamelab("exploitability", "kuhn_poker", "random")


def test_an_estimate_is_called_one(gamelab, tmp_path):
    (tmp_path / "coin_player.py").write_text("def coin(view, moves, memory, limits): return moves[limits['key'] % 2]")
    printed = gamelab("exploitability", "kuhn_poker", "python(target=coin_player:coin)", "--samples", 20)
    assert "estimates, from 20" in printed


def test_a_payoff_table_gets_its_equilibria(gamelab):
    solved = json.loads(gamelab("solve", "matrix_bos", "--json"))
    assert len(solved["equilibria"]) == 3 and solved["returns"] == [3, 2] and solved["exploitability"] == 0
    assert "bach 0.6000, stravinsky 0.4000" in gamelab("solve", "matrix_bos")


def test_a_refusal_leaves_the_old_file(gamelab, tmp_path):
    (tmp_path / "kept.json").write_text("old")
    assert "too large" in gamelab("solve", "prisoners_dilemma(rounds=100)", "--out", "kept.json", fails=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
