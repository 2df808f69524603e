"""The same results from one process, local workers, a Dask cluster, and runs that are killed."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import pytest

from gamelab.lab import Lab, LabError
from gamelab.lab.tournaments import runner
from tests.lab.matches.helpers import eventually
from tests.lab.tournaments import players
from tests.lab.tournaments.running import everything, finished, run
from tests.support import ROOT

psutil = pytest.importorskip("psutil")
FIELD = [players.signing, "random", "nash"]


@pytest.fixture(autouse=True)
def signed(tmp_path, monkeypatch):
    """Gives the ids of the other processes in which `signing` has played."""
    (folder := tmp_path / "ids").mkdir()
    monkeypatch.setenv("WORKER_IDS", str(folder))
    return lambda: sorted({int(file.name) for file in folder.iterdir()} - {os.getpid()})


def killing_one(signed):
    """A `progress` that kills a worker once two have played."""
    killed = []

    def progress(tournament):
        if len(signed()) == 2 and not killed and tournament.played < tournament.total / 2:
            killed.append(signed()[0])
            os.kill(killed[0], signal.SIGKILL)

    return progress, killed


def are_gone(ids):
    return not [each for each in psutil.process_iter(["status"]) if each.pid in ids and each.info["status"] != "zombie"]


def test_two_workers_give_the_results_of_one_though_one_is_killed(lab, signed):
    progress, killed = killing_one(signed)
    spread = finished(lab, competitors=FIELD, pairs=60, how={"workers": 2, "progress": progress})
    assert killed and are_gone(signed())
    assert everything(lab, spread) == everything(lab, finished(lab, competitors=FIELD, pairs=60))


@contextlib.contextmanager
def cluster(folder):
    """A scheduler and two worker processes that nothing restarts."""
    file, local = folder / "scheduler.json", ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
    worker = "worker", "--no-nanny", "--nthreads", "1", "--local-directory", str(folder)
    environment, started = os.environ | {"PYTHONPATH": str(ROOT)}, []
    try:
        for kind, *more in ("scheduler", "--port", "0"), worker, worker:
            command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", "--no-dashboard", *local, *more]
            started.append(subprocess.Popen([*command, "--scheduler-file", file], env=environment, cwd=folder))
        yield json.loads(eventually(lambda: file.exists() and file.read_text(), bool))["address"]
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(lab, signed, tmp_path):
    distributed = pytest.importorskip("distributed")
    progress, killed = killing_one(signed)
    with cluster(tmp_path) as address:
        with distributed.Client(address) as client:
            client.wait_for_workers(2, 120)
            client.run(finished_loading)
        spread = finished(lab, competitors=FIELD, pairs=100, how={"scheduler": address, "progress": progress})
    assert killed
    assert everything(lab, spread) == everything(lab, finished(lab, competitors=FIELD, pairs=100))


def finished_loading():
    """So that neither worker can finish the tournament while the other is still importing."""
    from gamelab.envs import load_game

    load_game("kuhn_poker").new_initial_state()


def test_a_bad_scheduler_address_changes_nothing(lab):
    pytest.importorskip("distributed")
    ready = lab.tournament("kuhn_poker", FIELD)
    with pytest.raises(LabError, match="Cannot reach the Dask scheduler"):
        run(lab, ready, scheduler="nosuch://127.0.0.1:1")
    assert lab.inspect_tournament(ready.id) == ready


@pytest.mark.parametrize(("workers", "pairs"), [(1, 80), pytest.param(2, 160, marks=pytest.mark.slow)])
def test_a_run_that_is_killed_ten_times_gives_the_same_results(lab, path, signed, workers, pairs):
    lab.tournament("kuhn_poker", FIELD, pairs=pairs, seed=0)
    command = [sys.executable, "-m", "tests.lab.tournaments.running", str(path), str(workers)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [["paused", "interrupted"]] * 10, done.stderr
    eventually(signed, are_gone)
    resumed = run(lab, lab.inspect_tournament("1"), workers=1)
    assert everything(lab, resumed) == everything(lab, finished(lab, competitors=FIELD, pairs=pairs))
    assert not list(path.parent.glob("*-run-*"))


@pytest.mark.slow
def test_a_fixture_that_always_kills_its_worker_is_a_recorded_failure(lab):
    killing = finished(lab, competitors=[players.deadly, "random"], pairs=8, how={"workers": 2, "until_done": True})
    raising = finished(lab, competitors=[players.fragile, "random"], pairs=8)
    assert [each.returns for each in killing.fixtures()] == [each.returns for each in raising.fixtures()]
    assert {each.reason for each in killing.fixtures(status="failed")} == {"its worker died each time it was played"}


@pytest.mark.slow
def test_workers_start_by_themselves_and_finish_long_fixtures_over_bursts(lab, signed, monkeypatch):
    game = "prisoners_dilemma(rounds=100)"
    whole = finished(lab, game, FIELD[:2], pairs=3)
    cut = lab.tournament(game, FIELD[:2], pairs=3, seed=0)
    while cut.status != "completed":
        cut = run(lab, cut, seconds=0.3, workers=1 if cut.played > 1 else 2)
    monkeypatch.setattr(runner, "WORTH", 0.1)
    monkeypatch.setattr(runner, "cores", lambda: 2)
    before, unasked = signed(), finished(lab, game, FIELD[:2], pairs=3, how={"until_done": True})
    assert before and signed() != before
    assert everything(lab, whole) == everything(lab, cut) == everything(lab, unasked)


def test_small_tournaments_and_objects_stay_in_this_process(lab, signed):
    assert finished(lab, competitors=FIELD, how={"until_done": True}).status == "completed"
    with pytest.warns(RuntimeWarning, match="without workers"):
        finished(lab, competitors=[lambda *given: players.signing(*given), "random"], how={"workers": 2})
    assert not signed()


UNGUARDED = """
from gamelab.lab import Lab

def first(view, moves, memory, limits):
    return moves[0]

with Lab("lab.db") as lab:
    t = lab.tournament("kuhn_poker", [{player}, "random"], pairs=5)
    print(lab.run_tournament(t.id, revision=0, workers=2).status, len(lab.tournaments()))
"""


@pytest.mark.slow
@pytest.mark.parametrize(("player", "command"), [("'nash'", ["mine.py"]), ("first", ["-c", "import mine"])])
def test_a_script_needs_no_main_guard(tmp_path, player, command):
    (tmp_path / "mine.py").write_text(UNGUARDED.format(player=player))
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, cwd=tmp_path)
    assert done.stdout == "completed 1\n", done.stderr


@pytest.mark.slow
def test_100_000_hands_run_in_flat_memory(path):
    sizes = []
    with Lab(path) as lab:
        how = {"workers": 1, "until_done": True, "progress": lambda _: sizes.append(psutil.Process().memory_info().rss)}
        assert finished(lab, "holdem", ["random", "call"], pairs=50_000, how=how).results.completed == 100_000
    assert max(sizes) - sizes[len(sizes) // 10] < 10 * 2**20
