"""Making, running, halting and reading tournaments in one process."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import apsw
import numpy as np
import pytest

from gamelab.envs import SpecError, load_game, load_opponent
from gamelab.envs.opponents.uniform import Uniform
from gamelab.lab import (
    AttemptReused,
    Conflict,
    Damaged,
    Lab,
    NotFound,
    SeatRefused,
    StorageError,
    evaluate,
    solve,
)
from gamelab.lab.tournaments import runner
from tests.lab.matches.helpers import Gate, counting, eventually, sql, sqlite_steps
from tests.lab.matches.test_file import FIXTURES
from tests.lab.tournaments import players
from tests.lab.tournaments.running import everything, finished, run

DILEMMA = "prisoners_dilemma(rounds=40)"


@pytest.mark.parametrize(
    ("game", "first", "opening"),
    [("holdem", "call", None), ("tic_tac_toe", "random", None), (DILEMMA, "tit_for_tat", 3), ("kuhn_poker", "nash", 1)],
)
def test_two_competitors_play_the_games_of_evaluate(lab, game, first, opening):
    tournament = finished(lab, game, {"a": first, "b": "random"}, pairs=30, seed=5, opening=opening)
    expected = evaluate(game, first, "random", pairs=30, seed=5, opening=opening)
    (ours,) = (standing for standing in tournament.standings if standing.name == "a")
    assert (ours.mean, ours.low, ours.high) == pytest.approx((expected.mean, expected.low, expected.high))


def test_a_round_robin_swaps_seats_over_one_deal_and_its_fixtures_are_matches(lab):
    tournament = finished(lab, "holdem", ["random", "call", "random"], pairs=4)
    assert (tournament.status, tournament.played, tournament.total) == ("completed", 24, 24)
    assert tournament.competitors == ["random", "call", "random #2"]
    between = tournament.fixtures("random #2", "call")
    assert [each.seats for each in between] == [["call", "random #2"], ["random #2", "call"]] * 4
    deals = [lab.inspect(each.id, at=0).position for each in between]
    assert deals[::2] == deals[1::2] and len(set(deals)) == 4
    assert [lab.replay(each.id).returns for each in between] == [each.returns for each in between]
    assert (len(tournament.fixtures("call")), between[-1], len(lab.matches(origin="fixture"))) == (
        16,
        [*between][7],
        24,
    )
    own = [each.returns[each.seats.index("call")] for each in tournament.fixtures("call")]
    assert {s.name: s.mean for s in tournament.standings}["call"] == pytest.approx(sum(own) / 16)
    assert lab.inspect_tournament(tournament.id) == tournament == lab.tournaments()[0]


def test_a_gauntlet_of_three_seats_rotates_both_sides(lab):
    field = {"a": "random", "b": "random", "c": "random"}
    tournament = finished(lab, "kuhn_poker(players=3)", field, pairs=1, gauntlet=True)
    assert " ".join("".join(each.seats) for each in tournament.fixtures()) == (
        "abb bab bba baa aba aab acc cac cca caa aca aac"
    )


def test_failed_and_incomplete_games_are_listed_apart(lab):
    tournament = finished(lab, competitors=[players.fragile, "random"], pairs=40, max_decisions=2)
    failed, cut = tournament.fixtures(status="failed"), tournament.fixtures(status="incomplete")
    assert {each.blame for each in failed} == {"fragile"} and all("no idea" in each.reason for each in failed)
    assert {(each.reason, each.returns) for each in cut} == {("decision_limit", None)}
    assert (tournament.results.failed, tournament.results.incomplete) == (len(failed), len(cut))


def test_an_sprt_stops_at_the_same_pair_however_the_run_is_cut(lab):
    settings = {"pairs": 5000, "sprt": (np.int64(0), np.float64(100)), "seed": 1}
    whole = finished(lab, "tic_tac_toe", ["alphabeta(depth=1)", "random"], **settings)
    cut = lab.tournament("tic_tac_toe", ["alphabeta(depth=1)", "random"], **settings)
    while cut.status != "completed":
        cut = run(lab, cut, seconds=1e-6)
    assert (whole.reason, whole.results.sprt.verdict) == ("sprt", "H1") and whole.played < 500
    assert everything(lab, cut) == everything(lab, whole) and len(lab.matches()) == 2 * whole.played


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"pairs": 10**12}, "pairs must be"),
        ({"pairs": 10**6, "competitors": ["random"] * 100}, "9,900,000,000 games"),
        ({"competitors": ["random"]}, "2 to 128 players"),
        ({"competitors": ["random", "nosuch"]}, "Unknown opponent"),
        ({"competitors": {"a\n": "random", "b": "random"}}, "competitor's name"),
        ({"sprt": (0, 5)}, "SPRT tests Elo"),
        ({"sprt": {"elo": 5}}, "Unknown sprt setting"),
        ({"book": ["e4"]}, "book is for chess"),
        ({"analyses": ["luck"]}, "Unknown analysis"),
        ({"analyses": ["missing.formula:odds"]}, "missing.formula"),
        ({"analyses": ['formula(source="equity = 1"):equity']}, "Two analyses"),
        ({"max_moves": 3}, "Unknown limit"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_is_written(lab, path, settings, words):
    with pytest.raises(SpecError, match=words):
        lab.tournament(**{"game": "kuhn_poker", "competitors": ["random", "random"]} | settings)
    assert not path.exists()


def test_a_burst_pauses_on_its_budget_and_a_longer_fixture_gets_done(lab, monkeypatch):
    monkeypatch.setattr(runner, "BURST", 0.06)
    tournament, bursts = lab.tournament(DILEMMA, [players.slow, "random"], pairs=1, seed=0), []
    while (tournament := run(lab, tournament)).status != "completed":
        bursts.append((tournament.status, tournament.reason))
    assert set(bursts) == {("paused", "budget")} and len(bursts) >= 3
    whole = finished(lab, DILEMMA, [players.slow, "random"], pairs=1, how={"until_done": True})
    assert everything(lab, tournament) == everything(lab, whole)


def test_a_fixture_that_outlasts_its_own_limit_pauses_the_tournament_on_it(lab):
    tournament = finished(lab, DILEMMA, [players.slow, "random"], max_seconds=0.02)
    assert (tournament.status, tournament.reason, tournament.current.status) == ("paused", "time_limit", "paused")


def test_attempt_keys_return_the_first_receipt_and_revisions_must_be_current(lab, monkeypatch):
    def create(pairs=6):
        return lab.tournament("kuhn_poker", ["random", "nash"], pairs=pairs, attempt_key="make")

    monkeypatch.setattr("gamelab.lab.tournaments.playing.LEAST_SECONDS", 600)  # so a burst ends between fixtures
    ready = paused = create()
    for number in range(5):
        before, paused = paused, run(lab, paused, seconds=1e-6, attempt_key=f"burst {number}")
    done = run(lab, paused, attempt_key="rest")
    assert (paused.played, paused.results.pairs, done.results.pairs) == (5, 2, 6)
    assert create().to_dict() == ready.to_dict() and run(lab, paused, attempt_key="rest") == done
    assert run(lab, before, seconds=1e-6, attempt_key="burst 4").to_dict() == paused.to_dict()
    for repeat in (lambda: create(7), lambda: lab.create("chess", ["human"] * 2, attempt_key="make")):
        with pytest.raises(AttemptReused):
            repeat()
    for stale, words in (paused, "the tournament is at revision"), (done, "tournament that is completed"):
        with pytest.raises(Conflict, match=words):
            run(lab, stale)
    assert len(lab.tournaments()) == 1


def test_only_its_tournament_controls_a_fixture_but_anyone_may_branch_it(lab):
    tournament = finished(lab, DILEMMA, [players.slow, "random"], how={"seconds": 1e-6})
    match = tournament.current
    for command in lab.step, lab.run, lab.resume, lab.pause, lab.stop, lab.delete:
        with pytest.raises(Conflict, match="fixture of tournament 1"):
            command(match.id, revision=match.revision)
    branch = lab.branch(match.id, revision=match.revision)
    lab.delete_tournament(tournament.id, revision=tournament.revision)
    assert lab.run(branch.id, revision=branch.revision).status == "completed"
    assert (lab.tournaments(), [each.id for each in lab.matches()]) == ([], [branch.id])


class Paid(Uniform):
    """Notes how many decisions were on disk each time that it was asked."""

    trusted, sequential = False, True

    def __init__(self, game, lab):
        super().__init__(game)
        self.lab, self.stored = lab, []

    def decide(self, state, *arguments):
        self.stored.append([match.at for match in self.lab.matches(status="running")])
        return super().decide(state, *arguments)


def test_a_sequential_player_is_asked_only_when_all_before_is_durable(lab):
    paid = Paid(game := load_game("tic_tac_toe"), lab)
    tournament = finished(lab, game, {"a": load_opponent(paid, game, epsilon=0), "b": "random"}, pairs=1, opening=0)
    lengths = [lab.get(each.id).at for each in tournament.fixtures()]
    assert paid.stored == [[at] for seat in (0, 1) for at in range(seat, lengths[seat], 2)]
    assert tournament.results == finished(lab, game, {"a": "random", "b": "random"}, pairs=1, opening=0).results


def test_a_human_competitor_pauses_the_tournament_for_each_move(lab):
    tournament = finished(lab, competitors=["human", "random"], pairs=2)
    while tournament.status != "completed":
        assert (tournament.status, tournament.reason) == ("paused", "human")
        match = tournament.current
        lab.act(match.id, seat=match.actors[0], action="bet", revision=match.revision)
        tournament = run(lab, tournament)
    assert tournament.results.completed == 4


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("command", ["pause", "stop"])
def test_a_halted_run_cannot_publish(lab, path, monkeypatch, command, long):
    monkeypatch.setattr(runner, "LONG", 0 if long else 60)
    gate = Gate()
    ready = lab.tournament(DILEMMA, [gate, "random"], pairs=1, seed=0)
    with Lab(path) as other, ThreadPoolExecutor(1) as pool:
        future = pool.submit(run, other, ready)
        gate.permits.release(20)
        eventually(lambda: gate.calls, lambda calls: calls == 21)
        running = lab.inspect_tournament(ready.id)
        with pytest.raises(Conflict, match="running: pause it"):
            run(lab, running)
        halted = getattr(lab, f"{command}_tournament")(ready.id, run_revision=running.run_revision)
        kept = [match.summary() for match in lab.matches()]
        gate.permits.release(1000)
        assert future.result() == halted == lab.inspect_tournament(ready.id)
    assert [match.summary() for match in lab.matches()] == kept
    assert [match["status"] for match in kept] == [halted.status] * long
    if command == "pause":
        with pytest.raises(Conflict):
            run(lab, halted, progress=lambda _: lab.pause_tournament(ready.id, run_revision=running.run_revision))
        assert lab.inspect_tournament(ready.id).reason == "interrupted"


def test_a_run_that_dies_in_a_long_fixture_goes_on_from_its_last_decision(lab, monkeypatch):
    monkeypatch.setattr(runner, "LONG", 0)
    calls = []

    def player(*given):
        calls.append(None)
        if len(calls) == 30:
            raise GeneratorExit  # which nothing catches
        return players.slow(*given)

    with pytest.raises(GeneratorExit):
        finished(lab, DILEMMA, [player, "random"], pairs=1)
    dead = lab.inspect_tournament("1")
    assert (dead.reason, dead.current.reason) == ("interrupted", "interrupted") and dead.current.at > 0
    assert everything(lab, run(lab, dead)) == everything(lab, finished(lab, DILEMMA, [player, "random"], pairs=1))


def test_ctrl_c_pauses(lab):
    def interrupt(tournament):
        if tournament.played:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        finished(lab, pairs=5000, how={"progress": interrupt})
    (tournament,) = lab.tournaments()
    assert (tournament.status, tournament.reason) == ("paused", "requested") and tournament.played == len(lab.matches())


def test_another_principal_sees_nothing_and_reading_creates_nothing(lab, path):
    def sees_nothing(reader):
        assert reader.tournaments() == []
        for command in reader.run_tournament, reader.pause_tournament, reader.stop_tournament, reader.delete_tournament:
            with pytest.raises(NotFound, match="no tournament 1"):
                command("1", revision=0)

    sees_nothing(lab)
    assert not path.exists()
    lab.tournament("kuhn_poker", ["random", "nash"])
    with Lab(path, principal="other") as other:
        sees_nothing(other)


def test_code_runs_only_for_whoever_chose_it_or_supplies_it(lab, path, monkeypatch, tmp_path):
    tournament = lab.tournament("kuhn_poker", [counting, "random"], pairs=2, seed=0)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "someone else"))
    with Lab(path) as other:
        with pytest.raises(SeatRefused, match="Competitor 'counting'.*another user"):
            run(other, tournament)
        with pytest.raises(SeatRefused, match="supplied player is another"):
            run(other, tournament, competitors={"counting": players.slow})
        assert run(other, tournament, competitors={"counting": counting}).status == "completed"
        branch = other.branch("1", revision=other.get("1").revision, at=0)
        with pytest.raises(SeatRefused):
            other.run(branch.id, revision=branch.revision)


@pytest.mark.parametrize("change", ["tournaments SET plan = plan || ' '", "tournament_heads SET head = '[]'"])
def test_a_damaged_tournament_is_reported_and_can_be_deleted(lab, path, change):
    finished(lab)
    sql(path, f"UPDATE {change}")
    with pytest.raises(Damaged, match="Tournament 1"):
        lab.inspect_tournament("1")
    lab.delete_tournament("1", revision=0)
    assert sql(path, "SELECT count(*) FROM steps UNION ALL SELECT count(*) FROM setups") == [(0,), (0,)]


def test_a_version_1_file_is_read_unchanged_and_migrated_by_the_first_write(path):
    shutil.copyfile(FIXTURES / "version-1.sqlite", path)
    before = path.read_bytes()
    for mode in 0o444, 0o644:
        path.chmod(mode)
        with Lab(path) as lab:
            matches = [lab.replay(match.id).to_dict() for match in lab.matches()]
            assert lab.tournaments() == []
        assert path.read_bytes() == before
    with Lab(path) as lab, Lab(path) as earlier:
        with pytest.raises(StorageError, match="full"), lab._reader.store.writing():
            raise apsw.FullError
        assert sql(path, "PRAGMA user_version; SELECT 1 FROM sqlite_schema WHERE name = 'fixtures'") == [(1,)]
        tournament = finished(lab)
        assert sql(path, "PRAGMA user_version") == [(3,)] and earlier.tournaments() == [tournament]
        assert [lab.replay(match["id"]).to_dict() for match in matches] == matches


def test_a_reused_key_tells_policy_tables_apart(lab):
    def create(table):
        return lab.tournament("kuhn_poker", [table, "random"], attempt_key="make")

    solved = solve("kuhn_poker", iterations=10)
    table = dict(solved)
    assert create(table).id == create(dict(reversed(table.items()))).id
    for other in table | {"0": np.array([0.5, 0.5])}, solved:
        with pytest.raises(AttemptReused):
            create(other)


def test_fixtures_are_counted_without_reading_them(lab):
    tournament = lab.tournament("kuhn_poker", ["random"] * 3, pairs=2)
    while tournament.status != "completed":
        tournament = lab.run_tournament(tournament.id, revision=tournament.revision, seconds=1e-6)
        for names in [], ["random #2"], ["random", "random #3"]:
            expected = [each for each in tournament.fixtures() if {*names} <= {*each.seats}]
            assert len(tournament.fixtures(*names)) == len(expected) and tournament.fixtures(*names) == expected
            assert sqlite_steps(lab, lambda _, now=tournament, names=names: now.fixtures(*names)) == 0
    assert len(tournament.fixtures()) == len(lab.matches()) == 12


def test_a_field_with_many_pairings_commits_less_often(lab, monkeypatch):
    for name, value in {"TICK": 1e6, "LONG": 1e6, "MAX_JOB": 2, "PAIRINGS": 3}.items():
        monkeypatch.setattr(f"gamelab.lab.tournaments.runner.{name}", value)
    ready, seen = lab.tournament("kuhn_poker", ["random"] * 4, pairs=1), []
    lab.run_tournament(ready.id, revision=0, until_done=True, workers=1, progress=lambda now: seen.append(now.played))
    assert seen == [0, 6, 12]


def test_the_runner_of_a_gauntlet_is_ranked_below_whoever_beat_it(lab):
    field = {"mid": "alphabeta(epsilon=0.3)", "best": "alphabeta", "a": "random", "b": "random", "c": "random"}
    first, second, *_ = finished(lab, "tic_tac_toe", field, pairs=100, gauntlet=True).standings
    assert (first.name, second.name) == ("best", "mid") and first.mean < second.mean


def test_a_book_that_is_replayed_adds_no_evidence(lab):
    def played(players, pairs):
        book = ["7k/8/8/8/8/8/1R6/R5K1 w - - 0 1", "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "k7/8/8/8/8/8/8/KQ6 w - - 0 1"]
        return finished(lab, "chess", players, pairs=pairs, book=book, sprt=(0, 20)).results

    once, often = (played(["alphabeta(depth=4)", "alphabeta(depth=1)"], pairs) for pairs in (3, 45))
    assert often.sprt.verdict is None and "book started over" in " ".join(often.notes)
    for before, after in zip(once.standings, often.standings, strict=True):
        assert (after.mean, after.low, after.high) == pytest.approx((before.mean, before.low, before.high))
    assert often.cross_table[0].los == pytest.approx(once.cross_table[0].los)
    assert "book started over" not in " ".join(played(["greedy", "random"], 9).notes)
    forced = ["7k/5K2/8/6Q1/8/8/8/8 w - - 99 80", "1. e4"]  # the first line is always played alike
    assert "book started over" not in str(finished(lab, "chess", ["greedy", "greedy"], pairs=6, book=forced))


def test_no_output_replaces_a_lab(lab, path):
    tournament = finished(lab)
    for write in tournament.write_csv, tournament.write_html, solve("kuhn_poker", 1).save:
        with pytest.raises(SpecError, match="it is a database"):
            write(path)
    lab.close()
    with pytest.raises(SpecError, match="it is a database"):
        solve("kuhn_poker", 1).save(path)


def test_cooperation_is_counted_under_its_short_name(lab):
    game = "matrix(payoffs=[[[1,1],[5,0]],[[0,5],[3,3]]],actions=[D,C],rounds=4)"
    standings = finished(lab, game, ["always_defect", "grim"]).standings
    assert [each.style for each in standings] == [{"cooperation": 0}, {"cooperation": 0.25}]
