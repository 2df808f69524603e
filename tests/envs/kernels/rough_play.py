"""Extreme games, wild actions and scrambled snapshots. With NUMBA_BOUNDSCHECK=1, a stray index raises IndexError."""

import contextlib
import dataclasses
import random
import sys

import numpy as np

from gamelab.envs import IllegalAction, SnapshotError, batch_env, load_game
from gamelab.lab import evaluate
from tests.support import NO_DECISIONS, THREE_PLAYERS, random_states

FAMILIES = {
    "chess": (
        "greedy",
        [
            "chess(history=64,auto_draw=false)",
            "chess(fen=R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1)",
            NO_DECISIONS[1],
        ],
    ),
    "holdem": (
        "equity(samples=5)",
        [
            f"holdem(stack={10**12},bets={[n / 1000 for n in range(1, 17)]},imported=true)",
            "holdem(bets=[1000])",
            NO_DECISIONS[0],
        ],
    ),
    "small": ("random", ["kuhn_poker", THREE_PLAYERS, "prisoners_dilemma(rounds=50,recall=1000)"]),
}
WILD = [-1, -(2**63), 2**63 - 1, 52, 53, 4673, 4674, 2**32]


def scrambled(content, rng):
    cells = bytearray(content)
    for _ in range(2 * bool(cells)):
        cells[rng.randrange(len(cells))] = rng.choice([0, 1, 2, 4, 52, 127, 255])
    return bytes(cells)


def rough_up(game, opponent, rng):
    for _ in range(5):
        for state, _ in zip(random_states(game, rng), range(60), strict=False):
            for action in WILD:
                with contextlib.suppress(IllegalAction):
                    twin = state.child(action)
                    twin.sample_chance(rng)
                    twin.resample_from_infostate(0, rng).observation_tensor(0)
            state.resample_from_infostate(1, rng).observation_tensor(1)
    evaluate(game, opponent, "random", pairs=20, seed=0, max_steps=200)
    batch = batch_env(game, 8, seed=0)
    batch.reset()
    for step in range(400):
        actions = batch.random_actions()
        actions[0] = rng.randrange(game.num_distinct_actions())
        assert np.isfinite(batch.step(actions).final_observation).all()
        if step > 300:
            snapshot, field = batch.clone_state(), rng.choice(["books", "actions"])
            try:
                batch.restore_state(dataclasses.replace(snapshot, **{field: scrambled(getattr(snapshot, field), rng)}))
            except SnapshotError as error:
                assert not isinstance(error.__cause__, IndexError)


if __name__ == "__main__":
    opponent, specs = FAMILIES[sys.argv[1]]
    for spec in specs:
        rough_up(load_game(spec), opponent, random.Random(0))
    print("survived")
