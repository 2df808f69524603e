"""Strategy seats: their failures, their identity, and whose code may run."""

import gc
import shutil
import subprocess
import sys

import pytest
from sb3_contrib import MaskablePPO

from gamelab.envs import Choice, Opponent, load_game
from gamelab.lab import AttemptReused, Lab, SeatRefused
from gamelab.wrappers import sb3_env, sb3_player
from tests.lab.matches.helpers import content, counting, finished, rewrite_head, rewrite_step

MODULE = """
import pathlib
pathlib.Path({marker!r}).touch()
def play(view, moves, memory, limits):
    return moves[0]
"""


def model(seed):
    return MaskablePPO("MlpPolicy", sb3_env("kuhn_poker", 2), seed=seed)


@pytest.mark.parametrize(
    ("player", "reason"),
    [
        (lambda *_: 1 / 0, "raised ZeroDivisionError"),
        (lambda *_: sys.exit(3), "raised SystemExit"),
        (lambda *_: "e2e5", "'e2e5' is not a legal move"),
        (lambda *_: "\ud800", "is not a legal move"),
        (lambda *_: {"e7e5": 10**400}, "invalid decision"),
        (lambda *_: None, "None is not a legal move"),
        (lambda *_: ("e7e5", object()), "must be JSON values"),
    ],
)
@pytest.mark.parametrize("command", ["step", "run"])
def test_a_seat_that_raises_or_returns_nonsense_ends_the_match_with_its_reason(lab, command, player, reason):
    match = lab.step(lab.create("chess", ["random", player]).id, revision=0)
    match = getattr(lab, command)(match.id, revision=match.revision)
    assert (match.status, len(match.decisions)) == ("failed", 1) and reason in match.reason
    assert lab.replay(match.id) == match


class Alternating:
    def __init__(self):
        self.turns = 0

    def choose(self, view, moves, memory, limits):
        self.turns += 1
        return moves[self.turns % 2]


def test_a_class_keeps_its_attributes_from_one_lab_to_the_next(lab, path):
    match = lab.create("prisoners_dilemma(rounds=3)", [Alternating, "tit_for_tat"])
    while match.status == "ready":
        with Lab(path) as other:
            match = other.step(match.id, revision=match.revision)
    assert [d.action for d in match.decisions if d.seat == 0] == ["defect", "cooperate", "defect"]


def test_a_changed_model_file_is_refused_before_it_is_loaded(lab, tmp_path, monkeypatch):
    file, moved = tmp_path / "model.zip", tmp_path / "moved.zip"
    model(0).save(file)
    match = lab.pause(lab.create("kuhn_poker", [f"sb3(path={file})", "random"]).id, revision=0)
    assert len(match.to_dict()["identities"][0]) == 64
    shutil.copy(file, moved)
    model(1).save(file)
    with monkeypatch.context() as patch, pytest.raises(SeatRefused, match="its model has changed"):
        patch.setattr(sb3_player, "_load", None)
        lab.resume(match.id, revision=match.revision)
    with pytest.raises(SeatRefused, match="its model has changed"):
        lab.resume(match.id, revision=match.revision, seats={0: f"sb3(path={file})"})
    done = lab.resume(match.id, revision=match.revision, seats={0: f"sb3(path={moved})"})
    assert done.status == "completed" and sum(done.decisions[0].weights.values()) == pytest.approx(1)


def test_a_model_in_memory_that_has_learned_since_is_refused(lab):
    agent = MaskablePPO("MlpPolicy", sb3_env("kuhn_poker", 2), n_steps=8, batch_size=16)
    first, second = lab.create_many("kuhn_poker", [agent, "random"], [0, 1])
    assert lab.run(first.id, revision=0).status == "completed"
    agent.learn(16)
    with pytest.raises(SeatRefused, match="its model has changed"):
        lab.run(second.id, revision=0)


def test_an_object_from_another_process_must_be_supplied_again(lab, path):
    script = "from gamelab.lab import Lab\ndef bot(v, m, *_): return m[0]\n"
    script += f"Lab({str(path)!r}).create('kuhn_poker', [bot, 'random'])"
    subprocess.run([sys.executable, "-c", script], check=True)

    def bot(view, moves, memory, limits):
        return moves[0]

    with pytest.raises(SeatRefused, match="this process does not hold"):
        lab.run("1", revision=0)
    with pytest.raises(SeatRefused, match="Branch the match to change a seat"):
        lab.run("1", revision=0, seats=[counting, None])
    bot.__qualname__ = "bot"
    assert lab.run("1", revision=0, seats=[bot, None]).status == "completed"


def test_a_strangers_database_runs_none_of_its_seats_code(path, tmp_path, monkeypatch):
    marker, calls, spec = tmp_path / "imported", [], "python(target=their_bot:play)"
    (tmp_path / "their_bot.py").write_text(MODULE.format(marker=str(marker)))
    model(0).save(tmp_path / "model.zip")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "stranger"))
    with Lab(path) as theirs:
        players = [spec, f"sb3(path={tmp_path / 'model.zip'})", lambda *_: calls.append(1)]
        matches = [theirs.create("kuhn_poker", [player, "random"]) for player in players]
        paused = [theirs.pause(theirs.branch(match.id, revision=0).id, revision=0) for match in matches]
        harmless = theirs.create("holdem", ["equity", "random"], seed=0)
    marker.unlink()
    del sys.modules["their_bot"]
    monkeypatch.setattr(sb3_player, "_read", calls.append)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "me"))
    with Lab(path) as lab:
        lab.create("kuhn_poker", [counting, "random"])  # so that this user has a key
        for match, resting in zip(matches, paused, strict=True):
            assert lab.inspect(match.id) == lab.replay(match.id) and lab.env_at(match.id, kind="gym")
            branch = lab.branch(match.id, revision=0, seats={1: counting})
            for command, target in [(lab.run, match), (lab.step, match), (lab.resume, resting), (lab.run, branch)]:
                with pytest.raises(SeatRefused, match="another user chose it"):
                    command(target.id, revision=target.revision)
                assert lab.inspect(target.id) == target
        assert content(lab.run(harmless.id, revision=0)) == content(finished(lab, "holdem", ["equity", "random"]))
        assert not marker.exists() and not calls
        assert lab.run(matches[0].id, revision=0, seats={0: spec}).status == "completed" and marker.exists()
    assert (tmp_path / "me" / "gamelab" / "key").stat().st_mode & 0o077 == 0
    del sys.modules["their_bot"]


@pytest.mark.parametrize(
    "output",
    [
        ZeroDivisionError,
        None,
        Choice(9),
        Choice(0, {"a": 1}),
        Choice(0, "{"),
        Choice(0, weights={"pass": float("nan")}),
    ],
)
def test_an_opponent_class_that_misbehaves_fails_its_match_and_leaves_it_readable(lab, output):
    class Odd(Opponent):
        name = "odd"

        def decide(self, *arguments):
            if output is ZeroDivisionError:
                raise output
            return output

    match = finished(lab, "kuhn_poker", [Odd(load_game("kuhn_poker")), "random"])
    assert lab.replay(match.id).status == "failed"


def test_any_text_in_memory_comes_back(lab):
    match = finished(lab, "kuhn_poker", [lambda *_: ("bet", "a\udc80b", "c\udc80"), "random"])
    assert (lab.replay(match.id).decisions[0].memory, match.decisions[0].explanation) == ("a\udc80b", "c?")


def test_a_seal_holds_for_one_match_and_the_memories_that_its_seat_returned(lab, path):
    mine, other = lab.create_many("prisoners_dilemma(rounds=3)", [Alternating, "random"], [1, 2])
    copied = lab._reader.record(mine.id).head.seals
    rewrite_head(lab, other, lambda head: head.but(seals=copied))
    for _ in range(3):
        mine = lab.step(mine.id, revision=mine.revision)
    rewrite_step(path, mine, 1, lambda step: step.but(memory='{"memory":null,"attributes":{"turns":7}}'))
    with Lab(path) as reopened:
        for match in (other, mine, reopened.branch(mine.id, revision=mine.revision, at=1)):
            with pytest.raises(SeatRefused, match="has changed its record"):
                reopened.run(match.id, revision=match.revision)


def test_a_key_does_not_fit_another_model(lab):
    lab.create("kuhn_poker", [model(0), "random"], attempt_key="k")
    assert lab.create("kuhn_poker", [model(0), "random"], attempt_key="k").id == "1"
    with pytest.raises(AttemptReused):
        lab.create("kuhn_poker", [model(1), "random"], attempt_key="k")


def test_a_later_lab_in_the_same_program_finds_an_object_and_refuses_its_namesake(path):
    def always(move):
        return lambda *_: move

    Lab(path).create("kuhn_poker", [always("bet"), "random"])
    gc.collect()
    with Lab(path) as lab:
        with pytest.raises(SeatRefused, match="supplied player is another"):
            lab.run("1", revision=0, seats={0: always("pass")})
        assert lab.run("1", revision=0).decisions[0].action == "bet"
