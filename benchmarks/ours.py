"""gamelab's side of each comparison, with default options."""

import itertools
import random

from gamelab.envs import aec_env, batch_env, load_game, parallel_env
from gamelab.lab import evaluate
from gamelab.wrappers import gym_env, sb3_env

from .loops import aec_loop, legal_choice, ppo_loop, state_loop
from .timing import Work


def batch(spec: str, count: int = 1024, threads: int = 1) -> Work:
    env = batch_env(spec, count, seed=0, threads=threads)
    env.reset()

    def work() -> int:
        for _ in range(16):
            env.step(env.random_actions())
        return 16 * count

    return work


def aec(spec: str) -> Work:
    return aec_loop(aec_env(spec))


def state(spec: str) -> Work:
    """The very loop that OpenSpiel runs."""
    return state_loop(load_game(spec))


def state_dealing(spec: str) -> Work:
    """The same, with `sample_chance` dealing each run of cards in one call."""
    game, rng = load_game(spec), random.Random(0)
    choice = rng.choice

    def work() -> int:
        steps = 0
        while steps < 1000:
            state = game.new_initial_state()
            while not state.is_terminal():
                if state.is_chance_node():
                    state.sample_chance(rng)
                else:
                    state.apply_action(choice(state.legal_actions()))
                    steps += 1
        return steps

    return work


def ppo(spec: str, count: int) -> Work:
    return ppo_loop(sb3_env(spec, count, opponent="random", seed=0))


def parallel(spec: str) -> Work:
    env, uniform = parallel_env(spec, seed=0), random.Random(0).random

    def work() -> int:
        steps, (seen, _) = 0, env.reset()
        while env.agents:
            masks = {agent: each["action_mask"] for agent, each in seen.items()}
            seen, *_ = env.step({agent: legal_choice(mask, uniform) for agent, mask in masks.items() if mask.any()})
            steps += 1
        return steps

    return work


def gym(spec: str) -> Work:
    env, uniform = gym_env(spec, seed=0), random.Random(0).random

    def work() -> int:
        steps, over, (_, info) = 0, False, env.reset()
        while not over:
            _, _, terminated, truncated, info = env.step(legal_choice(info["action_mask"], uniform))
            steps, over = steps + 1, terminated or truncated
        return steps

    return work


def vector(env) -> Work:
    env.reset()

    def work() -> int:
        env.step(env.tables.random_actions(env.tables.all))
        return env.num_envs

    return work


def evaluation(spec: str, player: str, pairs: int) -> Work:
    seeds = itertools.count()
    return lambda: evaluate(spec, player, "random", pairs=pairs, seed=next(seeds)).completed
