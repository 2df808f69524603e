"""Cartpole and pendulum."""

import numpy as np

from ..timing import Case, Work

BATCH = 1024


def gymnasium_cartpole() -> Work:
    """Gymnasium's own vectorised CartPole, which is NumPy throughout."""
    import gymnasium

    env, rng = gymnasium.make_vec("CartPole-v1", BATCH, "vector_entry_point").unwrapped, np.random.default_rng(0)
    env.reset(seed=0)

    def work() -> int:
        for _ in range(16):
            env.step(rng.integers(2, size=BATCH))
        return 16 * BATCH

    return work


CASES = [
    Case(
        "Batch of 1,024, CartPole",
        ("ours:batch", "cartpole"),
        {"Gymnasium": ("features.control:gymnasium_cartpole",)},
        3,
    ),
    Case("Batch of 1,024, pendulum", ("ours:batch", "pendulum"), {}),
]
