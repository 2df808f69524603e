"""The loops that both sides run. A step is one decision; resets and chance are included, and not counted."""

import random

import numpy as np

from .timing import Work

PPO_SETTINGS = {"n_steps": 32, "batch_size": 2048, "n_epochs": 2}


def state_loop(game, observe=None) -> Work:
    """Random games through OpenSpiel's state API. Chance is uniform in these games, so it is drawn like a move."""
    choice = random.Random(0).choice

    def work() -> int:
        steps = 0
        while steps < 1000:
            state = game.new_initial_state()
            while not state.is_terminal():
                if not state.is_chance_node():
                    steps += 1
                    if observe:
                        observe(state)
                state.apply_action(choice(state.legal_actions()))
        return steps

    return work


def legal_choice(mask, uniform):
    legal = np.asarray(mask, bool).nonzero()[0]
    return legal[int(uniform() * len(legal))]


def aec_loop(env) -> Work:
    uniform = random.Random(0).random
    env.reset(seed=0)

    def work() -> int:
        steps = 0
        while steps < 200:
            env.reset()
            for _ in env.agent_iter():
                seen, _, terminated, truncated, _ = env.last()
                if terminated or truncated:
                    env.step(None)
                else:
                    env.step(legal_choice(seen["action_mask"], uniform))
                    steps += 1
        return steps

    return work


def learning(model) -> Work:
    """One rollout and its update."""
    steps = model.n_steps * model.n_envs

    def work() -> int:
        model.learn(steps, reset_num_timesteps=False)
        return steps

    return work


def ppo_loop(env) -> Work:
    import torch
    from sb3_contrib import MaskablePPO

    torch.set_num_threads(1)
    return learning(MaskablePPO("MlpPolicy", env, seed=0, device="cpu", **PPO_SETTINGS))
