"""`evaluate` between compiled players beside a batch under random play, in decisions per second."""

import itertools

from ..timing import Case, Work

GAMES = {  # and the pairs in one call
    "kuhn_poker": 200_000,
    "leduc_poker": 100_000,
    "rock_paper_scissors": 200_000,
    "tic_tac_toe": 50_000,
    "connect_four": 20_000,
    "holdem": 50_000,
    "chess": 200,
    "snake": 2000,
    "cartpole": 50_000,
}


def decisions(spec: str, pairs: int) -> Work:
    """`evaluate` does not count decisions, so a game's mean length is measured first, on whole episodes of a batch."""
    import numpy as np

    from gamelab.envs import batch_env
    from gamelab.lab import evaluate

    env, seeds = batch_env(spec, 4096, seed=0), itertools.count()
    env.reset()
    playing, steps = np.ones(4096, bool), 0
    while playing.any():
        steps += int(playing.sum())
        step = env.step(env.random_actions())
        playing &= ~(step.terminated | step.truncated)
    return lambda: evaluate(spec, "random", "random", pairs=pairs, seed=next(seeds)).completed * steps // 4096


CASES = [
    Case(
        f"evaluate, random play in {spec} (decisions)",
        ("features.evaluation:decisions", spec, pairs),
        {"our batch of 1,024": ("ours:batch", spec)},
        0.5,
    )
    for spec, pairs in GAMES.items()
]
CASES += [
    Case(f"evaluate, {player} against random in {spec} (games)", ("ours:evaluation", spec, player, pairs), {})
    for spec, player, pairs in [
        ("holdem", "aggressive", 10_000),
        ("holdem", "equity", 10_000),
        ("holdem", "strong", 10_000),
        ("chess", "greedy", 500),
        ("snake", "forager", 1000),
        ("kuhn_poker", "nash", 100_000),
    ]
]
