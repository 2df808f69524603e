"""What must hold for every built-in player, in every game that it plays."""

import random

import numpy as np
import pytest

from gamelab.envs import load_game, load_opponent
from gamelab.envs.facts import facts
from gamelab.envs.tables import Tables
from tests.support import random_states

GAMES = ["holdem(stack=2000)", "kuhn_poker", "prisoners_dilemma(rounds=6)", "rock_paper_scissors(rounds=6)", "auction"]
GAMES += ["snake(max_rounds=5)", "leduc_poker", "kuhn_poker(players=3)"]
OPEN_GAMES = ["chess", "connect_four", "race", "pendulum"]
SMALL = {"mcts": "mcts(simulations=12)", "alphabeta": "alphabeta(depth=2)"}
LAYERED = ["mcts(simulations=4,epsilon=0.3)", "mixture(players=[random,mcts(simulations=4)])"]


def every_player(games):
    names = {game: facts(load_game(game))["opponents"] for game in games}
    cases = [(game, SMALL.get(n, n)) for game in games for n in names[game] + LAYERED * ("mcts" in names[game])]
    return pytest.mark.parametrize(("spec", "name"), cases)


@every_player(GAMES)
def test_changing_what_a_seat_cannot_see_changes_no_decision(spec, name):
    game, rng, changed = load_game(spec), random.Random(0), 0
    player = load_opponent(name, game)
    for _ in range(12):
        for state in random_states(game, rng):
            for seat in state.actors():
                twin = state.resample_from_infostate(seat, rng)
                changed += twin.serialize() != state.serialize()
                assert player.choose(twin, 3, seat=seat) == player.choose(state, 3, seat=seat)
    assert changed > 3


@every_player(GAMES + OPEN_GAMES)
def test_a_batch_on_two_threads_decides_as_single_states_do(spec, name):
    tables = Tables(load_game(spec), 6, seed=2, max_steps=12, on_illegal="raise", threads=2)
    batched, single = load_opponent(name, spec), load_opponent(name, spec)
    tables.restart(tables.all)
    while len(live := np.flatnonzero(tables.status == 0)):
        places = [(index, int(tables.turn[index])) for index in live.tolist()]
        choices = [single.ask(tables.game_state(i), seat, tables.key(i), tables.memory(i, seat)) for i, seat in places]
        actions, errors = batched.act(tables, live)
        assert not errors and actions.tolist() == [choice.action for choice in choices]
        assert [tables.memory(*place) for place in places] == [choice.memory for choice in choices]
        tables.play(live, actions)
    tables.close()
