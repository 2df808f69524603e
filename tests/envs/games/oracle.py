"""Holding a game against OpenSpiel's."""

import json
import random

import pyspiel

from gamelab.envs import deserialize_game_and_state, load_game, serialize_game_and_state
from tests.support import data

FACTS = ["num_players", "num_distinct_actions", "max_chance_outcomes", "min_utility", "max_utility", "max_game_length"]


def facts(state, seats):
    actions = state.legal_actions()
    return (
        str(state),
        state.current_player(),
        actions,
        [state.action_to_string(action) for action in actions],
        state.chance_outcomes() if state.is_chance_node() else None,
        state.returns(),
        [(state.information_state_string(seat), state.observation_string(seat)) for seat in range(seats)],
    )


def both(spec):
    ours, theirs = load_game(spec), pyspiel.load_game(spec)
    assert [getattr(ours, fact)() for fact in FACTS] == [getattr(theirs, fact)() for fact in FACTS]
    for fact in ("dynamics", "chance_mode", "information", "utility", "reward_model"):
        assert getattr(ours.get_type(), fact).name == getattr(theirs.get_type(), fact).name
    assert ours.get_parameters() == theirs.get_parameters()
    return ours.new_initial_state(), theirs.new_initial_state()


def every_position(spec):
    """Each distinct `str(state)` of a game, checked against OpenSpiel."""
    stack, seen = [both(spec)], set()
    while stack:
        mine, other = stack.pop()
        if str(other) not in seen:
            seen.add(str(other))
            assert facts(mine, mine.num_players()) == facts(other, mine.num_players())
            yield mine
            stack += [(mine.child(action), other.child(action)) for action in other.legal_actions()]


def random_games(spec, count):
    """Each state of some random games, checked against OpenSpiel. Each side reads the other's serialized text."""
    rng = random.Random(0)
    for _ in range(count):
        mine, other = both(spec)
        while True:
            assert facts(mine, mine.num_players()) == facts(other, mine.num_players())
            yield mine
            if other.is_terminal():
                break
            action = rng.choice(other.legal_actions())
            mine, other = mine.child(action), other.child(action)
        ours, theirs = serialize_game_and_state(spec, mine), pyspiel.serialize_game_and_state(other.get_game(), other)
        assert str(pyspiel.deserialize_game_and_state(ours)[1]) == str(mine)
        assert str(deserialize_game_and_state(theirs)[1]) == str(mine)


def check_published(name):
    """OpenSpiel's recorded playthrough, and the serialized text of its end."""
    expected = json.loads(data("openspiel/expected.json").read_text())[name]
    lines = data(f"openspiel/playthroughs/{name}.txt").read_text().splitlines()
    state = load_game(expected["game"]).new_initial_state()
    for line in lines:
        if line.startswith("LegalActions() = "):
            assert line == f"LegalActions() = {state.legal_actions()}"
        elif line.startswith("# Apply action "):
            named = json.loads(line.removeprefix("# Apply action "))
        elif line.startswith("action: "):
            assert state.string_to_action(named) == int(line.removeprefix("action: "))
            state.apply_action(state.string_to_action(named))
    assert (state.history(), state.returns()) == (expected["actions"], expected["returns"])
    text = data(f"openspiel/serialized/{name}.txt").read_text()
    game, loaded = deserialize_game_and_state(text)
    assert (loaded.history(), serialize_game_and_state(game, loaded)) == (state.history(), text)
