"""What the bridge costs, against the same work in pyspiel itself."""

import random

from ..timing import Case, Work

STEPS = 2000


def _loop(game, observe) -> Work:
    rng, state = random.Random(0), game.new_initial_state()

    def work() -> int:
        nonlocal state
        for _ in range(STEPS):
            while (seat := state.current_player()) < 0:
                if state.is_terminal():
                    state = game.new_initial_state()
                else:
                    state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            observe(state, seat)
            state.apply_action(rng.choice(state.legal_actions()))
        return STEPS

    return work


def bridged(name: str) -> Work:
    from gamelab.envs import load_game

    return _loop(load_game("openspiel", game=name), lambda state, seat: state.observation_array(seat))


def direct(name: str) -> Work:
    import pyspiel
    from open_spiel.python.observation import make_observation

    game = pyspiel.load_game(name)
    return _loop(game, make_observation(game).set_from)


CASES = [
    Case(
        f"State loop with observations, {name} through the bridge",
        ("features.openspiel:bridged", name),
        {"OpenSpiel": ("features.openspiel:direct", name)},
    )
    for name in ("go", "backgammon", "hanabi")
]
