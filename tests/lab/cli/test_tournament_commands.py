import contextlib
import io
import json
import signal
import subprocess
import sys
from pathlib import Path

from gamelab.lab import Lab, LabError
from tests.lab.matches.helpers import eventually


def test_a_burst_is_continued_reported_and_deleted(gamelab, monkeypatch):
    monkeypatch.setattr("gamelab.lab.tournaments.playing.LEAST_SECONDS", 600)  # so a burst ends between fixtures
    new = "tournament", "kuhn_poker", "<b>=random", "nash", "--pairs", 20, "--seed", 1
    assert "paused (budget)" in gamelab(*new, "--seconds", 1e-6)
    done = json.loads(gamelab("tournament", "--until-done", "--json", "--csv", "out.csv", "--html", "out.html"))
    assert (done["status"], done["played"], done["competitors"]) == ("completed", 40, ["<b>", "nash"])
    assert "<b>" in Path("out.csv").read_text() and "&lt;b&gt;" in Path("out.html").read_text()
    assert json.loads(gamelab("tournament", "show", 1, "--json")) == done
    assert "40 of 40" in gamelab("tournament", "list")
    assert "first 3 of 40" in gamelab("tournament", "fixtures", 1, "nash", "--limit", 3)
    assert "no tournament to continue" in gamelab("tournament", "--until-done", fails=True)
    assert "fixture of tournament 1" in gamelab("match", "delete", 1, fails=True)

    Path("again.toml").write_text(gamelab("tournament", "spec", 1))
    assert json.loads(gamelab("tournament", "--spec", "again.toml", "--json"))["cross_table"] == done["cross_table"]
    assert "1 of 6 games" in gamelab("tournament", "--spec", "again.toml", "--pairs", 3, "--seconds", 1e-6)
    assert "stopped" in gamelab("tournament", "stop", 3)
    gamelab("tournament", "delete", 1)
    assert [json.loads(line)["id"] for line in gamelab("tournament", "list", "--json").splitlines()] == ["3", "2"]


def test_bad_flags_write_nothing(gamelab):
    assert "--scheduler" in gamelab("tournament", "--help")
    for flags in ["--workers", 0], ["--pairs", 10**9], ["--sprt", "x"], ["--resume", 1], ["--spec", "missing.toml"]:
        gamelab("tournament", "kuhn_poker", "random", "nash", *flags, fails=True)
    assert not Path("lab.db").exists()


def test_a_tournament_that_cannot_start_is_said_to_be_kept(gamelab, monkeypatch):
    def unreachable(plan, address):
        raise LabError(f"Cannot reach {address}")

    monkeypatch.setattr("gamelab.lab.tournaments.runner.DaskPool", unreachable)
    with contextlib.redirect_stderr(advice := io.StringIO()):
        refusal = gamelab("tournament", "kuhn_poker", "random", "random", "--pairs", 2, "--scheduler", "x", fails=True)
    assert refusal == "Error: Cannot reach x" and "Tournament 1 is kept" in advice.getvalue()
    assert "completed" in gamelab(*advice.getvalue().partition("Continue with: gamelab")[2].split())


def test_ctrl_c_pauses_cleanly(tmp_path):
    words = "-m gamelab.lab.cli tournament kuhn_poker random random --pairs 1000000 --until-done --workers 1 --json"
    process = subprocess.Popen([sys.executable, *words.split()], cwd=tmp_path, stdout=subprocess.PIPE, text=True)
    try:
        with Lab(tmp_path / "lab.db") as lab:
            eventually(lab.tournaments, lambda found: found and found[0].played)
            process.send_signal(signal.SIGINT)
            printed = json.loads(process.communicate(timeout=60)[0])
            assert (process.returncode, printed["status"], printed["reason"]) == (130, "paused", "requested")
            assert printed["played"] == len(lab.matches())
    finally:
        process.kill()
