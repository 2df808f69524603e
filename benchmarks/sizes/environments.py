"""Every face of a game: one game at a time, batches of each size, snapshots and pictures."""

import copy
import pickle
import random

from gamelab.envs import aec_env, batch_env
from gamelab.wrappers import sb3_env, vector_env

from .. import ours
from ..games import SPECS, UNCOMPILED, game
from ..loops import legal_choice
from ..timing import Grid, Work

COUNTS = (1, 64, 1024, 16_384)
VECTORS = {"vector_env": vector_env, "sb3_env": sb3_env}


def single(face: str, title: str) -> Work:
    return getattr(ours, face)(game(title))


def batch(face: str, title: str, count: int) -> Work:
    if face == "batch_env":
        return ours.batch(game(title), count)
    return ours.vector(VECTORS[face](game(title), count, seed=0))


def _played(face: str, title: str, count: int, steps: int):
    """An environment that has taken `steps` steps, or as many as its first episode allows."""
    if face == "batch_env":
        env = batch_env(game(title), count, seed=0)
        env.reset()
        for _ in range(steps):
            env.step(env.random_actions())
        return env
    env, uniform = aec_env(game(title), seed=1, render_mode=face), random.Random(0).random
    env.reset()
    for _ in range(steps):
        env.step(legal_choice(env.last()[0]["action_mask"], uniform))
    return env


def copying(how: str, face: str | None, title: str, count: int, steps: int) -> Work:
    env = _played(face, title, count, steps)
    snapshot = env.clone_state()
    call = {
        "clone_state": env.clone_state,
        "restore_state": lambda: env.restore_state(snapshot),
        "pickle": lambda: pickle.loads(pickle.dumps(snapshot)),
        "deepcopy": lambda: copy.deepcopy(env),
    }[how]
    return lambda: (call(), 1)[1]


def rendering(mode: str, title: str, steps: int) -> Work:
    env = _played(mode, title, 1, steps)
    return lambda: (env.render(), 1)[1]


HERE = "sizes.environments"
COPIES = ("clone_state", "restore_state", "pickle", "deepcopy")
GRIDS = [
    Grid(
        "One game, in steps a second",
        ("`State`", "`aec_env`", "`parallel_env`", "`gym_env`"),
        {
            title: [(f"{HERE}:single", face, title) for face in ("state_dealing", "aec", "parallel", "gym")]
            for title in SPECS
            if title != "pendulum"
        },
    ),
    Grid(
        "Batches, in steps a second",
        tuple(f"{count:,}" for count in COUNTS),
        {
            f"`{face}`, {title}": [
                None if count > 64 and title in UNCOMPILED else (f"{HERE}:batch", face, title, count)
                for count in COUNTS
            ]
            for face in ("batch_env", *VECTORS)
            for title in (SPECS if face == "batch_env" else ("chess", "hold'em", "Connect Four", "CartPole"))
        },
    ),
    Grid(
        "Snapshots, in milliseconds",
        ("`clone_state`", "`restore_state`", "Pickle one and load it", "`deepcopy` the environment"),
        {
            f"{f'{count:,} games' if count > 1 else 'One game'} of {title}, at step {steps:,}": [
                (f"{HERE}:copying", how, "batch_env" if count > 1 else None, title, count, steps) for how in COPIES
            ]
            for title, count, steps in [
                ("Connect Four", 1, 6),
                ("chess", 1, 10),
                ("chess", 1, 200),
                ("dilemma, 10,000 rounds", 1, 19_000),
                ("a table of 200 by 200", 1, 1),
                ("backgammon, from OpenSpiel", 1, 40),
                ("chess", 64, 200),
                ("chess", 16_384, 200),
                ("hold'em", 16_384, 200),
            ]
        },
        milliseconds=True,
    ),
    Grid(
        "Rendering, in milliseconds",
        ("`ansi`", "`rgb_array`"),
        {
            f"{title}, at step {steps:,}": [(f"{HERE}:rendering", mode, title, steps) for mode in ("ansi", "rgb_array")]
            for title, steps in [
                ("chess", 200),
                ("hold'em", 1),
                ("Connect Four", 6),
                ("Connect Five, 19 by 19", 40),
                ("CartPole", 5),
                ("snake, 4 players", 4),
                ("dilemma, 10,000 rounds", 19_000),
                ("a table of 200 by 200", 1),
            ]
        },
        milliseconds=True,
    ),
]
