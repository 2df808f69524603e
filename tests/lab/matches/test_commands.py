"""Receipts, revisions, runs, principals and limits."""

import contextlib
import pickle

import numpy as np
import pytest

from examples.custom_game import Race
from gamelab.envs import GameType, IllegalAction, SpecError, aec_env, load_game
from gamelab.lab import AttemptReused, Conflict, Lab, NotFound, StorageError
from gamelab.lab.matches.database import Database
from gamelab.lab.matches.draft import Draft
from gamelab.lab.matches.playout import Playout
from tests.lab.matches.helpers import LONG, Gate, act, content, counting, eventually, finished, sql, working
from tests.support import FAMILIES, NO_DECISIONS, over, play


def test_a_match_keeps_everything_about_each_decision(lab, path):
    def mixed(view, moves, memory, limits):
        return {"pass": 1, "bet": 3}, {"seen": view["card"]}, "why"

    match = lab.create("kuhn_poker", ["human", mixed], seed=7, max_decisions=9)
    match = lab.run(match.id, revision=act(lab, match, "bet").revision)
    with Lab(path) as again:
        stored = again.inspect(match.id).to_dict()
    assert stored == match.to_dict()
    assert (stored["game"], stored["version"], stored["seed"], stored["origin"]) == (
        "kuhn_poker(players=2)",
        0,
        7,
        {"kind": "created"},
    )
    assert (stored["seats"][0], stored["limits"]["decisions"]) == ("human", 9)
    state = load_game("kuhn_poker").state_after(stored["start"]["chance"])
    assert stored["start"]["position"] == str(state)
    for decision in match.decisions:
        assert decision.observation == state.view(decision.seat)
        state.apply_move(decision.action)
        assert decision.position == str(state)
    assert (decision.memory, decision.explanation) == ({"seen": state.view(1)["card"]}, "why")
    assert decision.weights == {"pass": 0.25, "bet": 0.75}
    assert (match.status, match.reason, match.returns) == ("completed", state.terminal_reason(), state.returns())


@over([*FAMILIES, *NO_DECISIONS])
def test_stepping_running_and_running_many_play_the_same_match(lab, spec):
    seats = [counting] + ["random"] * (load_game(spec).num_players() - 1)
    stepped, *others = lab.create_many(spec, seats, [3, 3, 3], max_decisions=40)
    while stepped.status == "ready":
        before, stepped = stepped, lab.step(stepped.id, revision=stepped.revision)
        assert (len(stepped.decisions), stepped.revision) == (before.at + 1, before.revision + 1)
    for match in others if spec in NO_DECISIONS else [lab.run(others[0].id, revision=0), *lab.run_many(others[1:])]:
        assert content(match) == content(stepped) == content(lab.replay(match.id))


def test_a_repeated_request_gets_its_first_receipt_however_much_has_happened(lab, path):
    def script(lab):
        made = lab.create("chess", ["human", "random"], attempt_key="create")
        moved = lab.act(made.id, seat=0, action="e2e4", revision=0, attempt_key="act")
        stepped = lab.step(made.id, revision=moved.revision, attempt_key="step")
        paused = lab.pause(made.id, revision=stepped.revision, attempt_key="pause")
        resumed = lab.resume(made.id, revision=paused.revision, attempt_key="resume")
        again = lab.act(made.id, seat=0, action="d2d3", revision=resumed.revision, attempt_key="again")
        ran = lab.run(made.id, revision=again.revision, attempt_key="run")
        branch = lab.branch(made.id, revision=ran.revision, at=1, attempt_key="branch")
        stopped = lab.stop(made.id, revision=ran.revision, attempt_key="stop")
        many = lab.run_many(lab.create_many("holdem", ["call", counting], [None] * 3, attempt_key="m"), attempt_key="r")
        return [each.to_dict() for each in (made, moved, stepped, paused, resumed, again, ran, branch, stopped, *many)]

    first = script(lab)
    with Lab(path) as other:
        assert script(other) == script(lab) == first
    assert len(lab.matches()) == 5


def test_a_key_with_other_input_fails(lab):
    match = lab.create("holdem", ["human", "human"], seed=1, attempt_key="a")
    raised = lab.act(match.id, seat=1, action="raise", amount=300, revision=0, attempt_key="b")
    assert lab.act(int(match.id), seat=np.int64(1), action="raise", amount=300.0, revision=0, attempt_key="b") == raised
    for call in (
        lambda: lab.create("holdem", ["human", "human"], seed=2, attempt_key="a"),
        lambda: lab.create("holdem", ["human", "call"], seed=1, attempt_key="a"),
        lambda: lab.create("holdem", ["human", "human"], seed=1, max_decisions=5, attempt_key="a"),
        lambda: lab.act(match.id, seat=1, action="raise", amount=301, revision=0, attempt_key="b"),
        lambda: lab.stop(match.id, revision=1, attempt_key="b"),
    ):
        with pytest.raises(AttemptReused):
            call()
    assert lab.matches() == [raised]


@pytest.mark.parametrize("revision", [0, 2, None, "1", True])
def test_every_change_needs_exactly_the_current_revision(lab, revision):
    ready = act(lab, lab.create("chess", ["human", "random"]), "e2e4")
    paused = lab.pause(lab.create("chess", ["human", "random"]).id, revision=0)
    calls = [(command, ready, {}) for command in ("step", "run", "branch", "pause", "stop", "delete")]
    for command, match, options in [*calls, ("resume", paused, {}), ("act", ready, {"seat": 0, "action": "d2d4"})]:
        with pytest.raises(Conflict, match="the match is at revision 1"):
            getattr(lab, command)(match.id, revision=revision, **options)
    assert lab.matches() == [paused, ready]


def test_an_illegal_act_changes_nothing_and_leaves_its_key_unused(lab):
    match = lab.create("holdem", ["call", "human"], seed=0)
    for seat, action, amount in [
        (1, "raise", 199),
        (1, "raise", 200.5),
        (1, "shove", None),
        (1, 1, None),
        (0, "call", None),
    ]:
        with pytest.raises(IllegalAction):
            lab.act(match.id, seat=seat, action=action, amount=amount, revision=0, attempt_key="k")
    with pytest.raises(Conflict, match="waiting for the human in seat 1"):
        lab.step(match.id, revision=0)
    assert lab.inspect(match.id) == match
    assert lab.act(match.id, seat=1, action="call", revision=0, attempt_key="k").at == 1


def test_no_lock_is_held_while_a_seat_thinks_and_the_commit_looks_again(lab, path):
    def meddler(view, moves, memory, limits):
        with Lab(path) as other:
            other.stop(match.id, revision=0)
        return moves[0]

    match = lab.create("chess", [meddler, "random"])
    with pytest.raises(Conflict, match="moved on to revision 1"):
        lab.step(match.id, revision=0)
    assert (lab.inspect(match.id).status, lab.inspect(match.id).at) == ("stopped", 0)


def test_a_duplicate_that_commits_first_supplies_the_receipt(lab, path):
    calls = []

    def echo(view, moves, memory, limits):
        calls.append(len(calls))
        if len(calls) == 1:
            with Lab(path) as other:
                other.step(match.id, revision=0, attempt_key="k")
            return "a2a3"
        return "h2h3"

    match = lab.create("chess", [echo, "human"])
    assert [decision.action for decision in lab.step(match.id, revision=0, attempt_key="k").decisions] == ["h2h3"]
    assert act(lab, lab.inspect(match.id), "e7e5").position == str(play("chess", "h2h3", "e7e5"))


@pytest.mark.parametrize("stored", [False, True])
def test_repeating_a_request_settles_an_uncertain_commit(lab, path, monkeypatch, stored):
    match, transaction = lab.create("chess", ["human", "human"]), Database.transaction

    @contextlib.contextmanager
    def failing(self, wrap, *, write=False):
        with transaction(self, wrap, write=write) as connection:
            yield connection
            if write and not stored:
                raise StorageError("lost before the commit")
        if write:
            raise StorageError("lost after the commit")

    with monkeypatch.context() as patch, pytest.raises(StorageError) as caught:
        patch.setattr(Database, "transaction", failing)
        lab.act(match.id, seat=0, action="e2e4", revision=0)
    assert lab.inspect(match.id).at == stored == sql(path, "SELECT count(*) - 1 FROM attempts")[0][0]
    settled = lab.act(match.id, seat=0, action="e2e4", revision=0, attempt_key=caught.value.attempt_key)
    assert settled == lab.replay(match.id) and (settled.at, settled.revision) == (1, 1)


@pytest.mark.parametrize(("command", "status"), [("pause", "paused"), ("stop", "stopped")])
def test_naming_the_run_halts_it_keeps_its_decisions_and_fences_its_worker(lab, path, command, status):
    match = lab.create(LONG, [gate := Gate(), "random"])
    with working(path, "run", match, gate, attempt_key="run") as future:
        seen = lab.inspect(match.id)
        assert (seen.status, seen.run_revision) == ("running", seen.revision)
        assert lab.run(match.id, revision=0, attempt_key="run") == seen  # a duplicate starts no second worker
        gate.permits.release(2)
        eventually(lambda: lab.inspect(match.id).at, lambda at: at == 4)
        with pytest.raises(Conflict):
            getattr(lab, command)(match.id, revision=seen.revision)
        with pytest.raises(Conflict, match="running"):
            lab.delete(match.id, revision=lab.get(match.id).revision)
        halted = getattr(lab, command)(match.id, revision=seen.revision, run_revision=seen.run_revision)
    assert (halted.status, halted.at, halted.run_revision, gate.calls) == (status, 4, None, 3)
    assert future.result() == halted == lab.inspect(match.id) == lab.run(match.id, revision=0, attempt_key="run")


def test_an_old_run_can_neither_publish_nor_be_halted_after_a_resume(lab, path):
    match = lab.create(LONG, [gate := Gate(), "random"])
    with working(path, "run", match, gate) as old:
        seen = lab.inspect(match.id)
        paused = lab.pause(match.id, run_revision=seen.run_revision, attempt_key="pause")
        with working(path, "resume", paused, gate):
            for revision in (seen.revision, lab.get(match.id).revision, None):
                with pytest.raises(Conflict, match="not the current run"):
                    lab.stop(match.id, revision=revision, run_revision=seen.run_revision)
            assert lab.pause(match.id, run_revision=seen.run_revision, attempt_key="pause") == paused
            gate.permits.release()  # the longest waiter is the old worker
            assert old.result(60) == paused
            current = lab.inspect(match.id)
            assert (current.status, current.at) == ("running", 0)
            lab.stop(match.id, run_revision=current.run_revision)


def test_a_dead_run_shows_as_interrupted_and_only_resume_continues_it(lab, path, monkeypatch):
    match, decide = lab.create("prisoners_dilemma(rounds=400)", [counting, "random"], seed=1), Draft.decide

    def dying(self, seat, player):
        if self.playout.decisions == 500:
            raise KeyboardInterrupt
        decide(self, seat, player)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Draft, "decide", dying)
        lab.run(match.id, revision=0, attempt_key="run")
    found = lab.inspect(match.id)
    assert (found.status, found.reason, found.run_revision) == ("paused", "interrupted", None)
    assert (lab.matches(status="paused"), lab.matches(status="running")) == ([found], [])
    assert sql(path, "SELECT status FROM matches") == [("running",)]  # reading wrote nothing
    for command in (lab.run, lab.step):
        with pytest.raises(Conflict, match="resume it"):
            command(match.id, revision=found.revision)
    resumed = lab.resume(match.id, revision=found.revision)
    assert content(resumed) == content(finished(lab, match.game, [counting, "random"], seed=1))
    assert lab.run(match.id, revision=0, attempt_key="run") == found


def test_another_principal_sees_and_changes_nothing(lab, path):
    match = lab.create("chess", ["human", "random"], attempt_key="k")
    with Lab(path, principal="other") as other:
        assert other.matches() == []
        for read in (other.inspect, other.replay, other.env_at, other.get, other.frames):
            with pytest.raises(NotFound):
                read(match.id)
        for command in (other.step, other.run, other.resume, other.pause, other.stop, other.branch, other.delete):
            with pytest.raises(NotFound):
                command(match.id, revision=0)
        assert other.create("chess", ["human", "random"], attempt_key="k").id != match.id
    assert lab.matches() == [match]


def test_reading_and_refusals_create_and_change_nothing(tmp_path):
    with Lab(tmp_path / "absent" / "lab.db") as lab:
        assert lab.matches() == []
        for call in (
            lab.inspect,
            lab.replay,
            lambda id: lab.delete(id, revision=0),
            lambda id: lab.stop(id, revision=0),
        ):
            for id in ("1", "nonsense", None, 10**30):
                with pytest.raises(NotFound):
                    call(id)
        for seats in (["human"], "human", ["human", None], ["human", "equity"]):
            with pytest.raises(SpecError):
                lab.create("chess", seats)
    assert list(tmp_path.iterdir()) == []
    (path := tmp_path / "lab.db").touch()
    with Lab(path) as lab:
        assert lab.matches() == [] and path.stat().st_size == 0
        match = finished(lab, "holdem")
    before = path.read_bytes()
    with Lab(path) as lab:
        assert lab.inspect(match.id) == lab.replay(match.id) == lab.matches()[0] == pickle.loads(pickle.dumps(match))
        lab.env_at(match.id, at=0)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_limits_truncate_or_pause_with_their_reason(lab):
    cut = finished(lab, "chess", max_decisions=5)
    assert (cut.status, cut.reason, cut.at, cut.returns) == ("truncated", "decision_limit", 5, [0, 0])
    full = finished(lab, "chess", max_bytes=2000)
    assert (full.status, full.reason) == ("truncated", "byte_limit") and 0 < full.at < 15
    assert lab.replay(full.id) == full
    slow = finished(lab, LONG, max_seconds=0.01)
    assert (slow.status, slow.reason) == ("paused", "time_limit")
    assert lab.resume(slow.id, revision=slow.revision).at > slow.at
    mate = act(lab, lab.create("chess", ["human", "human"], max_decisions=4), "f3", "e5", "g4", "Qh4")
    assert (mate.status, mate.reason) == ("completed", "checkmate")


def test_an_outcome_is_kept_apart_from_the_rules(lab):
    match = act(lab, lab.create("chess", ["human", "human"]), "e4")
    with pytest.raises(SpecError, match="a return for each of 2 seats"):
        lab.stop(match.id, revision=1, outcome={"reason": "resignation", "returns": [1]})
    lab.stop(match.id, revision=1, outcome={"reason": "resignation", "returns": [1, -1]})
    match = lab.replay(match.id)
    assert (match.status, match.returns, match.outcome) == (
        "stopped",
        [0, 0],
        {"reason": "resignation", "returns": [1, -1]},
    )


def test_deleting_leaves_branches_whole_and_a_retry_cannot_bring_a_match_back(lab, path):
    match = lab.run(lab.create("holdem", ["call", "call"], attempt_key="make").id, revision=0)
    branch, played = lab.branch(match.id, revision=match.revision), list(match.decisions)
    for _ in range(2):
        lab.delete(match.id, revision=match.revision, attempt_key="delete")
    with pytest.raises(NotFound):
        lab.create("holdem", ["call", "call"], attempt_key="make")
    assert lab.matches() == [branch] and lab.replay(branch.id).decisions == played
    lab.delete(branch.id, revision=branch.revision)
    assert [sql(path, f"SELECT count(*) FROM {table}") for table in ("matches", "steps", "setups")] == [[(0,)]] * 3


def test_lists_filter_and_page(lab):
    hands = lab.create_many("holdem", ["call", "equity(samples=5)"], range(450))
    lab.run_many(hands[:300])
    small, chess = lab.create("holdem(stack=500)", ["human", counting]), lab.create("chess", ["human", "greedy"])
    branch, everything = lab.branch(chess.id, revision=0), lab.matches()
    ids = [str(number) for number in range(453, 0, -1)]
    assert [m.id for m in everything] == ids == [m.id for m in reversed(everything)][::-1]
    assert [everything[i].id for i in (0, 199, 200, -1)] == ["453", "254", "253", "1"]
    assert [m.id for m in everything[430:150:-7]] == ids[430:150:-7]
    filters = [
        {"game": "holdem"},
        {"status": "completed"},
        {"player": "equity"},
        {"player": "equity(raise_above=0.65,samples=5)"},
        {"player": "equit"},
        {"limit": 250},
    ]
    assert [len(list(lab.matches(**each))) for each in filters] == [451, 300, 450, 450, 0, 250]
    assert lab.matches(game="holdem(stack=500)") == lab.matches(player="human", game="holdem") == [small]
    assert lab.matches(origin="branch") == [branch]
    with pytest.raises(SpecError, match="status must be one of"):
        lab.matches(status="done")


def test_a_match_starts_from_an_environment_or_a_state(lab):
    env = aec_env("holdem")
    env.reset(seed=0)
    env.step(3)
    for start in (env, env.game_state()):
        match = lab.create(start, ["call", "call"])
        assert (match.position, match.decisions[0].amount) == (str(env.game_state()), 300)
        assert lab.run(match.id, revision=match.revision).status == "completed"


def test_a_game_that_is_not_registered_plays_here_and_is_shown_elsewhere(lab, path):
    class Private(Race):
        game_type = GameType(**{**vars(Race.game_type), "short_name": "private_race"})

    match = finished(lab, Private())
    assert lab.replay(match.id).verified
    with Lab(path) as other:
        assert not other.replay(match.id).verified and content(other.inspect(match.id)) == content(match)


def test_a_key_fits_one_list_of_matches(lab):
    made = lab.create_many("kuhn_poker", ["random", "random"], [1, 2], attempt_key="k")
    lab.run_many(made, attempt_key="r")
    for seeds in ([1], [1, 2, 3], [2, 1]):
        with pytest.raises(AttemptReused):
            lab.create_many("kuhn_poker", ["random", "random"], seeds, attempt_key="k")
    with pytest.raises(AttemptReused):
        lab.run_many(made[:1], attempt_key="r")
    assert len(lab.matches()) == 2


def test_playing_from_receipts_replays_nothing(lab, monkeypatch):
    match = lab.create("prisoners_dilemma(rounds=20)", ["human", "tit_for_tat"])
    monkeypatch.setattr(Playout, "follow", None)
    while match.status == "ready":
        match = lab.act(match.id, seat=0, action=match.seen_by(0).legal_moves[0], revision=match.revision)
        match = lab.run(match.id, revision=match.revision) if match.status == "ready" else match
    assert match.returns == [60, 60]


def test_a_starting_state_is_kept_whole_or_refused(lab):
    with pytest.raises(SpecError, match="first 3 decisions do not fit"):
        lab.create(play("chess", "e4", "e5", "d4"), ["human", "human"], max_decisions=2)
    state = play("prisoners_dilemma")
    state.apply_move("defect", seat=1)
    assert act(lab, lab.create(state, ["human", "human"]), "cooperate").returns == [0, 5]


def test_bad_arguments_are_named_and_change_nothing(lab):
    match = lab.create("chess", ["random", "random"])
    for call, words in [
        (lambda: lab.run_many(["1"]), "takes matches"),
        (lambda: lab.run_many(match), "matches must be a list"),
        (lambda: lab.create_many("chess", ["human", "human"], 5), "seeds must be a list"),
        (lambda: lab.create("chess", ["human", "human"], max_decision=3), "Did you mean 'max_decisions'"),
        (lambda: lab.run(match.id, revision=0, progress=3), "progress must be"),
        (lambda: lab.write_gif(match.id, None), "path must be text"),
        (lambda: lab.matches(game="ches"), "Did you mean 'chess'"),
        (lambda: lab.matches(origin="made"), "origin must be"),
        (lambda: pickle.dumps(lab.inspect(match.id, seat=0)), "Send its to_dict"),
    ]:
        with pytest.raises(SpecError, match=words):
            call()
    assert lab.matches() == [match]


def test_run_many_passes_over_matches_that_ended_as_they_were_made(lab):
    made = [lab.create(f"holdem(stack={stack})", ["call", "call"], seed=0) for stack in (500, 50, 500)]
    assert [match.status for match in made] == ["ready", "completed", "ready"]
    assert [(match.id, match.status) for match in lab.run_many(made)] == [(match.id, "completed") for match in made]


def test_a_game_that_its_spec_would_not_load_again_is_refused(lab):
    class Changed(Race):
        def __init__(self, goal=5, twist=None):
            super().__init__(goal=goal)

    with pytest.raises(SpecError, match="lacks twist"):
        lab.create(Changed(6, 1), ["random", "random"])
    with pytest.raises(SpecError, match="registered to another class"):
        lab.create(Changed(6), ["random", "random"])
