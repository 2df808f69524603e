"""Steps against a pool of networks, beside the same networks met in turn, and beside just one of them."""

from ..timing import Case, Work


def steps(spec: str, count: int, networks: int, pooled: bool) -> Work:
    import torch
    from sb3_contrib import MaskablePPO

    from gamelab.wrappers import Pool, sb3_env

    torch.set_num_threads(1)
    models = [MaskablePPO("MlpPolicy", sb3_env(spec, 8), n_steps=8, seed=seed) for seed in range(networks)]
    env = sb3_env(spec, count, opponent=Pool(spec, models) if pooled else models, seed=0)
    env.reset()

    def work() -> int:
        for _ in range(10):
            env.step(env.tables.random_actions(env.tables.all))
        return 10 * count

    return work


STEPS = "features.selfplay:steps"
CASES = [
    Case(
        f"Self-play pool of 32 networks, {count:,} environments of {spec}",
        (STEPS, spec, count, 32, True),
        {"one network": (STEPS, spec, count, 1, False), "a list of the 32": (STEPS, spec, count, 32, False)},
    )
    for spec, count in [("connect_four", 64), ("connect_four", 1024), ("connect_four", 16_384), ("holdem", 1024)]
]
