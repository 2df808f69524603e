"""Decisions and steps per second of formulas."""

from pathlib import Path

from gamelab.envs import load_game, load_opponent
from gamelab.envs.core.spec import Spec

from ..timing import Case, Work

EXAMPLES = Path(__file__).parents[2] / "examples"
BATCH = 1000


def _spec(name: str) -> Spec:
    return Spec("formula", {"file": str(EXAMPLES / f"{name}.formula")})


def tit_for_tat(whole: bool) -> Work:
    """The `whole` decision, as a match asks for it, also builds the view and checks the move."""
    game = load_game("prisoners_dilemma(rounds=100)")
    player, state = load_opponent(_spec("tit_for_tat"), game), game.new_initial_state()
    for turn in range(50):
        state.apply_actions([turn % 2, turn % 3 % 2])
    views = [state.view(seat) for seat in range(2)]

    def work() -> int:
        for key in range(BATCH):
            if whole:
                player.ask(state, key % 2, key, None)
            else:
                player.program.call("decide", views[key % 2], None, None, None)
        return BATCH

    return work


def steps(name: str) -> Work:
    """Decisions and chance events of games in which each step takes the last legal action."""
    game = load_game(_spec(name))

    def work() -> int:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(state.legal_actions()[-1])
        return len(state.history())

    return work


CASES = [
    Case("formula tit for tat, whole decisions", ("features.formulas:tit_for_tat", True), {}),
    Case("formula tit for tat, evaluator alone", ("features.formulas:tit_for_tat", False), {}),
    *(Case(f"formula State steps, {name}", ("features.formulas:steps", name), {}) for name in ("nim", "kuhn_poker")),
]
