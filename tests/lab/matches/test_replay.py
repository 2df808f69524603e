"""Replay, damage, branches and environments at a checkpoint."""

import dataclasses
import io
import json
import random
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from examples.custom_game import RaceState
from gamelab.envs import GamelabError, SpecError, State, aec_env
from gamelab.envs.core.compiled import CompiledState
from gamelab.envs.core.registry import _load_text
from gamelab.envs.games.holdem.game import Holdem
from gamelab.envs.opponents.strategy import Strategy
from gamelab.lab import Damaged, Lab, RulesUnavailable
from gamelab.lab.matches import records
from tests.lab.matches.helpers import act, content, counting, finished, replace_chunk, rewrite_head, rewrite_step, sql
from tests.support import FAMILIES, load_game, over


@over(["holdem", "race", "auction"])
def test_replay_samples_nothing_and_runs_no_strategy(lab, monkeypatch, spec):
    match = finished(lab, spec, [counting] * load_game(spec).num_players(), seed=4)
    for owner, name in [(State, "chance_outcome"), (CompiledState, "chance_outcome"), (Strategy, "decide")]:
        monkeypatch.setattr(owner, name, None)
    assert lab.replay(match.id) == match and lab.replay(match.id).verified
    assert match.to_dict()["start"]["chance"] or any(decision.chance for decision in match.decisions)


def test_the_lab_samples_chance_by_its_weights_and_refuses_bad_ones(lab, monkeypatch):
    leaps = lab.run_many(lab.create_many("race", [lambda *_: "leap"] * 2, range(150)))
    outcomes = Counter(decision.chance[0] for match in leaps for decision in match.decisions)
    assert outcomes[3] / outcomes.total() == pytest.approx(0.4, abs=0.05)
    match = lab.create("race", ["human", "human"])
    for bad in ([(0, 0.5), (0, 0.5)], [(0, 1.0), (3, 0.0)], [(0, float("nan"))], [(0, float("inf"))]):
        monkeypatch.setattr(RaceState, "chance_outcomes", lambda self, bad=bad: bad)
        with pytest.raises(SpecError, match="distinct outcomes with positive, finite"):
            act(lab, match, "leap")
    assert lab.inspect(match.id) == match


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda step: step.but(action=4000), "Action 4000 is not legal"),
        (lambda step: step.but(action=2**70), "is not legal"),
        (lambda step: step.but(seat=7), "Seat 7 cannot play"),
        (lambda step: step.but(move="a1a8"), "recorded move is"),
        (lambda step: step.but(observation={}), "recorded observation is"),
        (lambda step: step.but(after=step.after.but(position="x")), "recorded position is 'x'"),
        (lambda step: step.but(after=step.after.but(returns=[1, -1])), "recorded returns is"),
        (lambda step: step.but(after=step.after.but(chance=[3])), "where the rules have none"),
    ],
)
def test_replay_names_the_first_step_that_differs(lab, path, change, words):
    match = finished(lab, "chess", max_decisions=20)
    for number in (12, 7):
        rewrite_step(path, match, number, change)
    with pytest.raises(Damaged, match=f"at decision 7: .*{words}") as caught:
        lab.replay(match.id)
    assert caught.value.step == 7
    for call in (
        lambda: list(lab.frames(match.id)),
        lambda: lab.branch(match.id, revision=match.revision, at=9),
        lambda: lab.inspect(match.id, at=7),
    ):
        with pytest.raises(Damaged, match="decision 7"):
            call()


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM steps WHERE first = 1",
        "DELETE FROM steps",
        "UPDATE steps SET data = substr(data, 1, 40)",
        "UPDATE steps SET data = 'text'",
        "UPDATE steps SET length = 2",
        "UPDATE matches SET head = replace(head, 'ready', 'completed')",
        "UPDATE matches SET status = 'completed'",
        "UPDATE matches SET birth = replace(birth, '[5,', '[6,')",
        "UPDATE setups SET body = replace(body, 'big_blind=100', 'big_blind=200')",
        "DELETE FROM setups",
        "ALTER TABLE matches ADD COLUMN extra AS (printf('%.*c', 100000000, 'x'))",
    ],
)
def test_damage_is_reported_and_never_shown_as_a_game(lab, path, damage):
    match = act(lab, lab.create("holdem", ["human", "human"], seed=5), "call", "call", "call")
    sql(path, damage)
    for command, options in [("inspect", {}), ("replay", {}), ("env_at", {}), ("run", {"revision": 3})]:
        with pytest.raises(GamelabError, match="damaged|no match"), Lab(path) as fresh:
            getattr(fresh, command)(match.id, **options)


@pytest.mark.parametrize(
    "claim",
    [
        {"status": "completed"},
        {"status": "completed", "reason": "checkmate", "outcome": records.Outcome("x", [1, -1])},
        {"decisions": 2**64 - 1},
    ],
)
def test_a_head_that_claims_what_its_decisions_do_not_give_is_damage(lab, claim):
    match = act(lab, lab.create("chess", ["human", "human"]), "e4")
    rewrite_head(lab, match, lambda head: head.but(standing=head.standing.but(**claim)))
    with pytest.raises(Damaged):
        lab.replay(match.id)


def test_another_matchs_steps_and_unreadable_memories_are_damage(lab, path):
    first, second = (finished(lab, "kuhn_poker", seed=seed) for seed in (0, 0))
    sql(path, "DELETE FROM steps WHERE match = 1")
    sql(path, "INSERT INTO steps SELECT 1, first, length, sum, data FROM steps")
    rewrite_step(path, second, 1, lambda step: step.but(memory="9" * 5000))
    for match in (first, second):
        with pytest.raises(Damaged):
            list(lab.get(match.id).decisions)


def test_a_replaced_seat_does_not_inherit_from_a_namesake(lab):
    def keeper(word):
        return lambda view, moves, memory, limits: ("defect", (memory or "") + word)

    original = finished(lab, "prisoners_dilemma(rounds=2)", [keeper("a"), "random"])
    branch = lab.branch(original.id, revision=original.revision, at=2, seats={0: keeper("b")})
    assert lab.run(branch.id, revision=branch.revision).decisions[2].memory == "b"


def test_a_damaged_match_is_listed_as_such_and_can_be_deleted(lab, path):
    bad, good = finished(lab, "holdem"), finished(lab, "holdem")
    sql(path, "UPDATE matches SET head = '[]' WHERE id = 1")
    assert [(m.status, m.position) for m in lab.matches()] == [("completed", good.position), ("failed", "")]
    assert "damaged" in lab.matches()[1].reason
    lab.delete(bad.id, revision=0)
    assert lab.matches() == [good]


def test_flipped_bytes_give_an_error_or_the_true_match(path, tmp_path):
    with Lab(path) as lab:
        truth = finished(lab, "holdem", [counting, "equity"], seed=2).to_dict()
    original, rng, errors = path.read_bytes(), random.Random(0), 0
    used = [at for at, byte in enumerate(original) if byte]
    for number in range(400):
        flipped = bytearray(original)
        flipped[rng.choice(used)] ^= 1 << rng.randrange(8)
        (copy := tmp_path / f"{number}.db").write_bytes(flipped)
        try:
            with Lab(copy) as lab:
                list(lab.matches())
                assert lab.inspect("1").to_dict() == truth
        except GamelabError:
            errors += 1
    assert errors > 50


def test_a_chunk_that_inflates_without_end_is_refused(lab, path):
    match = finished(lab, "kuhn_poker")
    replace_chunk(path, match, records.pack(0, [b" " * 100_000_000]))
    with pytest.raises(Damaged, match="cut short"):
        lab.inspect(match.id)


def test_under_other_rules_a_match_is_shown_and_exported_but_not_continued(lab, path, monkeypatch, tmp_path):
    match = act(lab, lab.create("holdem", ["human", "human"], seed=1), "call", "call", "call")
    match, seen = lab.pause(match.id, revision=match.revision), lab.inspect(match.id, seat=0)
    expected, hidden = content(match), match.view["shown"][1]
    monkeypatch.setattr(Holdem, "game_type", dataclasses.replace(Holdem.game_type, version=1))
    _load_text.cache_clear()
    shown, theirs = lab.replay(match.id), lab.inspect(match.id, seat=0)
    assert (content(shown), shown.to_dict()["verified"], shown.legal_moves) == (expected, False, [])
    assert (theirs.decisions, theirs.view) == (seen.decisions, seen.decisions[-1].observation)
    assert hidden[0] not in json.dumps([theirs.to_dict(), [frame.diagram() for frame in lab.frames(match.id, seat=0)]])
    assert [frame.diagram() for frame in lab.frames(match.id)][-1] == match.position
    lab.write_gif(match.id, tmp_path / "old.gif")
    for call in (
        lambda: lab.resume(match.id, revision=match.revision),
        lambda: lab.branch(match.id, revision=match.revision),
        lambda: lab.env_at(match.id),
    ):
        with pytest.raises(RulesUnavailable, match="version 0 of holdem, and version 1 is installed"):
            call()


@over(FAMILIES)
def test_a_branch_has_the_prefix_and_memories_of_its_checkpoint_and_the_original_is_untouched(lab, path, spec):
    original = finished(lab, spec, [counting] * load_game(spec).num_players(), seed=6, max_decisions=12)
    before = original.to_dict()
    for at in range(original.at + 1):
        branch = lab.branch(original.id, revision=original.revision, at=at)
        assert branch.decisions == original.decisions[:at] and branch.origin == {
            "kind": "branch",
            "match": original.id,
            "at": at,
        }
        with Lab(path) as other:
            end = (other if at % 2 else lab).run(branch.id, revision=branch.revision) if at < original.at else branch
        assert content(end) == content(original)
    assert lab.inspect(original.id).to_dict() == before


@pytest.mark.parametrize("reopened", [False, True])
def test_a_replaced_seat_starts_without_memory_in_a_branch_and_in_its_branches(lab, path, reopened):
    def other(view, moves, memory, limits):
        return "defect", (memory or "") + "x"

    def memories(branch):
        match = (Lab(path) if reopened else lab).run(branch.id, revision=branch.revision)
        return match, [decision.memory for decision in match.decisions]

    original = finished(lab, "prisoners_dilemma(rounds=4)", [counting, counting])
    branch, kept = memories(lab.branch(original.id, revision=original.revision, at=4, seats={1: other}))
    assert kept == [1, 1, 2, 2, 3, "x", 4, "xx"]
    assert memories(lab.branch(branch.id, revision=branch.revision, at=2))[1] == [1, 1, 2, "x", 3, "xx", 4, "xxx"]
    assert memories(lab.branch(branch.id, revision=branch.revision, at=6))[1] == kept


def test_a_branch_may_have_a_fresh_future_and_wider_limits_but_no_seat_makes_one(lab):
    cut = finished(lab, "holdem", ["call", "call"], max_decisions=1)
    branches = [lab.branch(cut.id, revision=cut.revision, max_decisions=99, seed=seed) for seed in (None, None, 9)]
    first, second, third = (match.position for match in lab.run_many(branches))
    assert first == second != third and first[:9] == third[:9]
    with pytest.raises(SpecError, match="A seat cannot branch"):
        lab.branch(cut.id, revision=cut.revision, seat=0)
    assert not {"seed", "origin", "start"} & lab.inspect(cut.id, seat=0).to_dict().keys()
    with pytest.raises(SpecError, match="checkpoint must be a whole number from 0 to 1"):
        lab.branch(cut.id, revision=cut.revision, at=2)


@over(FAMILIES)
def test_an_environment_at_a_checkpoint_plays_on_to_the_same_end(lab, spec):
    match = finished(lab, spec, ["random"] * load_game(spec).num_players(), seed=8, max_decisions=14)
    for at in range(match.at):
        env = lab.env_at(match.id, at=at)
        assert str(env.game_state()) == lab.inspect(match.id, at=at).position
        for decision in match.decisions[at:]:
            state = env.game_state()
            assert env.agent_selection == f"player_{decision.seat}"
            env.step(
                next(
                    a
                    for a in state.legal_actions(decision.seat)
                    if state.action_to_move(a) == (decision.action, decision.amount)
                )
            )
        assert str(env.game_state()) == match.position


def test_other_environments_at_a_checkpoint_and_one_seed_everywhere(lab):
    match = finished(lab, "holdem", ["call", "call"], seed=3)
    state, plain = lab.env_at(match.id, at=2).game_state(), aec_env("holdem")
    plain.reset(seed=3)
    assert str(plain.game_state()) == lab.inspect(match.id, at=0).position
    assert np.array_equal(
        lab.env_at(match.id, at=2, kind="gym", opponent="equity").get_observation(), state.observation_array(0)
    )
    assert lab.env_at(match.id, at=2, kind="parallel").get_observation()["player_0"]["action_mask"].any()


def test_a_gif_has_a_frame_for_each_checkpoint(lab, tmp_path):
    match = finished(lab, "chess", max_decisions=9)
    for options, count in [({}, 10), ({"first": 3, "last": 5, "seat": 1}, 3), ({"first": 9}, 1)]:
        lab.write_gif(match.id, tmp_path / "game.gif", **options)
        with Image.open(tmp_path / "game.gif") as gif:
            assert (gif.format, gif.n_frames, gif.size) == ("GIF", count, (480, 512))


def test_a_long_match_is_replayed_and_exported_in_bounded_memory(lab):
    class Sink(io.TextIOBase):
        size = 0

        def write(self, text):
            self.size += len(text)

    match, sink = finished(lab, "prisoners_dilemma(rounds=5000)"), Sink()
    tracemalloc.start()
    lab.replay(match.id).write_json(sink)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sink.size > 4_500_000 and peak < 3_000_000
    short, text = finished(lab, "holdem"), io.StringIO()
    short.write_json(text)
    assert json.loads(text.getvalue()) == short.to_dict()
