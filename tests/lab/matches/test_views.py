"""What a seat can see."""

import dataclasses
import json
import random

import pytest

from examples.custom_game import Race, RaceState
from gamelab.envs import Information, RewardModel, SpecError, load_game
from gamelab.lab import Lab
from tests.envs.formula.games import counting as counting_game
from tests.envs.formula.games import inline
from tests.lab.matches.helpers import act, counting, finished
from tests.support import REGISTERED, THREE_PLAYERS, over, random_states


def stored(path, state, seed):
    """A file whose one match has reached a state, pending submissions included."""
    with Lab(path) as lab:
        settled = state.get_game().state_after(state.history())
        match = lab.create(settled, ["human"] * state.num_players(), seed=seed)
        for seat, action in state.pending_actions().items():
            match = lab.act(
                match.id,
                seat=seat,
                action=state.get_game().state_after(state.history()).action_to_move(action, seat)[0],
                revision=match.revision,
            )
    return match


def everything(path, seat):
    with Lab(path) as lab:
        views = [lab.inspect("1", seat=seat, at=at).to_dict() for at in range(lab.get("1").at + 1)]
        frames = [
            (frame.caption, frame.view, frame.decision and vars(frame.decision)) for frame in lab.frames("1", seat=seat)
        ]
        return json.dumps([views, lab.replay("1", seat=seat).to_dict(), frames]).encode()


@over([*REGISTERED, THREE_PLAYERS])
def test_changing_only_what_a_seat_cannot_see_leaves_its_view_byte_identical(tmp_path, spec):
    game, rng, compared, changed = load_game(spec), random.Random(0), 0, 0
    while compared < 12:
        for state, _ in zip(random_states(game, rng), range(9), strict=False):
            for seat in () if state.is_chance_node() else range(game.num_players()):
                twins = (state.resample_from_infostate(seat, rng) for _ in range(20))
                twin = next(
                    (
                        t
                        for t in twins
                        if (t.history(), t.pending_actions()) != (state.history(), state.pending_actions())
                    ),
                    state,
                )
                paths = [tmp_path / f"{compared}-{side}.db" for side in (0, 1)]
                first, second = stored(paths[0], state, seed=1), stored(paths[1], twin, seed=2)
                assert first.seed != second.seed  # hidden in every game
                assert (first.decisions != second.decisions or first.position != second.position) == (twin is not state)
                assert everything(paths[0], seat) == everything(paths[1], seat)
                compared, changed = compared + 1, changed + (twin is not state)
    kind = game.game_type  # some games have no secret but the seed
    assert changed or (kind.information, kind.dynamics) == ("perfect_information", "sequential")


def test_anothers_memory_explanation_weights_and_error_stay_private(tmp_path):
    for secret in ("alpha", "omega"):

        def player(view, moves, memory, limits, secret=secret):
            if memory:
                raise RuntimeError(secret)
            return {
                "action": "e2e4",
                "memory": secret,
                "explanation": secret,
                "weights": {"e2e4": 1, "a2a3": ord(secret[0])},
            }

        with Lab(tmp_path / secret) as lab:
            match = finished(lab, "chess", [player, "random"])
            assert (
                match.reason.endswith(f"RuntimeError: {secret}")
                and lab.inspect(match.id, seat=0).reason == match.reason
            )
            assert lab.inspect(match.id, seat=0).decisions[0].explanation == secret
            theirs = lab.inspect(match.id, seat=1)
            assert (theirs.reason, theirs.decisions[0].action) == ("seat 0 failed", "e2e4")
            with pytest.raises(SpecError):
                theirs.seen_by(None)
    assert everything(tmp_path / "alpha", 1) == everything(tmp_path / "omega", 1)


def test_submissions_are_private_until_all_are_in_and_decided_on_the_view_before_the_round(lab):
    match = lab.create("prisoners_dilemma(rounds=2)", ["human", counting])
    before = lab.inspect(match.id, seat=1).view
    match = act(lab, match, "defect")
    assert [lab.inspect(match.id, seat=seat).decisions[0].action for seat in (0, 1, None)] == ["defect", None, "defect"]
    match = lab.run(match.id, revision=match.revision)
    assert match.decisions[1].observation == before
    assert [d.action is not None for d in lab.inspect(match.id, seat=0).decisions] == [True, True, False]
    assert lab.inspect(match.id, seat=1).decisions[0].action == "defect"
    assert lab.inspect(match.id, seat=1, at=1).decisions[0].action is None


def test_an_earlier_checkpoint_shows_nothing_of_what_came_after(lab):
    match = finished(lab, "holdem", ["call", "call"])
    early, board = lab.inspect(match.id, seat=0, at=1), match.view["board"]
    assert (early.status, early.reason, early.returns, len(early.decisions)) == ("ready", None, [0, 0], 1)
    assert not any(f'"{card}"' in json.dumps(early.to_dict()) for card in board)
    assert lab.inspect(match.id, seat=0).position == match.position  # after the showdown


def test_a_strategy_is_never_given_the_seed_or_the_deck(lab):
    calls = []
    match = finished(lab, "holdem", [lambda *arguments: calls.append(arguments) or "call", "call"], seed=987654321)
    assert [view for view, *_ in calls] == [
        d.observation for d in lab.inspect(match.id, seat=0).decisions if d.seat == 0
    ]
    assert {tuple(limits) for *_, limits in calls} == {("decisions_left", "seconds", "key")}
    assert "987654321" not in repr(calls) and len({limits["key"] for *_, limits in calls}) == len(calls)


def test_a_game_with_secrets_keeps_moves_and_running_returns_private_by_default(lab):
    class SecretState(RaceState):
        def _information_state_string(self, seat):
            return str(self.squares[seat])

    class Secret(Race):
        game_type = dataclasses.replace(
            Race.game_type,
            short_name="secret",
            information=Information.IMPERFECT_INFORMATION,
            reward_model=RewardModel.REWARDS,
        )

        def new_initial_state(self):
            return SecretState(self)

    seen = lab.inspect(act(lab, lab.create(Secret(), ["human", "human"]), "walk", "walk").id, seat=1)
    assert ([d.action for d in seen.decisions], seen.returns, seen.position) == ([None, "walk"], [None, 0], "1")


def test_a_strategy_cannot_count_hidden_moves(lab):
    def left(game):
        def first(view, moves, memory, limits):
            counts.add(limits["decisions_left"])
            return moves[0].id

        counts = set()
        finished(lab, game, [first, first])
        return len(counts)

    hidden = counting_game(observation="lambda n, seat: 0")
    assert (left(inline(hidden)), left(inline(f"{hidden}public_moves = True"))) == (1, 2)
