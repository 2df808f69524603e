import json
import subprocess
import sys
from pathlib import Path

from gamelab.lab.training import ppo


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gamelab.lab.cli", "--help"], capture_output=True, text=True
    )
    assert "evaluate" in done.stdout and "numpy" not in done.stderr


def test_games(gamelab):
    assert "Heads-Up No-Limit" in gamelab("games")
    assert "chess" in [game["name"] for game in json.loads(gamelab("games", "--json"))]
    holdem = json.loads(gamelab("games", "holdem(stack=300)", "--json"))
    assert holdem["returns"] == [-300, 300]
    assert holdem["opponents"] == ["aggressive", "call", "equity", "loose", "mcts", "random", "strong", "tight"]
    assert gamelab("games", "holdm", fails=True).startswith("Error: Unknown game 'holdm'. Did you mean 'holdem'?")


def test_train_never_overwrites_by_default_and_evaluate_loads_the_model(gamelab):
    saved = [json.loads(gamelab("train", "kuhn_poker", "--steps", 100, "--envs", 4, "--json")) for _ in range(2)]
    assert [Path(each["path"]).name for each in saved] == ["kuhn_poker.zip", "kuhn_poker-2.zip"]
    result = json.loads(gamelab("evaluate", "kuhn_poker", saved[0]["player"], "random", "--pairs", 50, "--json"))
    assert result["pairs"] == 50 and result["low"] < result["mean"] < result["high"]


def test_runs_that_overlap_take_different_names(gamelab, monkeypatch):
    train, command = ppo.train, ("train", "kuhn_poker", "--steps", 100, "--envs", 4)

    def overlapped(*arguments, **options):
        monkeypatch.setattr(ppo, "train", train)
        gamelab(*command)
        assert "Another run is about to save" in gamelab(*command, "--out", "kuhn_poker", fails=True)
        return train(*arguments, **options)

    monkeypatch.setattr(ppo, "train", overlapped)
    gamelab(*command)
    assert sorted(path.name for path in Path().iterdir()) == ["kuhn_poker-2.zip", "kuhn_poker.zip"]


def test_evaluate_imports_a_strategy_from_the_current_folder(gamelab, tmp_path):
    (tmp_path / "my_bots.py").write_text("def mean(view, moves, memory, limits):\n    return 'defect'\n")
    assert "+5 per game" in gamelab("evaluate", "prisoners_dilemma", "python(target=my_bots:mean)", "tit_for_tat")


def test_play_asks_again_after_a_bad_move_and_hides_the_opponents_cards(gamelab):
    text = gamelab(
        "play", "holdem", "--opponent", "call", "--seat", 1, "--seed", 0, typed="raise 1\nshove\nraise 20000\n"
    )
    assert "from 200 to 20000, not 1" in text and "'shove' is not a legal move" in text
    assert "?? ??  Seat 0" in text and "Result: showdown" in text
    assert "Black to move" not in gamelab("play", "chess", "--opponent", "greedy", typed="e4\nquit\n")
    assert "Your return is +5" in gamelab("play", "prisoners_dilemma", "--opponent", "tit_for_tat", typed="Defect\n")
