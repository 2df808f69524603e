"""Training and playing chess with a policy that scores only the legal moves."""

import itertools

from gamelab.lab import evaluate, train
from gamelab.wrappers import sb3_env

from ..loops import PPO_SETTINGS, learning, ppo_loop
from ..timing import Case, Work


def _model(game: str, count: int, policy: str, **settings):
    import torch

    torch.set_num_threads(1)
    return train(game, "random", steps=1, num_envs=count, policy=policy, seed=0, **settings)


def ppo(game: str, count: int, policy: str) -> Work:
    return learning(_model(game, count, policy, **PPO_SETTINGS))


def ppo_on_a_recording(game: str, count: int) -> Work:
    """What Stable-Baselines3 alone allows: the environment only hands out steps that it recorded beforehand."""
    env = sb3_env(game, count, seed=0)
    env.reset()
    steps = itertools.cycle([env.step(env.tables.random_actions(env.tables.all)) for _ in range(32)])
    env.step_wait = lambda: next(steps)
    return ppo_loop(env)


def playing(policy: str) -> Work:
    model, seeds = _model("chess", 64, policy, n_steps=2), itertools.count()
    return lambda: evaluate("chess", model, "random", pairs=32, seed=next(seeds)).completed


_HOLDEM = {"PettingZoo": ("peers:pettingzoo_ppo", "holdem", 256)}
CASES = [
    Case("MaskablePPO, hold'em", ("ours:ppo", "holdem", 256), _HOLDEM, 20),
    Case("MaskablePPO, hold'em from a recording", ("features.training:ppo_on_a_recording", "holdem", 256), _HOLDEM),
    Case(
        "MaskablePPO, chess(history=8)",
        ("features.training:ppo", "chess(history=8)", 64, "sparse"),
        {"PettingZoo": ("peers:pettingzoo_ppo", "chess", 64)},
        10,
    ),
    Case("MaskablePPO, chess", ("features.training:ppo", "chess", 64, "sparse"), {}),
    Case("MaskablePPO, chess with ChessPolicy", ("features.training:ppo", "chess", 64, "chess"), {}),
    Case(
        "evaluate, a sparse chess model against random (games)",
        ("features.training:playing", "sparse"),
        {"The dense model": ("features.training:playing", "dense")},
    ),
]
