import json
from pathlib import Path

from tests.lab.cli.conftest import gamelab  # noqa: F401
from tests.lab.formats.test_pgn import GAME

# ruff: noqa: F811


def test_import_says_what_it_refused_and_fails(gamelab):
    Path("games.pgn").write_text(f"{GAME}1. e5 *\n")
    printed = gamelab("import", "games.pgn", fails=True)
    assert "Refused game 2, line 8: Move 1. e5" in printed and "1 imported, 0 already there, 1 refused" in printed
    Path("empty.pgn").touch()
    assert "holds no games" in gamelab("import", "empty.pgn", fails=True)
    first, second, _ = gamelab("import", "none.pgn", "games.pgn", "--json", fails=True).splitlines()
    assert "No such file" in json.loads(first)["error"]
    assert (json.loads(second)["duplicates"], json.loads(second)["refused"][0]["line"]) == (1, 8)


def test_export_takes_ids_or_filters(gamelab):
    Path("hand.txt").write_text("STATE:0:r300f:AsAd|:-100|100:a|b\n")
    Path("games.pgn").write_text(GAME + GAME.replace("Bo", "Cy"))
    assert "Matches 2 to 3." in gamelab("import", "hand.txt", "games.pgn")
    assert json.loads(gamelab("export", "out.pgn", "--json"))["exported"] == 2
    assert "0 imported, 2 already there" in gamelab("import", "out.pgn")
    assert "Wrote 1 match to" in gamelab("export", "out.jsonl", "--player", "Cy")
    assert gamelab("export", "-", 1, "--format", "acpc") == Path("hand.txt").read_text()
    assert "Give a format" in gamelab("export", "out.dat", fails=True)
    assert "resample=" in gamelab("match", "branch", 1, fails=True)
    assert "Match 4" in gamelab("match", "branch", 1, "--at", 1, "--resample", 0)
