"""The runner is killed at every point from before the intent to after the commit."""

import itertools
import json
import signal
import subprocess
import sys
from collections import Counter

import pytest

from gamelab.lab import Lab
from tests.support import ROOT

from .provider import DECIDE, PLAYER, TWO_STEPS, configure, defined, hangs, says


@pytest.fixture
def killed(provider, tmp_path):
    configure(provider.url, slots=1)  # so that a slot which a dead runner kept would show
    command = [sys.executable, "-m", "tests.lab.process.doomed", tmp_path / "warm.db"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=ROOT) as parent:

        def run(point, path, kind):
            print(point, path, kind, sep="\t", file=parent.stdin, flush=True)
            code = int(parent.stdout.readline())
            assert code in (0, -signal.SIGKILL)
            return code != 0

        yield run


def carry_on(lab, kind):
    """Continues as far as it can without reconciling."""
    for _ in range(2):
        now = lab.inspect_tournament("1") if kind == "run_tournament" else lab.get("1")
        if now.status in ("ready", "paused"):
            command = kind if kind == "run_tournament" else "run" if now.status == "ready" else "resume"
            now = getattr(lab, command)("1", revision=now.revision)
    return now


def ordeal(provider, killed, folder, kind, player, game, calls, ending):
    """Returns the statuses in which kills left the latest Process."""
    left = set()
    for point in itertools.count():
        provider.requests.clear()
        with Lab(folder / f"{point}.db") as lab:
            (
                lab.tournament(game, [player, "random"], pairs=1)
                if "tour" in kind
                else lab.create(game, [player, "random"])
            )
            if not killed(point, lab.path, kind):
                return left
            sent, before = provider.count, lab.processes()
            left |= {process.status for process in before[:1]}
            now, wasted = carry_on(lab, kind), 0
            if before and before[0].status == "unknown":
                assert (now.status, provider.count) == ("paused", sent)
                wasted = lab.reconcile_process(before[0].id, "retry").usage["calls"]
                now = carry_on(lab, kind)
            reserved = [call["request"] for process in lab.processes() for call in process.to_dict()["calls"]]
            assert (now.status, len(reserved)) == (ending, calls + wasted)
            received = Counter(json.dumps(request.body) for request in provider.requests)
            assert received <= Counter(map(json.dumps, reserved))


def test_a_run(provider, killed, tmp_path):
    player = defined(tmp_path, steps=TWO_STEPS)
    left = ordeal(provider, killed, tmp_path, "run", player, "prisoners_dilemma", 2, "completed")
    assert left == {"unknown", "answered", "played"}


def test_a_kill_gives_an_invalid_reply_no_second_chance(provider, killed, tmp_path):
    provider.usual = says("hm")
    assert ordeal(provider, killed, tmp_path, "step", PLAYER, "prisoners_dilemma", 1, "stopped") == {
        "unknown",
        "stopped",
    }


@pytest.mark.slow
@pytest.mark.parametrize(("steps", "each"), [(DECIDE, 1), (TWO_STEPS, 2)], ids=["one step", "two steps"])
@pytest.mark.parametrize(("kind", "decisions"), [("step", 2), ("run", 2), ("run_tournament", 4)])
def test_every_way_to_play(provider, killed, tmp_path, kind, decisions, steps, each):
    player, game = defined(tmp_path, steps=steps), "prisoners_dilemma(rounds=2)"
    left = ordeal(provider, killed, tmp_path, kind, player, game, decisions * each, "completed")
    assert left == {"unknown", "answered", "played"}


def test_a_kill_while_the_provider_holds_the_request(lab, provider):
    provider.script = [hangs]
    match = lab.create("kuhn_poker", [PLAYER, "random"])
    with subprocess.Popen([sys.executable, "-m", "gamelab.lab.cli", "match", "run", "1", "--db", lab.path]) as runner:
        provider.wait_for(1)
        runner.kill()
    assert (lab.get(match.id).reason, lab.processes()[0].status) == ("interrupted", "unknown")
    assert carry_on(lab, "run").reason.startswith("process_unknown") and provider.count == 1


def test_an_answer_that_a_kill_left_is_not_played_after_a_stop(provider, killed, lab):
    tournament = lab.tournament("prisoners_dilemma", [PLAYER, "random"], pairs=1)
    assert killed(10, lab.path, "run_tournament") and lab.processes()[0].status == "answered"
    lab.stop_tournament(tournament.id, revision=lab.inspect_tournament(tournament.id).revision)
    assert (lab.processes()[0].status, lab.get("1").at) == ("late", 0)
