import json

from tests.lab.process.conftest import provider  # noqa: F401
from tests.lab.process.provider import PLAYER, cuts, defined, says


def test_reading_and_reconciling(gamelab, provider):  # noqa: F811
    assert "No Processes" in gamelab("process", "list")
    provider.script = [cuts, says({"action": "bet", "explanation": "\x1b[2J"})]
    gamelab("match", "create", "kuhn_poker", PLAYER, "random")
    assert "gamelab process reconcile" in gamelab("match", "run", 1)
    assert json.loads(gamelab("process", "list", "--json"))["status"] == "unknown"
    assert "retry" in gamelab("process", "reconcile", 1, "guess", fails=True)
    assert "retried" in gamelab("process", "reconcile", 1, "retry", "--note", "not billed")
    assert "Seat 0's model: calls 2, tokens in unknown" in gamelab("match", "resume", 1)

    shown = gamelab("process", "show", 2)
    assert all(part in shown for part in ("played", "cost unknown", "[system]", "Kuhn", '[reply]\n{"action": "bet"'))
    assert json.loads(gamelab("process", "show", 2, "--json"))["calls"][0]["request"] == provider.requests[1].body
    assert "no Process 2" in gamelab("process", "show", 2, "--seat", 1, fails=True)
    assert "No Processes" in gamelab("process", "list", 1, "--at", 0)
    assert "See more" in gamelab("process", "list", "--limit", 1)


def test_a_heading_names_the_models_of_a_definition(gamelab, provider, tmp_path):  # noqa: F811
    assert "seat 0: process(tiny);" in gamelab("match", "create", "kuhn_poker", defined(tmp_path), "random")
