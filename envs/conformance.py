"""One suite of checks that every game must pass. Run it on your own with `check_game`."""

import copy
import json
import math
import pickle
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from .aec import aec_env
from .batch import batch_env
from .core.errors import GamelabError, IllegalAction, Unsupported, shown, whole
from .core.game import Game
from .core.registry import is_game_registered, load_game
from .core.serialization import deserialize_game_and_state, serialize_game_and_state
from .core.state import State
from .core.types import ChanceMode, Dynamics, RewardModel, Utility
from .kernels.row import CHANCE
from .parallel import parallel_env


class ConformanceError(GamelabError, AssertionError):
    """A game breaks the contract of `Game` or `State`."""


def _require(holds: Any, claim: str, state: State) -> None:
    if not holds:
        raise ConformanceError(f"{state.get_game()}: {claim}. The history is {state.history()}.")


def _close(first: Any, second: Any) -> bool:
    return bool(np.allclose(first, second, rtol=1e-9, atol=1e-9))


def _sight(state: State, seat: int) -> list[Any]:
    """Everything that a seat can read from a state."""
    kind = state.get_game().game_type
    sight = [json.dumps(state.view(seat), allow_nan=False), state.position(seat), state.legal_moves(seat)]
    sight += [state.information_state_string(seat)] if kind.provides_information_state_string else []
    sight += [state.observation_string(seat)] if kind.provides_observation_string else []
    return [*sight, state.observation_array(seat).tobytes()] if state.get_game().has_tensor else sight


def _options(state: State, seat: int | None = None) -> list[Any]:
    return state.legal_moves(seat) if state.get_game().action_box else state.legal_actions(seat)


def _same(first: State, second: State) -> bool:
    def facts(state: State) -> Any:
        options = [_options(state, seat) for seat in state.actors()] or _options(state)
        return str(state), state.history(), state.current_player(), options, state.returns()

    return bool(facts(first) == facts(second))


def _check_actions(state: State) -> None:
    game = state.get_game()
    actors = state.actors()
    _require(state.is_terminal() or state.is_chance_node() or actors, "an unfinished game needs a legal action", state)
    _require(
        not state.is_simultaneous_node() or game.game_type.dynamics == Dynamics.SIMULTANEOUS,
        "only a simultaneous game has simultaneous nodes",
        state,
    )
    _require(not any(map(state.has_left, actors)), "a seat that has left must not act", state)
    for seat in range(0 if game.action_box else game.num_players()):
        actions = state.legal_actions(seat)
        _require(bool(actions) == (seat in actors), "the seats to act, and only they, have legal actions", state)
        _require(actions == sorted(set(actions)), "legal actions must ascend, without repeats", state)
        _require(
            all(0 <= a < game.num_distinct_actions() for a in actions),
            "actions must be below num_distinct_actions()",
            state,
        )
        mask = state.legal_actions_mask(seat)
        _require(np.flatnonzero(mask).tolist() == actions, "the mask must match the legal actions", state)
        ids = [move.id for move in state.legal_moves(seat)]
        _require(len(set(ids)) == len(ids), "move ids must be distinct", state)
        _require(
            {state.action_to_move(a, seat)[0] for a in actions} == set(ids), "each action must have a legal move", state
        )
    if state.is_chance_node():
        _require(
            game.game_type.chance_mode != ChanceMode.DETERMINISTIC, "a deterministic game has no chance nodes", state
        )
        outcomes, probabilities = zip(*state.chance_outcomes(), strict=True)
        _require(list(outcomes) == sorted(set(outcomes)), "chance outcomes must ascend, without repeats", state)
        _require(
            outcomes[-1] < max(1, game.max_chance_outcomes()), "outcomes must be below max_chance_outcomes()", state
        )
        _require(
            min(probabilities) > 0 and _close(sum(probabilities), 1),
            "probabilities must be positive and sum to 1",
            state,
        )
    twin = state.clone()
    try:
        twin.apply_action(-(2**40))
    except IllegalAction:
        _require(_same(twin, state), "a refused action must change nothing", state)
    else:
        _require(False, "an illegal action must raise IllegalAction", state)


def _check_sight(state: State, rng: random.Random) -> None:
    game = state.get_game()
    low, high = game.observation_bounds
    _require(json.loads(json.dumps(state.view(None))) == state.view(None), "a view must be made of JSON values", state)
    for seat in range(game.num_players()):
        if game.has_tensor:
            tensor = np.array(state.observation_tensor(seat))
            _require(tensor.size == game.observation_tensor_size(), "an observation must have the declared size", state)
            inside = np.isfinite(tensor).all() and low <= tensor.min() and tensor.max() <= high
            _require(inside, "an observation must be within its bounds", state)
        try:
            twin = state.resample_from_infostate(seat, rng)
        except Unsupported:
            continue
        _require(
            _sight(twin, seat) == _sight(state, seat),
            f"what seat {seat} sees must not depend on what it cannot see",
            state,
        )


def _check_end(state: State, decisions: int) -> None:
    game, returns = state.get_game(), state.returns()
    kind, total = game.game_type, game.utility_sum()
    slack = 1e-9 * max(1.0, abs(game.min_utility()), abs(game.max_utility()))
    _require(len(returns) == game.num_players(), "there must be a return for each seat", state)
    _require(
        all(game.min_utility() - slack <= r <= game.max_utility() + slack for r in returns),
        "returns must be within the utility bounds",
        state,
    )
    _require(
        total is None or math.isclose(sum(returns), total, abs_tol=slack), "returns must sum to utility_sum()", state
    )
    _require(kind.utility != Utility.IDENTICAL or len(set(returns)) == 1, "returns must be identical", state)
    _require(state.terminal_reason() in kind.terminal_reasons, "the terminal reason must be a declared one", state)
    _require(decisions <= game.max_game_length(), "a game must end within max_game_length()", state)


def _check_copies(state: State) -> None:
    game = state.get_game()
    _require(_same(game.deserialize_state(state.serialize()), state), "a state must survive serialization", state)
    if is_game_registered(game.game_type.short_name):
        loaded, twin = deserialize_game_and_state(serialize_game_and_state(game, state))
        _require(loaded == game and _same(twin, state), "a game and its state must survive serialization", state)
    if game.game_type.provides_information_state_tensor and game.information_state_tensor_size() < 100_000:
        size = len(state.information_state_tensor(0))
        _require(
            size == game.information_state_tensor_size(), "an information state must have the declared size", state
        )


def _advance(state: State, rng: random.Random) -> None:
    """Play one node at random, and check that named moves, clones and undo agree with it."""
    before, named = state.clone(), state.clone()
    if state.is_chance_node():
        state.apply_action(outcome := state.chance_outcome(rng.getrandbits(63)))
        named.apply_action(outcome)
    for seat in before.actors():
        action = state.random_action(seat, rng.getrandbits(63))
        named.apply_move(*state.action_to_move(action, seat), seat=seat)
        state.submit(action, seat)
    _require(str(named) == str(state), "a named move must do what its action does", state)
    _require(len(before.history()) < len(state.history()), "a clone must not share its history", state)
    step = state.history()[len(before.history()) :]
    state.undo_action()
    _require(_same(state, before), "undo must restore the state, and a clone must not change with its original", state)
    for _ in state.replaying(step):
        pass
    _require(str(named) == str(state), "the same actions must lead to the same state", state)


def _check_episode(game: Game, rng: random.Random, recalled: dict[tuple[int, str], Any], max_steps: int) -> None:
    state, decisions, paid = game.new_initial_state(), 0, np.zeros(game.num_players())
    latest: dict[int, Any] = {}
    while True:
        _check_actions(state)
        _check_sight(state, rng)
        if state.is_terminal() or decisions > game.max_game_length():
            _check_end(state, decisions)
        if state.is_terminal() or decisions >= max_steps:
            break
        actors = state.actors() if game.game_type.provides_information_state_string else []
        known = {seat: state.information_state_string(seat) for seat in actors}
        for seat, text in known.items():
            past = latest.get(seat), _options(state, seat)
            _require(
                recalled.setdefault((seat, text), past) == past, "an information state must have perfect recall", state
            )
        decisions += state.current_player() != CHANCE
        played, before = len(state.history()), state.clone()
        _advance(state, rng)
        step = state.history()[played:]
        latest |= {seat: (text, before.action_to_move(step[seat % len(step)], seat)) for seat, text in known.items()}
        paid += state.rewards()
        for seat in filter(before.has_left, range(game.num_players())):
            _require(game.players_leave, "a game whose seats leave must set players_leave", state)
            _require(state.has_left(seat) and not state.rewards()[seat], "a seat that has left is out for good", state)
        _require(_close(paid, state.returns()), "returns must be the sum of the rewards", state)
        early = not state.is_terminal() and game.game_type.reward_model == RewardModel.TERMINAL
        _require(not (early and paid.any()), "a game with terminal rewards must pay nothing before its end", state)
    _check_copies(state)


def _check_seen(observation: Any, mask: Any, state: State, seat: int) -> None:
    _require(
        np.array_equal(observation, state.observation_array(seat)),
        "environments must show the state's observation",
        state,
    )
    _require(observation.flags.c_contiguous, "observations must be contiguous", state)
    if not state.get_game().action_box and not state.is_terminal():
        agrees = np.flatnonzero(mask).tolist() == state.legal_actions(seat)
        _require(agrees, "environments must mask exactly the illegal actions", state)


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
        trace.append((agent, pickle.dumps(seen), reward, terminated, truncated, info))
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
        _require(not step.illegal.any(), "a listed action must be legal", env.game_state(0))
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


def check_game(game: Game | str, *, episodes: int = 10, seed: int = 0, max_steps: int = 200) -> None:
    """Play random episodes through the tree API and the environments, and raise ConformanceError at the first fault.

    Each episode is followed for at most `max_steps` decisions. A game without a tensor has no environments to check.
    """
    game = load_game(game)
    kind = game.game_type
    if not kind.min_num_players <= game.num_players() <= kind.max_num_players:
        raise ConformanceError(f"{game}: its type does not allow {shown(game.num_players())} players.")
    if not set(kind.truncations) <= set(kind.terminal_reasons):
        raise ConformanceError(f"{game}: its truncations must be among its terminal reasons.")
    rng = random.Random(seed)
    recalled: dict[tuple[int, str], Any] = {}
    for _ in range(whole("episodes", episodes, 1, 10**9)):
        _check_episode(game, rng, recalled, max_steps)
    for number in range(seed, seed + min(episodes, 3) * game.has_tensor):
        _check_face(aec_env(game), _run_aec, number, max_steps)
        _check_face(parallel_env(game), _run_parallel, number, max_steps)
        _check_face(batch_env(game, 3), _run_batch, number, min(max_steps, 30))
