import collections
import json
import pickle
import random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

from gamelab.envs import (
    IllegalAction,
    SpecError,
    aec_env,
    check_game,
    deserialize_game_and_state,
    load_game,
    load_opponent,
    parallel_env,
    serialize_game_and_state,
)
from gamelab.lab import Lab, evaluate
from gamelab.wrappers import gym_env
from tests.support import over, random_states

STEPS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}
LETTERS = {name[0]: name for name in STEPS}
SEATS = [f"snake(players={players},width=6,height=5,max_rounds=12)" for players in (1, 2, 3, 4)]


class Oracle:
    """Snakes as lists of points. It is told where food falls."""

    def __init__(self, view):
        self.board = {(x, y) for x in range(view["width"]) for y in range(view["height"])}
        self.bodies = {seat: [tuple(snake["body"][0])] * 3 for seat, snake in enumerate(view["snakes"])}
        self.seats, self.rounds_left, self.food, self.deaths = len(self.bodies), view["max_rounds"], set(), {}

    def free(self):
        return self.board.difference(*self.bodies.values())

    def target(self, seat, move):
        (x, y), (dx, dy) = self.bodies[seat][0], STEPS[move]
        return x + dx, y + dy

    def moves(self, seat):
        return [move for move in STEPS if seat in self.bodies and self.target(seat, move) != self.bodies[seat][1]]

    def play(self, moves):
        """The rewards, and the terminal reason."""
        moved = {seat: [self.target(seat, move), *self.bodies[seat][:-1]] for seat, move in moves.items()}
        fed = [seat for seat, body in moved.items() if body[0] in self.food]
        for seat in fed:
            moved[seat].append(moved[seat][-1])
            self.food.discard(moved[seat][0])
        deaths = {seat: "wall" for seat, body in moved.items() if body[0] not in self.board}
        inside = {seat: body for seat, body in moved.items() if seat not in deaths}
        for seat, body in inside.items():
            others = [other for rival, other in inside.items() if rival != seat]
            if body[0] in body[1:]:
                deaths[seat] = "self"
            elif any(body[0] in other[1:] for other in others):
                deaths[seat] = "body"
            elif any(body[0] == other[0] and len(body) <= len(other) for other in others):
                deaths[seat] = "head_on"
        self.bodies = {seat: body for seat, body in moved.items() if seat not in deaths}
        self.deaths |= deaths
        self.rounds_left -= 1
        rewards = [-1 if seat in deaths else int(seat in fed) for seat in range(self.seats)]
        room = len(self.board) - sum(map(len, self.bodies.values()))
        if len(self.bodies) == 1 < self.seats:
            rewards[min(self.bodies)] += room
            return rewards, "last_survivor"
        if not self.bodies:
            return rewards, "no_survivor"
        return rewards, "board_full" if room <= 0 else None if self.rounds_left else "round_limit"

    def observation(self, seat, view):
        planes = np.zeros((self.seats + 2, view["height"], view["width"]), np.float32)
        for other, body in self.bodies.items():
            for age, (x, y) in reversed(list(enumerate(body))):
                planes[(other - seat) % self.seats, y, x] = (len(body) - age) / (2 * len(body)) if age else 1
        for x, y in self.food:
            planes[-2, y, x] = 1
        planes[-1] = 1 - self.rounds_left / view["max_rounds"]
        return planes


def check_position(state, oracle):
    view = state.view(None)
    assert set(map(tuple, view["food"])) == oracle.food
    for seat, snake in enumerate(view["snakes"]):
        assert list(map(tuple, snake["body"])) == oracle.bodies.get(seat, [])
        assert snake["death"] == oracle.deaths.get(seat) and state.has_left(seat) == (seat in oracle.deaths)
        assert np.abs(state.observation_array(seat) - oracle.observation(seat, view)).max() < 1e-6


def test_games_follow_a_plain_python_snake():
    rng, seen = random.Random(0), collections.Counter()
    for _ in range(250):
        food = rng.choice([1, 3, 8, 100])
        sides = {side: rng.randint(4, 6) for side in ("width", "height")}
        game = load_game("snake", players=rng.randint(1, 4), food=food, max_rounds=rng.choice([5, 60]), **sides)
        state, forager, care = game.new_initial_state(), load_opponent("forager", game), rng.choice([0.5, 0.9, 1])
        oracle, deals = Oracle(state.view(None)), 0
        while not state.is_terminal():
            assert state.is_chance_node() == (len(oracle.food) < min(food, len(oracle.free())))
            if state.is_chance_node():
                state.apply_action(rng.getrandbits(62) + 1)
                before, oracle.food, deals = oracle.food, set(map(tuple, state.view(None)["food"])), deals + 1
                assert before < oracle.food <= oracle.free() and not any(state.rewards())
            assert len(oracle.food) == min(food, len(oracle.free()))
            moves = {}
            for seat in range(game.num_players()):
                assert [move.id for move in state.legal_moves(seat)] == oracle.moves(seat)
            for seat in state.actors():
                careful = forager.choose(state, rng, seat=seat).action
                moves[seat] = careful if rng.random() < care else rng.choice(oracle.moves(seat))
                state.apply_move(moves[seat], seat=seat)
            assert (state.rewards(), state.terminal_reason()) == oracle.play(moves)
            check_position(state, oracle)
        assert game.min_utility() <= min(state.returns()) and max(state.returns()) <= game.max_utility()
        assert (state.terminal_reason() != "last_survivor") or max(state.returns()) == game.max_utility()
        assert deals <= game.max_chance_nodes_in_history()
        seen.update([state.terminal_reason(), *oracle.deaths.values()])
    assert set(seen) == {*game.game_type.terminal_reasons, "wall", "self", "body", "head_on"}


def with_food(state, point):
    return next(child for child in map(state.child, range(1, 1000)) if child.view(None)["food"] == [list(point)])


def played(rounds, food=((0, 0),), **parameters):
    """Rounds such as "ru", a letter for each living snake, on a 5 by 5 board. One food falls on each point in turn."""
    game = load_game("snake", {"width": 5, "height": 5, "food": 1}, **parameters)
    state, points = game.new_initial_state(), iter(food)
    for letters in rounds.split():
        if state.is_chance_node():
            state = with_food(state, next(points))
        for seat, letter in zip(state.actors(), letters, strict=True):
            state.apply_move(LETTERS[letter], seat=seat)
    return state


@pytest.mark.parametrize(
    ("rounds", "food", "deaths", "returns"),
    [
        pytest.param("rd ul", [(0, 0)], ["head_on", "head_on"], [-1, -1], id="equal heads both die"),
        pytest.param("rd ul", [(2, 2)], ["head_on", "head_on"], [-1, -1], id="and their meal pays nothing"),
        pytest.param("rd ul", [(2, 1), (0, 0)], [None, "head_on"], [22, -1], id="the longer head wins"),
        pytest.param("rd ul", [(3, 2), (2, 2)], ["head_on", None], [-1, 22], id="and takes the food"),
        pytest.param("ru rr", [(0, 0)], [None, None], [0, 0], id="the edge is not the wall"),
        pytest.param("ru ru", [(0, 0)], [None, "wall"], [22, -1], id="a wall"),
        pytest.param("rd rl uu", [(0, 0)], ["body", None], [-1, 22], id="a neck"),
        pytest.param("ru ur ld dd", [(0, 0)], [None, None], [0, 0], id="a square that a tail has left"),
        pytest.param("ru ur ld dd", [(2, 1), (0, 0)], [None, None], [1, 0], id="a tail that is leaving"),
        pytest.param("ru ur ld dd", [(2, 1), (1, 2), (0, 0)], ["self", None], [1, 22], id="a tail that stays"),
    ],
)
def test_collisions(rounds, food, deaths, returns):
    state = played(rounds, food)
    assert [snake["death"] for snake in state.view(0)["snakes"]] == deaths and state.returns() == returns


def test_heads_that_swap_squares_both_die_whatever_their_lengths():
    state = played("ul rl", [(1, 2), (0, 0)], height=4)
    assert [snake["death"] for snake in state.view(0)["snakes"]] == ["body", "body"]
    assert (state.terminal_reason(), state.returns()) == ("no_survivor", [0, -1])


def test_a_lone_snake_can_fill_the_board():
    game = load_game("snake(players=1,width=4,height=4)")
    state = game.new_initial_state()
    circuit = ["dlll", "drru", "dull", "rrru"]  # the move from each square, top row first
    while not state.is_terminal():
        state.sample_chance(0)
        x, y = state.view(0)["snakes"][0]["body"][0]
        state.apply_move(LETTERS[circuit[3 - y][x]])
    assert (state.terminal_reason(), state.returns()) == ("board_full", [13]) and game.max_utility() == 13


def test_turning_into_the_neck_is_illegal_and_never_pays():
    with pytest.raises(IllegalAction, match="not a legal move"):
        played("rl").apply_move("left", seat=0)
    env = aec_env("snake(food=200)", seed=0)
    env.reset()
    for action in (3, 2, 2):  # both eat, then seat 0 turns back
        env.step(action)
    assert env.infos["player_0"]["illegal_action"] and env.rewards == {"player_0": -2, "player_1": 0}


def test_food_falls_evenly_on_the_free_squares():
    start = load_game("snake(width=4,height=4,food=1)").new_initial_state()
    counts = collections.Counter(tuple(start.child(seed).view(0)["food"][0]) for seed in range(1, 2801))
    assert len(counts) == 14 and not {(1, 1), (2, 2)} & set(counts) and all(150 < n < 250 for n in counts.values())


def play_on(state, rounds):
    """The positions that foragers reach, with the placeholder for each chance outcome."""
    forager, positions = load_opponent("forager", state.get_game()), []
    while len(positions) < rounds and not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(0)
        for seat in state.actors():
            state.apply_move(forager.choose(state, len(positions), seat=seat).action, seat=seat)
        positions.append(str(state))
    return positions


COPIES = {
    "serialize": lambda state: state.get_game().deserialize_state(state.serialize()),
    "with the game": lambda state: deserialize_game_and_state(serialize_game_and_state(state.get_game(), state))[1],
    "pickle": lambda state: pickle.loads(pickle.dumps(state)),
}


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize(("players", "rounds"), [(1, 0), (1, 1), (2, 5), (4, 15)])
def test_a_serialized_or_pickled_state_gets_the_same_food(players, rounds, copy):
    state = load_game("snake", players=players).new_initial_state()
    play_on(state, rounds)
    twin = COPIES[copy](state)
    assert play_on(twin, 30) == play_on(state, 30)


def sight(state, seat):
    texts = state.information_state_string(seat), state.observation_string(seat), state.position(seat)
    return json.dumps([state.view(seat), *texts, state.observation_tensor(seat)])


def test_a_seat_sees_neither_a_seed_nor_a_pending_move():
    game, rng = load_game(SEATS[3]), random.Random(0)
    forager = load_opponent("forager", game)
    for _ in range(10):
        for state in random_states(game, rng):
            seeds = [str(action) for action in state.history() if action > 3]
            before = game.state_after(state.history())
            for seat in state.actors():
                assert sight(state, seat) == sight(before, seat)
                assert not any(seed in sight(state, seat) for seed in seeds)
                assert forager.choose(state, 1, seat=seat) == forager.choose(before, 1, seat=seat)


@pytest.mark.parametrize("bad", ["players=0", "players=5", "width=3", "height=65", "food=0", "max_rounds=0"])
def test_bad_parameters_are_refused(bad):
    with pytest.raises(SpecError, match=bad.split("=")[0]):
        load_game(f"snake({bad})")


@over([*SEATS, "snake(players=4,width=64,height=4,food=4096)"])
def test_diagrams_and_pictures(spec):
    game = load_game(spec)
    for state in random_states(game, random.Random(1)):
        view = state.view(0)
        board = "".join(game.diagram(view).splitlines()[: game.height])
        assert board.count("*") == len(view["food"])
        assert sum(map(str.isupper, board)) == sum(not state.has_left(seat) for seat in range(game.num_players()))
    assert game.picture(view).size == (480, 480)


@pytest.mark.parametrize(
    ("rounds", "food", "expected"),
    [
        pytest.param("ru", [(4, 1)], {"right"}, id="towards food"),
        pytest.param("ru", [(4, 0)], {"right", "down"}, id="either of two shortest ways"),
        pytest.param("rd", [(2, 2)], {"down"}, id="not to a square that an equal head can reach"),
        pytest.param("rd", [(2, 1), (2, 2)], {"up"}, id="but to one that a shorter head can"),
        pytest.param("ru ur ld", [(2, 1), (1, 2), (1, 0)], {"left"}, id="not into a tail that stays"),
    ],
)
def test_what_the_forager_chooses(rounds, food, expected):
    state = played(rounds, food)
    state = with_food(state, food[-1]) if state.is_chance_node() else state
    forager = load_opponent("forager", state.get_game())
    assert {forager.choose(state, seed, seat=0).action for seed in range(20)} == expected


def test_a_lone_forager_keeps_out_of_dead_ends():
    game, totals = load_game("snake(players=1)"), []
    for seed in range(5):
        state = game.new_initial_state()
        state.sample_chance(seed)
        play_on(state, 500)
        totals += state.returns()
    assert np.mean(totals) > 55


@over(SEATS)
def test_every_checker_accepts_it(spec):
    check_game(spec, episodes=5)
    api_test(aec_env(spec), 100)
    parallel_api_test(parallel_env(spec), 100)
    seed_test(lambda: aec_env(spec), 50)
    parallel_seed_test(lambda: parallel_env(spec), 50)
    check_env(gym_env(spec, opponent="forager"), skip_render_check=True)


def play_turns(env, most=2**63):
    """What each agent is told, in turn. Its move depends only on the position."""
    told = []
    for agent in env.agent_iter(most):
        seen, reward, terminated, truncated, info = env.last()
        told.append((agent, seen["observation"].tobytes(), reward, terminated, truncated, info))
        state, over = env.game_state(), terminated or truncated
        player = "forager" if agent != "player_1" else "random"
        move = None if over else load_opponent(player, env.game).choose(state, len(state.history())).action
        env.step(None if over else state.move_to_action(move))
    return told


@over(SEATS)
def test_agents_leave_with_their_returns_and_a_snapshot_at_any_turn_has_the_same_future(spec):
    env, other = aec_env(spec), aec_env(spec)
    env.reset(seed=3)
    snapshots, told = [], []
    while env.agents:
        snapshots.append(pickle.dumps(env.clone_state()))
        told += play_turns(env, 1)
    state = env.game_state()
    for seat, agent in enumerate(env.possible_agents):
        _, _, rewards, terminated, truncated, _ = zip(*(each for each in told if each[0] == agent), strict=True)
        cut_off = state.terminal_reason() == "round_limit" and not state.has_left(seat)
        assert sum(rewards) == state.returns()[seat] and (terminated[-1], truncated[-1]) == (not cut_off, cut_off)
        assert not any(terminated[:-1] + truncated[:-1])
    for turn, snapshot in enumerate(snapshots):
        other.restore_state(pickle.loads(snapshot))
        assert play_turns(other) == told[turn:]


@over(SEATS)
def test_foragers_and_search_beat_random_play_and_the_round_limit_completes_a_game(spec):
    results = [evaluate(spec, player, pairs=12, seed=0) for player in ("random", "mcts(simulations=60)", "forager")]
    assert all(result.pairs == 12 and not result.incomplete and not result.failed for result in results)
    assert results[0].mean < min(results[1].mean, results[2].mean)


@over(SEATS)
def test_a_match_replays_and_its_branch_gets_the_same_food(spec, tmp_path):
    seats = ["forager", "random", "forager", "forager"][: load_game(spec).num_players()]
    with Lab(tmp_path / "lab.db") as lab:
        match = lab.create(spec, seats, seed=5)
        match = lab.run(match.id, revision=match.revision)
        assert match.status == "completed" and lab.replay(match.id).verified
        branch = lab.branch(match.id, revision=match.revision, at=1)
        branch = lab.run(branch.id, revision=branch.revision)
        assert (branch.position, branch.returns, branch.reason) == (match.position, match.returns, match.reason)


def test_a_dead_snake_leaves_while_the_others_play_on():
    spec, up, down, left = "snake(players=3)", 0, 1, 2
    env = parallel_env(spec, seed=0)
    env.reset()
    for _ in range(2):
        _, rewards, terminated, truncated, _ = env.step({"player_0": up, "player_1": down, "player_2": left})
    assert env.agents == ["player_0", "player_1"] and rewards["player_2"] == -1
    assert list(terminated.values()) == [False, False, True] and not any(truncated.values())
    assert set(env.step({"player_0": up, "player_1": down})[1]) == {"player_0", "player_1"}

    learner = gym_env(spec, opponent="forager", seat=2, seed=0)
    learner.reset()
    assert [learner.step(left) for _ in range(2)][1][1:4] == (-1, True, False)


def circle(env):
    """Play in small circles, except that the third snake hits the wall in round 2. Return each step's result."""
    up, down, left, right = range(4)
    env.reset(seed=0)
    steps = []
    while env.agents:
        turn = len(steps) % 4
        moves = (up, right, down, left)[turn], (down, left, up, right)[turn], left
        steps.append(env.step(dict(zip(env.possible_agents, moves, strict=True))))
    return steps


@pytest.mark.parametrize("limit", [3, 5, 6])
def test_max_steps_counts_whole_rounds_after_a_snake_has_left(limit):
    env = parallel_env("snake(players=3,food=1)", max_steps=limit)
    steps = circle(env)
    assert len(steps) == env.game_state().view(None)["round"] == limit and all(steps[-1][3].values())
    assert not env.game_state().pending_actions()


@pytest.mark.parametrize("limit", [{"max_steps": 2}, {"max_rounds": 2}])
def test_a_snake_that_dies_in_the_last_round_is_not_told_of_the_limit(limit):
    env = parallel_env("snake(players=3)", **limit)
    _, _, terminated, truncated, infos = circle(env)[-1]
    assert terminated["player_2"] and infos["player_2"]["terminal_reason"] == "left_the_game"
    assert truncated["player_0"] and infos["player_0"]["terminal_reason"].endswith("_limit")
