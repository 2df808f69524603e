import io
import json

import pytest

from tests.envs.formula.games import counting, example
from tests.support import ROOT


@pytest.mark.parametrize("file", sorted((ROOT / "examples").glob("*.formula")), ids=lambda file: file.stem)
def test_every_example_passes(gamelab, file):
    printed = gamelab("check", file, "--episodes", 1)
    assert f"formula({file.stem}, " in printed and "OK: " in printed and "Outside" not in printed


def test_the_closure_and_identity_ignore_other_definitions(gamelab, tmp_path):
    (file := tmp_path / "game.formula").write_text(counting())
    before = json.loads(gamelab("check", file, "--json"))
    file.write_text("spare = 1\n" + counting())
    assert json.loads(gamelab("check", file, "--json")) == before | {"unused": ["spare"]}
    assert before["closure"] == ["actors", "chance", "legal", "rewards", "start", "terminal", "transition"]
    assert json.loads(gamelab("check", file, "--name", "spare", "--json"))["source"] == "spare = 1\n"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (counting(rewards="lambda n: [1]"), "bad.formula, line 7, in rewards: it must give a list of 2 numbers"),
        (counting(max_length="1"), "): a game must end within max_game_length()"),
        ("start = 0", "must define actors, legal"),
        ("x = 0", "neither a strategy"),
        ("def decide(a, b, c, d):\n    return e", "bad.formula, line 2, in decide: unknown name 'e'"),
    ],
    ids=range(5),
)
def test_a_fault_is_a_short_error(gamelab, tmp_path, text, error):
    (tmp_path / "bad.formula").write_text(text)
    assert error in (printed := gamelab("check", "bad.formula", fails=True)) and len(printed) < 200


def test_other_commands_take_formulas_and_do_not_print_them(gamelab):
    printed = gamelab("match", "create", example("kuhn_poker"), example("kuhn_strategy"), "random")
    printed += gamelab("match", "run", 1) + gamelab("match", "list") + gamelab("replay", 1) + gamelab("games")
    printed += gamelab("games", example("kuhn_poker")) + gamelab("solve", example("kuhn_poker"), "--iterations", 5)
    printed += gamelab("evaluate", example("kuhn_poker"), example("kuhn_strategy"), "--pairs", 5)
    printed += gamelab("exploitability", example("kuhn_poker"), example("kuhn_strategy"))
    assert "formula(kuhn_strategy, " in printed and "def " not in printed


def test_a_character_that_the_terminal_lacks_is_escaped(gamelab, monkeypatch, tmp_path):
    (tmp_path / "own.formula").write_text("größe = 1\n", "utf-8")
    monkeypatch.setattr("sys.stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii"))
    gamelab("check", "own.formula", "--name", "größe")
    assert rb"gr\xf6\xdfe" in terminal.buffer.getvalue()
