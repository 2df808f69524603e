"""Checks that the environments agree with the tree API, and with their own snapshots."""

import copy
import pickle
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from ..aec import aec_env
from ..batch import batch_env
from ..core.game import Game
from ..core.state import State
from ..parallel import parallel_env
from .errors import ConformanceError, require


def _check_seen(observation: Any, mask: Any, state: State, seat: int) -> None:
    require(
        np.array_equal(observation, state.observation_array(seat)),
        "environments must show the state's observation",
        state,
    )
    require(observation.flags.c_contiguous, "observations must be contiguous", state)
    if not state.get_game().action_box and not state.is_terminal():
        agrees = np.flatnonzero(mask).tolist() == state.legal_actions(seat)
        require(agrees, "environments must mask exactly the illegal actions", state)


def _respond(env: Any, agent: str, seen: Any, rng: random.Random) -> Any:
    """Check what an agent is shown, and return a random action that it allows, if there is one."""
    state, seat, box = env.game_state(), env.possible_agents.index(agent), env.game.action_box
    observation, mask = (seen, None) if box else (seen["observation"], seen["action_mask"])
    _check_seen(observation, mask, state, seat)
    if box:
        return box.vector(box.random_ids(np.array([rng.getrandbits(63)]))[0])
    return rng.choice(np.flatnonzero(seen["action_mask"]).tolist() or [None])


def _run_aec(env: Any, rng: random.Random, steps: int) -> list[Any]:
    trace: list[Any] = []
    for agent in env.agent_iter(steps):
        seen, reward, terminated, truncated, info = env.last()
        env.step(None if terminated or truncated else _respond(env, agent, seen, rng))
        arrays = seen.values() if isinstance(seen, dict) else [seen]
        trace.append((agent, [array.tobytes() for array in arrays], reward, terminated, truncated, info))
    return trace


def _run_parallel(env: Any, rng: random.Random, steps: int) -> list[Any]:
    trace: list[Any] = []
    while env.agents and len(trace) < steps:
        seen = env.get_observation()
        trace.append(env.step({agent: _respond(env, agent, seen[agent], rng) for agent in env.agents})[1:])
    return trace


def _run_batch(env: Any, rng: random.Random, steps: int) -> list[Any]:
    trace: list[Any] = []
    for _ in range(steps):
        step = env.step(env.random_actions())
        _check_seen(step.observation[0], step.action_mask[0], env.game_state(0), int(step.player[0]))
        require(not step.illegal.any(), "a listed action must be legal", env.game_state(0))
        trace.append([array.tobytes() for array in (step.observation, step.rewards, step.final_observation)])
    return trace


def _check_face(env: Any, run: Callable[[Any, random.Random, int], list[Any]], seed: int, steps: int) -> None:
    """Masked play agrees with the tree API, and a snapshot or a copy taken on the way has the same future."""
    env.reset(seed=seed)
    run(env, random.Random(seed), seed % 3)
    snapshot, twin = pickle.loads(pickle.dumps(env.clone_state())), copy.deepcopy(env)
    future = run(env, random.Random(seed), steps)
    env.restore_state(snapshot)
    for other in (env, twin):
        if run(other, random.Random(seed), steps) != future:
            raise ConformanceError(f"{env.game}: {type(env).__name__} played differently after a snapshot or a copy.")


def check_faces(game: Game, seed: int, steps: int) -> None:
    _check_face(aec_env(game), _run_aec, seed, steps)
    _check_face(parallel_env(game), _run_parallel, seed, steps)
    _check_face(batch_env(game, 3), _run_batch, seed, min(steps, 30))
