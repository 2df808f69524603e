import warnings

import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

from examples.custom_game import Race, RaceState
from gamelab.envs import ConformanceError, GamelabError, State, aec_env, check_game, load_game, parallel_env
from gamelab.envs.core.types import ChanceMode, Dynamics, Information, RewardModel, Utility
from gamelab.envs.games.control.game import ControlState
from gamelab.envs.games.kuhn.game import Kuhn, KuhnState
from tests.support import NO_DECISIONS, REGISTERED, VARIANTS, over

CONFORMING = [*REGISTERED, *VARIANTS, *NO_DECISIONS, "matrix(payoffs=[[[3,1],[0,4]],[[2,2],[4,0]]])"]


@over(CONFORMING)
def test_every_game_conforms(spec):
    check_game(spec, episodes=2 if spec.startswith("chess") else 20, max_steps=120)


def test_the_built_in_games_cover_every_kind_of_game():
    games = [game for game in map(load_game, CONFORMING) if type(game).__module__.startswith("gamelab.")]
    values = {value for game in games for value in vars(game.game_type).values() if isinstance(value, str)}
    assert values >= {*Dynamics, *ChanceMode, *Information, *Utility, *RewardModel}
    for flag in ("provides_information_state_tensor", "public_moves", "truncations"):
        assert {bool(getattr(game.game_type, flag)) for game in games} == {False, True}
    assert {bool(game.action_box) for game in games} == {game.players_leave for game in games} == {False, True}


@over(REGISTERED + VARIANTS + NO_DECISIONS)
def test_pettingzoo_accepts_every_game(spec):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", "Action mask numpy array is all zeros")  # true of a finished agent
        api_test(aec_env(spec), 100)
        parallel_api_test(parallel_env(spec), 100)
        seed_test(lambda: aec_env(spec), 50)
        parallel_seed_test(lambda: parallel_env(spec), 50)


@over(REGISTERED)
def test_pettingzoo_makes_every_game_by_id(spec):
    assert isinstance(pettingzoo.make("aec", f"gamelab/{spec}-v0"), pettingzoo.AECEnv)
    assert isinstance(pettingzoo.make("parallel", f"gamelab/{spec}-v0", max_cycles=3), pettingzoo.ParallelEnv)


@pytest.mark.parametrize(
    ("method", "broken", "claim"),
    [
        ("_legal_actions", lambda self, seat: [1, 0], "must ascend"),
        ("_legal_actions", lambda self, seat: [0, 5], "below num_distinct_actions"),
        ("chance_outcomes", lambda self: [(0, 0.5), (3, 0.4)], "sum to 1"),
        ("returns", lambda self: [float(self.is_terminal())] * 2, "sum to utility_sum"),
        ("returns", lambda self: [5.0 * self.is_terminal(), -5.0 * self.is_terminal()], "utility bounds"),
        ("_observation_tensor", lambda self, seat: [0.0], "declared size"),
        ("_information_state_string", lambda self, seat: "", "perfect recall"),
    ],
)
def test_the_suite_names_a_broken_rule(monkeypatch, method, broken, claim):
    monkeypatch.setattr(RaceState, method, broken)
    with pytest.raises(ConformanceError, match=claim):
        check_game(Race())


def test_the_suite_finds_a_seed_in_sight(monkeypatch):
    monkeypatch.setattr(ControlState, "_information_state_string", State._information_state_string)
    with pytest.raises(ConformanceError, match="no seat may see a seed"):
        check_game("cartpole", episodes=1)


def test_the_suite_finds_a_leak(monkeypatch):
    monkeypatch.setattr(KuhnState, "_view", lambda self, seat: str(self))
    with pytest.raises(ConformanceError, match="must not depend on what it cannot see"):
        check_game(Kuhn())


def test_a_compiled_game_must_give_its_odds_and_its_deals(monkeypatch):
    for game, method in ("leduc_poker", "chance_outcomes"), ("kuhn_poker", "_deals"):
        monkeypatch.delattr(type(load_game(game).new_initial_state()), method)
        with pytest.raises(GamelabError, match=f"must define {method}"):
            check_game(game)
