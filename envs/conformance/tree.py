"""Checks of the tree API, along random episodes."""

import json
import math
import random
from typing import Any

import numpy as np

from ..core.compiled import CompiledGame
from ..core.errors import IllegalAction, Unsupported
from ..core.game import Game
from ..core.registry import is_game_registered
from ..core.serialization import deserialize_game_and_state, serialize_game_and_state
from ..core.state import State
from ..core.types import ChanceMode, Dynamics, RewardModel, Utility
from ..kernels.row import CHANCE
from .errors import require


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
    require(state.is_terminal() or state.is_chance_node() or actors, "an unfinished game needs a legal action", state)
    require(
        not state.is_simultaneous_node() or game.game_type.dynamics == Dynamics.SIMULTANEOUS,
        "only a simultaneous game has simultaneous nodes",
        state,
    )
    require(not any(map(state.has_left, actors)), "a seat that has left must not act", state)
    for seat in range(0 if game.action_box else game.num_players()):
        actions = state.legal_actions(seat)
        require(bool(actions) == (seat in actors), "the seats to act, and only they, have legal actions", state)
        require(actions == sorted(set(actions)), "legal actions must ascend, without repeats", state)
        require(
            all(0 <= a < game.num_distinct_actions() for a in actions),
            "actions must be below num_distinct_actions()",
            state,
        )
        mask = state.legal_actions_mask(seat)
        require(np.flatnonzero(mask).tolist() == actions, "the mask must match the legal actions", state)
        ids = [move.id for move in state.legal_moves(seat)]
        require(len(set(ids)) == len(ids), "move ids must be distinct", state)
        require(
            {state.action_to_move(a, seat)[0] for a in actions} == set(ids), "each action must have a legal move", state
        )
    if state.is_chance_node():
        require(
            game.game_type.chance_mode != ChanceMode.DETERMINISTIC, "a deterministic game has no chance nodes", state
        )
        outcomes, probabilities = zip(*state.chance_outcomes(), strict=True)
        require(list(outcomes) == sorted(set(outcomes)), "chance outcomes must ascend, without repeats", state)
        require(
            outcomes[-1] < max(1, game.max_chance_outcomes()), "outcomes must be below max_chance_outcomes()", state
        )
        require(
            min(probabilities) > 0 and _close(sum(probabilities), 1),
            "probabilities must be positive and sum to 1",
            state,
        )
    twin = state.clone()
    try:
        twin.apply_action(-(2**40))
    except IllegalAction:
        require(_same(twin, state), "a refused action must change nothing", state)
    else:
        require(False, "an illegal action must raise IllegalAction", state)


def _check_sight(state: State, rng: random.Random) -> None:
    game = state.get_game()
    low, high = game.observation_bounds
    require(json.loads(json.dumps(state.view(None))) == state.view(None), "a view must be made of JSON values", state)
    for seat in range(game.num_players()):
        if game.has_tensor:
            tensor = np.array(state.observation_tensor(seat))
            require(tensor.size == game.observation_tensor_size(), "an observation must have the declared size", state)
            inside = np.isfinite(tensor).all() and low <= tensor.min() and tensor.max() <= high
            require(inside, "an observation must be within its bounds", state)
        try:
            twin = state.resample_from_infostate(seat, rng)
        except Unsupported as error:
            require(not isinstance(game, CompiledGame), f"a compiled game must resample: {error}", state)
            continue
        require(
            _sight(twin, seat) == _sight(state, seat),
            f"what seat {seat} sees must not depend on what it cannot see",
            state,
        )


def _check_seeds(state: State) -> None:
    """A seed gives away what it dealt, and a compiled game's the coming ones too. Otherwise it says nothing new."""
    game = state.get_game()
    if state._is_sampled() and (state._has_secrets() or isinstance(game, CompiledGame)):
        seen = str([_sight(state, seat) for seat in range(game.num_players())])
        seeds = (str(action) for player, action in state.full_history() if player == CHANCE)
        require(not any(seed in seen for seed in seeds), "no seat may see a seed of sampled chance", state)


def _check_end(state: State, decisions: int) -> None:
    game, returns = state.get_game(), state.returns()
    kind, total = game.game_type, game.utility_sum()
    slack = 1e-9 * max(1.0, abs(game.min_utility()), abs(game.max_utility()))
    require(decisions <= game.max_game_length(), "a game must end within max_game_length()", state)
    require(len(returns) == game.num_players(), "there must be a return for each seat", state)
    require(
        all(game.min_utility() - slack <= r <= game.max_utility() + slack for r in returns),
        "returns must be within the utility bounds",
        state,
    )
    require(
        total is None or math.isclose(sum(returns), total, abs_tol=slack), "returns must sum to utility_sum()", state
    )
    require(kind.utility != Utility.IDENTICAL or len(set(returns)) == 1, "returns must be identical", state)
    require(state.terminal_reason() in kind.terminal_reasons, "the terminal reason must be a declared one", state)


def _check_copies(state: State) -> None:
    game = state.get_game()
    require(_same(game.deserialize_state(state.serialize()), state), "a state must survive serialization", state)
    if is_game_registered(game.game_type.short_name):
        loaded, twin = deserialize_game_and_state(serialize_game_and_state(game, state))
        require(loaded == game and _same(twin, state), "a game and its state must survive serialization", state)
    if game.game_type.provides_information_state_tensor and game.information_state_tensor_size() < 100_000:
        size = len(state.information_state_tensor(0))
        require(size == game.information_state_tensor_size(), "an information state must have the declared size", state)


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
    require(str(named) == str(state), "a named move must do what its action does", state)
    require(len(before.history()) < len(state.history()), "a clone must not share its history", state)
    step = state.history()[len(before.history()) :]
    state.undo_action()
    require(_same(state, before), "undo must restore the state, and a clone must not change with its original", state)
    for _ in state.replaying(step):
        pass
    require(str(named) == str(state), "the same actions must lead to the same state", state)


def check_episode(game: Game, rng: random.Random, recalled: dict[tuple[int, str], Any], max_steps: int) -> None:
    state, decisions, paid = game.new_initial_state(), 0, np.zeros(game.num_players())
    latest: dict[int, Any] = {}
    require(not any(state.returns()), "nothing may be paid before the first action or chance event", state)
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
            require(
                recalled.setdefault((seat, text), past) == past, "an information state must have perfect recall", state
            )
        decisions += state.current_player() != CHANCE
        played, before = len(state.history()), state.clone()
        _advance(state, rng)
        step = state.history()[played:]
        latest |= {seat: (text, before.action_to_move(step[seat % len(step)], seat)) for seat, text in known.items()}
        paid += state.rewards()
        for seat in filter(before.has_left, range(game.num_players())):
            require(game.players_leave, "a game whose seats leave must set players_leave", state)
            require(state.has_left(seat) and not state.rewards()[seat], "a seat that has left is out for good", state)
        require(_close(paid, state.returns()), "returns must be the sum of the rewards", state)
        early = not state.is_terminal() and game.game_type.reward_model == RewardModel.TERMINAL
        require(not (early and paid.any()), "a game with terminal rewards must pay nothing before its end", state)
    _check_seeds(state)
    _check_copies(state)
