"""Training and playing chess with a policy that scores only the legal moves."""

import itertools

from gamelab.lab import evaluate, train

from ..timing import Case, Work


def _model(policy: str, **settings):
    import torch

    torch.set_num_threads(1)
    return train("chess", "random", steps=1, num_envs=64, policy=policy, seed=0, **settings)


def ppo(policy: str) -> Work:
    """With the settings that `ppo_loop` gives the peer."""
    model = _model(policy, n_steps=32, batch_size=2048, n_epochs=2)

    def work() -> int:
        model.learn(32 * 64, reset_num_timesteps=False)
        return 32 * 64

    return work


def playing(policy: str) -> Work:
    model, seeds = _model(policy, n_steps=2), itertools.count()
    return lambda: evaluate("chess", model, "random", pairs=32, seed=next(seeds)).completed


CASES = [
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
