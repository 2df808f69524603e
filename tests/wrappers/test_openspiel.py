"""OpenSpiel's games through the bridge, against pyspiel itself."""

import copy
import dataclasses
import json
import pickle
import random
import subprocess
import sys

import gymnasium
import pettingzoo
import pyspiel
import pytest

from benchmarks.openspiel_survey import PASSED, default_games, survey
from gamelab.envs import (
    INVALID_ACTION,
    ChanceMode,
    IllegalAction,
    SnapshotError,
    SpecError,
    Unsupported,
    aec_env,
    check_game,
    deserialize_game_and_state,
    load_game,
    load_opponent,
    serialize_game_and_state,
)
from gamelab.envs.core import registry
from gamelab.lab import Lab, RulesUnavailable, evaluate, exploitability, solve
from gamelab.wrappers import to_pyspiel
from gamelab.wrappers.extra import MissingExtra
from gamelab.wrappers.openspiel import quirks
from tests.support import ROOT, Auction, AuctionState, data, over

SPREAD = ["go(board_size=5)", "backgammon", "hanabi", "goofspiel(num_cards=4)", "leduc_poker", "negotiation"]
SPREAD += ["coin_game", "morpion_solitaire", "liars_dice_ir", "2048", "chess(chess960=true)"]


def bridged(game):
    return load_game("openspiel", game=game)


def decisions(game, seed=0, most=40):
    """The states of a random game at which a seat is to act."""
    rng, state = random.Random(seed), game.new_initial_state()
    state.sample_chance(rng)
    while state.actors() and (most := most - 1):
        yield state
        state.submit(rng.choice(state.legal_actions(state.actors()[0])))
        state.sample_chance(rng)


@over(SPREAD)
def test_a_spread_of_games_conforms(spec):
    check_game(f"openspiel(game={spec})", episodes=1, max_steps=20)


@pytest.mark.slow
def test_the_survey_passes_and_the_docs_list_the_rest():
    names, page = default_games(), (ROOT / "docs" / "openspiel.md").read_text()
    failed = [name for name, verdict, _ in survey(names, episodes=2, max_steps=60) if verdict != PASSED]
    assert len(names) - len(failed) >= 100
    assert [name for name in failed if f"`{name}`" not in page] == []


@over(["go(board_size=5)", "backgammon", "hanabi", "goofspiel(num_cards=4)", "hearts", "kuhn_poker"])
def test_play_agrees_with_pyspiel(spec):
    game, theirs = bridged(spec), pyspiel.load_game(spec)
    for state in decisions(game):
        if state.pending_actions():
            continue
        other = pyspiel.deserialize_game_and_state(serialize_game_and_state(game, state))[1]
        assert (str(state), state.returns(), state.history()) == (str(other), other.returns(), other.history())
        for seat in range(theirs.num_players()):
            tensor = other.information_state_tensor if spec == "hearts" else other.observation_tensor
            assert state.legal_actions(seat) == other.legal_actions(seat)
            assert state.observation_array(seat).ravel().tolist() == tensor(seat)


def test_every_way_to_name_a_game_gives_the_same_one():
    game = load_game("openspiel(game=go(board_size=9,komi=5))")
    assert str(game) == "openspiel(game=go(board_size=9,komi=5.0))"
    assert game == load_game('openspiel(game="go(komi=5.0, board_size=9)")') == pickle.loads(pickle.dumps(game))
    assert bridged(pyspiel.load_game("go(board_size=9)")).num_distinct_actions() == 82


@over(
    [
        "universal_poker(betting=nolimit,blind=100 50,boardCards=,stack=900 900)",
        "battleship(board_width=3,board_height=3,num_shots=3,ship_sizes=[1;2],ship_values=[1;2.5])",
        "markov_soccer(grid=.....\n.AOB.\n.....\n.....)",
        "nim(pile_sizes=7)",
        "misere(game=nim(pile_sizes=1;2))",
        "2048(max_tile=64)",
        "antichess",
        "snake",
    ]
)
def test_odd_values_survive_specs_and_serialization(spec):
    game = bridged(spec)
    *_, state = decisions(game, most=4)
    assert load_game(str(game)) == game
    loaded, twin = deserialize_game_and_state(serialize_game_and_state(game, state))
    assert (loaded, str(twin)) == (game, str(state))


def test_a_game_that_no_spec_loads_lasts_as_long_as_its_object():
    first, second = (bridged(pyspiel.create_matrix_game([[n, 0], [0, 1]], [[0, 1], [1, 0]])) for n in (2, 3))
    assert first != second and load_game(str(first)) == first
    check_game(first, episodes=1)
    with pytest.raises(SpecError, match="no spec can load"):
        load_game("openspiel(game=object(id=x0))")


def test_an_extensive_form_file_is_solved_and_shows_a_waiting_seat_nothing():
    game = bridged(pyspiel.load_efg_game(pyspiel.get_kuhn_poker_efg_data()))
    check_game(game, episodes=3)
    assert exploitability(game, solve(game, iterations=200)) < 0.005
    assert {next(decisions(game, seed)).view(1) for seed in range(9)} == {""}


@pytest.mark.parametrize(
    ("game", "error", "message"),
    [
        ("backgamon", SpecError, "Did you mean 'backgammon'"),
        ("go(size=9)", SpecError, "Unknown go parameter 'size'"),
        ("go(board_size=big)", SpecError, "go's board_size must be a whole number"),
        ("kuhn_poker(players=99)", SpecError, "OpenSpiel cannot load"),
        ("hex(board_size=40000)", SpecError, "more than the limit of 1 GiB"),
        ("misere(game=connect_four(rows=0))", SpecError, "these parameters crash it"),
        ("efg_game(filename=a.efg)", SpecError, "may not open a file"),
        ("misere(game=bargaining(instances_file=a))", SpecError, "may not open a file"),
        ('misere(game="nfg_game(filename=a)")', SpecError, "may not open a file"),
        ('nim(pile_sizes="1,filename=a")', SpecError, "may not contain '='"),
        ("start_at(game=tic_tac_toe,history=4;99)", SpecError, "'99' where it is not legal"),
        ("mfg_garnet", Unsupported, "mean-field"),
        ("stones_and_gems", Unsupported, "cannot be replayed"),
        ("misere(game=negotiation)", Unsupported, "cannot be replayed"),
        ("hanabi(random_start_player=true)", Unsupported, "cannot be replayed"),
    ],
)
def test_bad_games_are_refused(game, error, message):
    with pytest.raises(error, match=message):
        bridged(game)


def test_what_a_game_lacks_is_refused_by_name():
    with pytest.raises(Unsupported, match="coin_game has no observation tensor"):
        aec_env(bridged("coin_game"))
    state = next(decisions(bridged("hanabi")))
    with pytest.raises(Unsupported, match="hanabi.* cannot resample"):
        state.resample_from_infostate(0, 0)
    with pytest.raises(Unsupported, match="hanabi has no information states"):
        state.information_state_string(0)
    with pytest.raises(Unsupported, match="hanabi has no information-state tensor"):
        state.information_state_tensor(0)


def test_illegal_actions_never_reach_openspiel():
    state = bridged("tic_tac_toe").state_after([4])
    for action in (4, 9, -1, 2**70, True, 1.0, None):
        with pytest.raises(IllegalAction):
            state.apply_action(action)
    assert (state.history(), state.action_to_string(1, 0), state.action_to_string(1, 10**9)) == (
        [4],
        "o(0,0)",
        "1000000000",
    )


def test_repeated_action_strings_get_distinct_move_ids():
    state = bridged(pyspiel.create_matrix_game("m", "M", ["up", "up", "down"], [""], [[1], [2], [3]], [[0]] * 3))
    state = state.new_initial_state()
    assert [[move.id for move in state.legal_moves(seat)] for seat in (0, 1)] == [["up#0", "up#1", "down"], ["#0"]]
    state.apply_move("up#1")
    state.apply_move("#0")
    assert state.returns() == [2, 0]


def test_seats_sit_out_and_chance_pays():
    class Listed(Auction):
        game_type = dataclasses.replace(Auction.game_type, chance_mode=ChanceMode.EXPLICIT_STOCHASTIC)

        def new_initial_state(self):
            return ListedState(self)

        def max_chance_outcomes(self):
            return 2

    class ListedState(AuctionState):
        def chance_outcomes(self):
            return [(0, 0.5), (1, 0.5)]

    game = bridged(to_pyspiel(Listed()))
    check_game(game, episodes=2)
    ours, twin = (each.state_after([INVALID_ACTION, 2, 0, 0, 0, INVALID_ACTION, 2]) for each in (Listed(), game))
    assert (twin.returns(), twin.rewards()) == (ours.returns(), [0, 0, 0])
    assert twin.child(0).rewards() == ours.child(0).rewards() == [0, 0, 1]


@over(["kuhn_poker(players=3)", "leduc_poker", "bargaining", "universal_poker"])
def test_resampling_is_seeded_and_reads_nothing_hidden(spec):
    changed = False
    for state in (state for seed in range(3) for state in decisions(bridged(spec), seed)):
        seat = state.current_player()
        twin = state.resample_from_infostate(seat, len(state.history()))
        changed |= twin.history() != state.history()
        assert twin.view(seat) == state.view(seat)
        assert twin.resample_from_infostate(seat, 7).history() == state.resample_from_infostate(seat, 7).history()
    assert changed


def test_views_hide_cards_and_do_not_grow():
    first, second = (bridged("leduc_poker").state_after([0, card]) for card in (2, 5))
    assert (first.view(0), first.position(0)) == (second.view(0), second.position(0))
    assert first.view(1) != second.view(1)
    folds = (bridged("repeated_leduc_poker").state_after([card, 3, 2, 0]) for card in (0, 5))
    assert len({state.view(1) for state in folds}) == 1
    sizes = [len(state.view(0)) for state in decisions(bridged("go(board_size=9)"), most=150)]
    assert max(sizes) < 1.2 * min(sizes)


@over(["negotiation", "tarok"])
def test_sampled_deals_follow_the_seed_and_replay(spec):
    game = bridged(spec)
    first, again, other = (next(decisions(game, seed)) for seed in (1, 1, 2))
    assert first.view(0) == again.view(0) != other.view(0)
    for twin in (copy.deepcopy(first), pickle.loads(pickle.dumps(first)), game.deserialize_state(first.serialize())):
        assert twin.view(0) == first.view(0)
    theirs = pyspiel.load_game(spec)
    with pytest.raises(SnapshotError, match="own random generator"):
        deserialize_game_and_state(pyspiel.serialize_game_and_state(theirs, theirs.new_initial_state().child(0)))


def test_the_holdem_playthrough_replays():
    name = "universal_poker_bettingAbstraction_fullgame"
    expected = json.loads(data("openspiel/expected.json").read_text())[name]
    assert bridged(expected["game"]).state_after(expected["actions"]).returns() == expected["returns"]
    text = data(f"openspiel/serialized/{name}.txt").read_text()
    game, state = deserialize_game_and_state(text)
    assert (game, state.history()) == (bridged(expected["game"]), expected["actions"])
    assert state.is_terminal() and serialize_game_and_state(game, state) == text


@over(["chess(chess960=True)", "crazyhouse", "snake", "repeated_game(num_repetitions=2,stage_game=blotto())"])
def test_openspiels_text_of_what_we_lack_comes_through_the_bridge(spec):
    theirs = pyspiel.load_game(spec)
    state = theirs.new_initial_state()
    state.apply_action(state.legal_actions()[1])
    game, twin = deserialize_game_and_state(pyspiel.serialize_game_and_state(theirs, state))
    assert (game.game_type.short_name, str(twin)) == ("openspiel", str(state))


def test_search_solvers_and_evaluation():
    game = bridged("tic_tac_toe")
    for player in ("alphabeta(depth=2)", "mcts(simulations=200)"):
        assert load_opponent(player, game).choose(game.state_after([0, 3, 1, 4]), seed=0).action == "x(0,2)"
    kuhn = bridged("kuhn_poker")
    assert exploitability(kuhn, solve(kuhn, iterations=200)) < 0.005
    assert evaluate(kuhn, "mcts(simulations=10)", "random", pairs=3, seed=0).completed == 6
    assert evaluate("openspiel(game=coin_game)", "random", "random", pairs=3, seed=0).completed == 6


@over(["backgammon", "hanabi", "tarok", "goofspiel(num_cards=4)"])
def test_matches_are_durable(tmp_path, spec):
    with Lab(tmp_path / "lab.db") as lab:
        game = bridged(spec)
        match = lab.create(game, ["random"] * game.num_players(), seed=1)
        match = lab.run(match.id, revision=match.revision)
        assert match.status == "completed"
    with Lab(tmp_path / "lab.db") as lab:
        lab.replay(match.id)
        assert len(lab.branch(match.id, revision=match.revision, at=1).decisions) == 1


def test_a_stored_game_that_is_now_refused_can_still_be_shown(tmp_path, monkeypatch):
    with Lab(tmp_path / "lab.db") as lab:
        match = lab.create("openspiel(game=nim)", ["human", "human"], seed=1)
    monkeypatch.setitem(quirks.REFUSED, "nim", "it has changed")
    registry._load_text.cache_clear()
    with Lab(tmp_path / "lab.db") as lab:
        assert lab.get(match.id).position == match.position
        assert not lab.replay(match.id).verified
        with pytest.raises(RulesUnavailable, match="it has changed"):
            lab.branch(match.id, revision=match.revision)


def test_the_id_takes_openspiels_name():
    assert gymnasium.make("gamelab/openspiel-v0", game="go(board_size=5)").action_space.n == 26
    assert pettingzoo.make("aec", "gamelab/openspiel-v0", game="hanabi").game == bridged("hanabi")


def test_pyspiel_is_optional(monkeypatch):
    program = (
        "import sys, gamelab.wrappers, gamelab.envs as e; e.registered_game_types(); print('pyspiel' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "False\n"
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    for call in (lambda: bridged("go"), lambda: to_pyspiel("kuhn_poker")):
        with pytest.raises(MissingExtra, match=r"pip install '\.\[openspiel\]'"):
            call()
