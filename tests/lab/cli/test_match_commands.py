import json
import subprocess
import sys

from PIL import Image

from gamelab.lab import Lab
from tests.lab.matches.helpers import eventually, finished, replayed, rewrite_step


def test_a_human_plays_a_hand_without_seeing_the_other_cards(gamelab):
    shown = [gamelab("match", "create", "holdem", "human", "call", "--seed", 3), gamelab("match", "step", 1)]
    shown += [
        gamelab("match", "act", 1, "raise", 700),
        gamelab("match", "run", 1, "--json"),
        gamelab("match", "pause", 1),
    ]
    shown += [gamelab("match", "resume", 1), gamelab("match", "branch", 1, "--at", 1), gamelab("match", "stop", 1)]
    shown += [gamelab("replay", 1, "--seat", 0), gamelab("match", "list") + gamelab("match", "list", "--json")]
    whole = json.loads(gamelab("match", "inspect", 1, "--json"))
    mine, theirs = whole["view"]["shown"]
    assert all(mine[0] in text for text in shown[:-1]) and not any(card in text for text in shown for card in theirs)
    assert (whole["status"], [d["amount"] for d in whole["decisions"]]) == ("stopped", [None, 700, None])
    assert "Deleted match 1" in gamelab("match", "delete", 1)
    assert [json.loads(line)["id"] for line in gamelab("match", "list", "--json").splitlines()] == ["2"]


def test_two_humans_are_shown_no_cards_until_they_ask(gamelab):
    assert "Seat 0" not in gamelab("match", "create", "holdem", "human", "human")
    assert "?? ??  Seat 0" in gamelab("match", "act", 1, "call")


def test_receipts_conflicts_and_other_players(gamelab):
    gamelab("match", "create", "chess", "human", "random", "--db", "x.db")
    act = "match", "act", 1, "e4", "--revision", 0, "--db", "x.db"
    assert gamelab(*act, "--attempt-key", "k") == gamelab(*act, "--attempt-key", "k")
    assert "the match is at revision 1" in gamelab(*act, fails=True)
    assert "There is no match 1 of 'other'" in gamelab(*act, "--principal", "other", fails=True)
    gamelab("match", "branch", 1, "--player", "0=greedy", "--db", "x.db")
    assert "completed" in gamelab("match", "run", 2, "--db", "x.db")
    assert "No matches" in gamelab("match", "list")


def test_pausing_from_a_second_terminal(gamelab):
    gamelab("match", "create", "prisoners_dilemma(rounds=1000000)", "random", "random")
    command = [sys.executable, "-m", "gamelab.lab.cli", "match", "run", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as runner, Lab("lab.db") as lab:
        eventually(lambda: lab.get("1").at, bool)
        paused = gamelab("match", "pause", 1)
        assert runner.communicate(timeout=60)[0] == paused and "paused (requested)" in paused


def test_replay_steps_through_writes_a_gif_and_reports_damage(gamelab):
    with Lab("lab.db") as lab:
        match = finished(
            lab, "chess", [lambda view, moves, *_: (moves[0], None, "\x1b[2J[red]"), "random"], max_decisions=4
        )
    text = gamelab("replay")
    assert text.count("a b c d e f g h") == 5 and "1. Seat 0: a2a3  (\\x1b[2J[red])" in text
    gamelab("replay", 1, "--gif", "game.gif")
    with Image.open("game.gif") as gif:
        assert gif.n_frames == 5
    rewrite_step("lab.db", match, 3, lambda step: step.but(move="a1a8"))
    for options in ((), ("--gif", "bad.gif")):
        assert gamelab("replay", 1, *options, fails=True).startswith(
            "Error: Match 1 differs from its record at decision 3"
        )


def test_a_seat_that_prints_does_not_break_the_json_and_a_replay_can_end_early(gamelab, tmp_path):
    (tmp_path / "chatty_bot.py").write_text("def play(*arguments):\n    print('hello')\n    return 'defect'\n")
    gamelab("match", "create", "prisoners_dilemma(rounds=3)", "python(target=chatty_bot:play)", "tit_for_tat")
    assert json.loads(gamelab("match", "run", 1, "--json"))["returns"] == [7, 2]
    assert gamelab("replay", "--last", 2).endswith("Returns: +5, +0\n")


def test_a_gif_of_the_last_moves_replays_the_rest_once(gamelab):
    gamelab("match", "create", "prisoners_dilemma(rounds=100)", "random", "random")
    gamelab("match", "run", 1)
    with replayed() as steps:
        gamelab("replay", 1, "--gif", "end.gif", "--first", 195, "--last", 197)
    assert 200 <= len(steps) <= 220
