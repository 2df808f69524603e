import copy
import pickle
import random

import numpy as np
import pytest

from gamelab.envs import IllegalAction, Opponent, SpecError, load_game, load_opponent
from gamelab.envs import snapshot as snapshots
from gamelab.envs.kernels.book import LIVE
from gamelab.envs.opponents.matrix import PLAYERS
from gamelab.envs.tables import Tables
from gamelab.lab import Lab, evaluate
from gamelab.wrappers import gym_env
from tests.support import THREE_PLAYERS, play

DILEMMA, HANDS = "prisoners_dilemma(rounds=200)", "rock_paper_scissors(rounds=200)"
# Seat 0 cooperates with its second move and seat 1 with its first, and their payoffs differ.
LOPSIDED = "matrix(payoffs=[[[7,-1],[2,0]],[[5,3],[1,4]]],rounds=40)"
UNEVEN = f"matrix(payoffs={np.random.default_rng(0).integers(-5, 6, (2, 5, 2)).tolist()},rounds=80)"
WITH_SUMMARIES = ["grim", "tit_for_two_tats", "fictitious_play", "regret_matching", "predictor"]


@pytest.fixture(scope="module")
def axelrod():
    return pytest.importorskip("axelrod")


def after(game, *rounds):
    state = load_game(game).new_initial_state()
    for actions in rounds:
        state.apply_actions(actions)
    return state


def choose(player, state, seat=0, seed=0):
    return load_opponent(player, state.get_game()).choose(state, seed, seat=seat)


def against(player, game, seat, script):
    """The player's actions against a list of the other seat's, and its return."""
    state, opponent = load_game(game).new_initial_state(), load_opponent(player, game)
    for seed, action in enumerate(script):
        state.submit(action, 1 - seat)
        state.apply_move(opponent.choose(state, seed, seat=seat).action, seat=seat)
    return state.history()[seat::2], state.returns()[seat]


def four_vector(player, game, seat, nice=(0, 0)):
    """The chance of cooperating after (own, other) = CC, CD, DC and DD."""
    chances = []
    for defects in [(0, 0), (0, 1), (1, 0), (1, 1)]:
        state = after(game, [nice[each] ^ defects[each != seat] for each in (0, 1)])
        chances.append(list(choose(player, state, seat).weights.values())[nice[seat]])
    return chances


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("always_cooperate", "Cooperator"),
        ("always_defect", "Defector"),
        ("tit_for_tat", "TitForTat"),
        ("generous_tit_for_tat(generosity=0)", "TitForTat"),
        ("tit_for_two_tats", "TitFor2Tats"),
        ("grim", "Grudger"),
        ("win_stay_lose_shift", "WinStayLoseShift"),
    ],
)
def test_deterministic_strategies_play_axelrods_moves(axelrod, ours, theirs):
    partners = [axelrod.Cooperator(), axelrod.Defector(), axelrod.Alternator(), axelrod.CyclerCCD()]
    partners += [axelrod.CyclerDDC(), axelrod.Prober(), *(axelrod.Random(p) for p in (0.2, 0.5, 0.8, 0.95))]
    for seed, partner in enumerate(partners):
        match = axelrod.Match((getattr(axelrod, theirs)(), partner), turns=40, seed=seed)
        expected, script = ([move.value for move in moves] for moves in zip(*match.play(), strict=True))
        for seat in (0, 1):
            assert against(ours, DILEMMA, seat, script) == (expected, match.final_score()[0])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("generous_tit_for_tat", "GTFT"), ("extortioner", "ZDExtort2"), ("extortioner(factor=3)", "ZDExtort3")],
)
def test_stochastic_strategies_have_axelrods_chances(axelrod, ours, theirs):
    peer = getattr(axelrod, theirs)()
    axelrod.Match((peer, axelrod.Random()), turns=2, seed=0).play()
    expected = [peer._four_vector[own, other] for own in axelrod.Action for other in axelrod.Action]
    for seat in (0, 1):
        assert four_vector(ours, DILEMMA, seat) == pytest.approx(expected)
        assert choose(ours, after(DILEMMA), seat).weights == {"cooperate": 1, "defect": 0}

    tables = Tables(load_game(DILEMMA), 200, seed=0, max_steps=None, on_illegal="raise")
    tables.restart(tables.all)
    for player in [load_opponent(ours, DILEMMA), load_opponent("random", DILEMMA)] * 200:
        tables.play(tables.all, player.act(tables, tables.all)[0])
    own, other = tables.logs[:, 0, 0:400:2], tables.logs[:, 0, 1:400:2]
    last = (2 * own + other)[:, :-1]
    assert [1 - own[:, 1:][last == cell].mean() for cell in range(4)] == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("seat", [0, 1])
def test_the_extortioner_enforces_its_factor_in_a_lopsided_dilemma(seat):
    nice, rng = (1, 0), np.random.default_rng(0)
    gains = np.array([[3, 3], [-1, 4], [5, -1], [0, 0]])  # over mutual defection, as seat 0 sees CC, CD, DC and DD
    gains = gains[[0, 2, 1, 3], ::-1] if seat else gains
    own = four_vector("extortioner(factor=2.5)", LOPSIDED, seat, nice)
    for other in rng.random((5, 4)):
        chain = np.array([np.outer([p, 1 - p], [q, 1 - q]).ravel() for p, q in zip(own, other, strict=True)])
        mine, theirs = np.linalg.matrix_power(chain, 2**12)[0] @ gains
        assert mine == pytest.approx(2.5 * theirs) and theirs > 0


@pytest.mark.parametrize(
    ("game", "moves"),
    [
        (LOPSIDED, ["1", "0"]),
        ("matrix_cd", ["chicken"] * 2),
        ("matrix_sh", ["stag"] * 2),
        ("matrix(payoffs=[[[1,1],[5,0]],[[0,5],[3,3]]],actions=[confess,silent])", ["silent"] * 2),
        ("matrix(actions=[Defect,Cooperate])", ["Cooperate"] * 2),
        ("matrix(actions=[[D,C],[help,defect]])", ["C", "help"]),
        (f"matrix(payoffs={np.zeros((2, 2, 2, 3)).tolist()},actions=[defect,cooperate])", ["cooperate"] * 3),
    ],
)
def test_cooperation_is_found_by_name_or_by_payoffs(game, moves):
    for seat, move in enumerate(moves):
        assert choose("always_cooperate", after(game), seat).action == move
        assert choose("always_defect", after(game), seat).action != move


@pytest.mark.parametrize("player", ["grim", "tit_for_two_tats", "win_stay_lose_shift"])
def test_the_order_of_the_moves_changes_no_strategy(player):
    script = [0, 0, 1, 0, 1, 1, 0, 0, 1, 1, 1, 0]
    expected = against(player, DILEMMA, 0, script)[0]
    assert against(player, LOPSIDED, 0, script)[0] == [1 - action for action in expected]
    assert against(player, LOPSIDED, 1, [1 - action for action in script])[0] == expected


@pytest.mark.parametrize(
    ("player", "game", "message"),
    [
        ("grim", "kuhn_poker", "plays matrix games, not kuhn_poker"),
        ("grim", HANDS, "two moves for each seat.*3 by 3"),
        ("always_defect", "matrix_mp", "which move is cooperation"),
        ("win_stay_lose_shift", "matrix_coordination", "which move is cooperation"),
        ("predictor", THREE_PLAYERS, "two seats, not 3"),
        ("extortioner", "matrix_cd", "needs a Prisoner's Dilemma.*sucker 1"),
        ("extortioner(factor=0.5)", DILEMMA, "from 1"),
        ("extortioner", "matrix(payoffs=[[[30,3],[0,5]],[[50,0],[10,1]]])", "at least 10 in this table"),
        ("generous_tit_for_tat", "matrix_sh", "Give it one"),
        ("generous_tit_for_tat(generosity=much)", DILEMMA, "auto or a number"),
    ],
)
def test_a_table_that_makes_no_sense_is_refused(player, game, message):
    with pytest.raises(SpecError, match=message):
        load_opponent(player, game)


@pytest.mark.parametrize("spec", [UNEVEN, THREE_PLAYERS.replace("rounds=3", "rounds=30")], ids=["two", "three"])
def test_learners_follow_their_definitions(spec):
    game, rng = load_game(spec), random.Random(0)
    payoffs, state = game.table.payoffs, game.new_initial_state()
    regrets = [np.zeros(size) for size in payoffs.shape[:-1]]
    while not state.is_terminal():
        actions = [rng.randrange(len(each)) for each in regrets]
        for seat, own in enumerate(regrets):
            values = own if state.history() else np.moveaxis(payoffs[..., seat], seat, 0).reshape(len(own), -1).mean(1)
            wanted = {"fictitious_play": values == values.max(), "regret_matching": own.clip(0) + (own.max() <= 0)}
            for player, weights in wanted.items():
                decision = choose(player, state, seat, rng.randrange(99))
                assert list(decision.weights.values()) == pytest.approx(weights / weights.sum())
                assert decision.weights[decision.action] > 0
            own += payoffs[(*actions[:seat], slice(None), *actions[seat + 1 :], seat)] - payoffs[(*actions, seat)]
        state.apply_actions(actions)


@pytest.mark.parametrize("cycle", ["0", "12", "012", "00121", "2101100212", "0" * 9 + "1" * 9])
def test_the_predictor_crushes_cycles(cycle):
    script = [int(cycle[at % len(cycle)]) for at in range(200)]
    assert all(against("predictor", HANDS, seat, script)[1] > 160 for seat in (0, 1))


def test_the_predictor_beats_what_can_be_predicted():
    for opponent, least in [("tit_for_tat", 180), ("fictitious_play", 120), ("regret_matching", 5)]:
        assert evaluate(HANDS, "predictor", opponent, pairs=1000, seed=0).low > least
    turning = [at % 3 if at < 100 else -at % 3 for at in range(200)]
    assert against("predictor", HANDS, 0, turning)[1] > 170
    wide = load_game("matrix", payoffs=np.stack([np.eye(100), -np.eye(100)], axis=-1), rounds=200)
    assert against("predictor", wide, 0, [at % 7 * 13 for at in range(200)])[1] > 180


@pytest.mark.parametrize("player", PLAYERS)
def test_a_pending_move_changes_no_decision(player):
    rng, state = random.Random(0), after(DILEMMA)
    for seed in range(12):
        for seat in (0, 1):
            expected = choose(player, state, seat, seed)
            for action in (0, 1):
                state.submit(action, 1 - seat)
                assert choose(player, state, seat, seed) == expected
                state.undo_action()
        state.apply_actions([int(rng.random() < seed / 12) for _ in range(2)])


@pytest.mark.parametrize("player", WITH_SUMMARIES)
def test_a_decision_depends_on_the_history_and_not_on_the_way_there(player):
    rng, game = random.Random(0), load_game(DILEMMA if player in WITH_SUMMARIES[:2] else UNEVEN)
    state = game.new_initial_state()
    for seed in range(100):
        if rng.random() < 0.1:
            state = state.clone()
        for _ in range(min(state.move_number(), rng.randrange(4))):
            state.undo_action()
        for _ in range(rng.randrange(4)):
            state.apply_actions([rng.choice(state.legal_actions(seat)) for seat in (0, 1)])
        seat = rng.randrange(2)
        assert choose(player, state, seat, seed) == choose(player, game.state_after(state.history()), seat, seed)


def test_one_line_of_play_reads_each_round_once(monkeypatch):
    player, read = load_opponent("grim", DILEMMA), []
    kernels = player._loaded()
    learn = kernels.learn
    monkeypatch.setattr(kernels, "learn", lambda *arguments: read.append(learn(*arguments)) or read[-1])
    against("grim", DILEMMA, 1, [0] * 50)
    assert sum(read) == 2 * 49


@pytest.mark.parametrize("name", WITH_SUMMARIES)
def test_tables_agree_with_states_when_the_player_is_skipped_and_overruled(name):
    game, rng = load_game(LOPSIDED if name in WITH_SUMMARIES[:2] else UNEVEN), np.random.default_rng(0)
    player, tables = load_opponent(name, game), Tables(game, 6, seed=0, max_steps=9, on_illegal="raise", threads=2)
    tables.restart(tables.all)
    snapshot = snapshots.take(tables, "")
    for step in range(150):
        which = np.flatnonzero(rng.random(6) < 0.5)
        for index, action in zip(which, player.act(tables, which)[0], strict=True):
            state = tables.game_state(index)
            assert action == player.decide(state, int(tables.turn[index]), tables.key(index), None, {}).action
        tables.play(tables.all, tables.random_actions(tables.all))
        tables.restart(np.flatnonzero((tables.status != LIVE) | (rng.random(6) < 0.02)))
        if step == 7:
            tables.reseed(1)
            tables.restart(tables.all)
        elif step in (20, 30):
            snapshots.restore(tables, snapshot, "", step)
        elif step == 50:
            snapshots.load(tables, after(game, [1, 0], [0, 1]))
    tables.close()


def test_an_environment_keeps_a_grudge_exactly_as_long_as_its_episode():
    env = gym_env(DILEMMA, opponent="grim", seed=0)
    env.reset()
    env.step(0)
    friendly = env.clone_state()
    assert [env.step(action)[1] for action in (1, 0, 0)] == [5, 0, 0]
    assert copy.deepcopy(env).step(0)[1] == pickle.loads(pickle.dumps(env)).step(0)[1] == 0
    env.restore_state(friendly)
    assert [env.step(action)[1] for action in (0, 0, 0, 1, 0)] == [3, 3, 3, 5, 0]
    env.reset(seed=0)
    assert [env.step(action)[1] for action in (0, 1, 0)] == [3, 5, 0]
    env.reset(options={"state": play(DILEMMA, "cooperate", "cooperate")})
    assert env.step(0)[1] == 3


class OneByOne(Opponent):
    """Another player, asked for each decision through `decide`."""

    name = "one_by_one"

    def __init__(self, player, game):
        super().__init__(load_game(game))
        self.player = load_opponent(player, game)

    def decide(self, *arguments):
        return self.player.decide(*arguments)


@pytest.mark.parametrize(
    ("game", "player", "opponent"),
    [
        (LOPSIDED, "extortioner", "generous_tit_for_tat"),
        (UNEVEN, "predictor", "regret_matching"),
        (UNEVEN, "fictitious_play", "random"),
        (THREE_PLAYERS, "regret_matching", "regret_matching"),
    ],
    ids=range(4),
)
def test_compiled_evaluation_equals_asking_for_each_decision(game, player, opponent):
    results = [
        evaluate(game, player, opponent, pairs=6, seed=1, opening=1),
        evaluate(game, player, opponent, pairs=6, seed=1, opening=1, threads=2),
        evaluate(game, OneByOne(player, game), OneByOne(opponent, game), pairs=6, seed=1, opening=1),
    ]
    assert len({(each.mean, each.low, each.completed, each.repeated) for each in results}) == 1


def test_the_lab_plays_the_environments_game_and_records_weights(tmp_path):
    game, names = load_game("rock_paper_scissors(rounds=30)"), ["predictor", "regret_matching"]
    tables = Tables(game, 1, seed=5, max_steps=None, on_illegal="raise")
    tables.restart(tables.all)
    for name in names * 30:
        tables.play(tables.all, load_opponent(name, game).act(tables, tables.all)[0])
    with Lab(tmp_path / "lab.db") as lab:
        match = lab.create(game, names, seed=5)
        decisions = lab.inspect(lab.run(match.id, revision=match.revision).id).decisions
    assert [game.table.moves[0].index(each.action) for each in decisions] == tables.episode(0).actions
    assert all(each.memory is None and sum(each.weights.values()) == pytest.approx(1) for each in decisions)


def test_compiled_code_is_never_given_another_game_or_seat():
    player = load_opponent("grim", "prisoners_dilemma")
    with pytest.raises(SpecError, match="was loaded for"):
        player.ask(load_game("kuhn_poker").new_initial_state(), 0, 0, None)
    with pytest.raises(IllegalAction, match="Seat 2"):
        player.ask(player.game.new_initial_state(), 2, 0, None)
