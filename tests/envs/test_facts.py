import pytest

from gamelab.envs import load_game
from gamelab.envs.facts import facts
from gamelab.envs.opponents import nash
from tests.envs.formula.games import example


@pytest.mark.parametrize(
    ("spec", "is_solvable"),
    [(example("nim"), True), ("rock_paper_scissors", True), (example("nim", stones=60), False)],
    ids=["small", "matrix", "large"],
)
def test_listing_who_can_play_solves_nothing(monkeypatch, spec, is_solvable):
    monkeypatch.delattr(nash, "_solution")
    players = facts(load_game(spec))["opponents"]
    assert ("nash" in players) == is_solvable and "random" in players and "formula" not in players
