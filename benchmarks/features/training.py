"""Training and playing chess with a policy that scores only the legal moves."""

import itertools

from gamelab.lab import evaluate, train

from ..loops import PPO_SETTINGS, learning
from ..timing import Case, Work


def _model(policy: str, **settings):
    import torch

    torch.set_num_threads(1)
    return train("chess", "random", steps=1, num_envs=64, policy=policy, seed=0, **settings)


def ppo(policy: str) -> Work:
    return learning(_model(policy, **PPO_SETTINGS))


def playing(policy: str) -> Work:
    model, seeds = _model(policy, n_steps=2), itertools.count()
    return lambda: evaluate("chess", model, "random", pairs=32, seed=next(seeds)).completed


CASES = [
    Case(
        "MaskablePPO, hold'em", ("ours:ppo", "holdem", 256), {"PettingZoo": ("peers:pettingzoo_ppo", "holdem", 256)}, 20
    ),
    Case(
        "MaskablePPO, chess",
        ("features.training:ppo", "sparse"),
        {"PettingZoo": ("peers:pettingzoo_ppo", "chess", 64)},
        10,
    ),
    Case("MaskablePPO, chess with ChessPolicy", ("features.training:ppo", "chess"), {}),
    Case(
        "evaluate, a sparse chess model against random (games)",
        ("features.training:playing", "sparse"),
        {"The dense model": ("features.training:playing", "dense")},
    ),
]
