"""The file: crashes, races, full and read-only disks, and its format."""

import json
import shutil
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import apsw
import pytest

from gamelab.lab import Lab, StorageError
from tests.lab.matches.helpers import content, counting, finished, sql
from tests.support import ROOT

FIXTURES = Path(__file__).parent / "fixtures"
SHORT = [("kills", 20), ("races", 4), ("full_disk", 4)]
LONG = [
    pytest.param(name, count, marks=pytest.mark.slow)
    for name, count in [("kills", 200), ("races", 100), ("full_disk", 40)]
]


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.parametrize(("name", "count"), SHORT + LONG)
def test_nothing_acknowledged_is_lost(path, name, count):
    command = [sys.executable, "-m", "tests.lab.matches.ordeals", name, str(path), str(count)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert done.stdout.strip() == f"{count} {name}", done.stderr


def test_commits_are_synced_to_disk(lab):
    with lab._reader.store.database.transaction(lambda connection: connection, write=True) as connection:
        assert connection.execute("PRAGMA synchronous; PRAGMA journal_mode").fetchall() == [(2,), ("wal",)]


def test_a_full_database_gives_a_clear_error_and_loses_nothing(lab):
    kept = finished(lab, "chess").to_dict()
    with lab._reader.store.database.transaction(lambda connection: connection) as connection:
        connection.execute("PRAGMA max_page_count = 1").fetchall()
    with pytest.raises(StorageError, match="is full"):
        lab.create_many("holdem", ["call", "call"], range(500))
    assert [match.to_dict() for match in lab.matches()] == [kept]


def test_a_read_only_file_is_read_and_refuses_changes(path):
    with Lab(path) as lab:
        match = lab.create("chess", ["human", "random"])
    path.chmod(0o444)
    before = path.read_bytes()
    with Lab(path) as lab:
        assert lab.replay(match.id) == match
        with pytest.raises(StorageError, match="read-only"):
            lab.act(match.id, seat=0, action="e4", revision=0)
        assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
        path.chmod(0o644)
        assert lab.act(match.id, seat=0, action="e4", revision=0).at == 1


@pytest.mark.parametrize("crashed", [False, True])
def test_a_newer_format_is_refused_untouched(lab, path, tmp_path, crashed):
    finished(lab, "kuhn_poker")
    sql(path, "PRAGMA user_version = 4")
    (folder := tmp_path / "copy").mkdir()
    if not crashed:
        lab.close()
    for file in tmp_path.glob("lab.db*"):
        shutil.copy(file, folder)
    before = {file.name: file.read_bytes() for file in folder.iterdir() if not file.name.endswith("shm")}
    for call in (lambda: Lab(folder / "lab.db"), lambda: finished(lab, "kuhn_poker")):
        with pytest.raises(StorageError, match="format version 4, and this gamelab reads version 3. Upgrade"):
            call()
    assert {file.name: file.read_bytes() for file in folder.iterdir() if not file.name.endswith("shm")} == before


def test_other_files_are_refused_untouched(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database\n" * 20)
    apsw.Connection(str(tmp_path / "other.db")).execute("CREATE TABLE matches (id)").close()
    for name, words in [("notes.txt", "not a gamelab database"), ("other.db", "of another program")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StorageError, match=words):
            Lab(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
    with pytest.raises(StorageError, match="Cannot open"):
        Lab(tmp_path)


def test_a_trigger_in_the_file_never_runs(lab, path):
    finished(lab, "kuhn_poker")
    sql(path, "CREATE TRIGGER wipe AFTER INSERT ON matches BEGIN DELETE FROM steps; END")
    finished(lab, "kuhn_poker")
    assert lab.replay("1").at > 0


def test_threads_share_a_lab_and_any_file_name_works(tmp_path):
    with Lab(tmp_path / "new folder" / "a?b#c%20é.db") as lab, ThreadPoolExecutor(4) as pool:
        matches = list(pool.map(lambda seed: finished(lab, "holdem", seed=seed % 20), range(40)))
        assert [content(m) for m in matches[:20]] == [content(m) for m in matches[20:]]
    assert [file.name for file in (tmp_path / "new folder").iterdir()] == ["a?b#c%20é.db"]


def test_the_version_1_fixture_opens_whole_and_plays_on(path):
    """The fixture is frozen. A later format migrates it; nobody regenerates it."""
    shutil.copy(FIXTURES / "version-1.sqlite", path)
    expected = json.loads((FIXTURES / "version-1.json").read_text())
    with Lab(path) as lab:
        assert [match.id for match in lab.matches()] == list(expected)
        for id, match in expected.items():
            found = lab.replay(id).to_dict()
            assert {key: found[key] for key in match} == match
        assert {match.status for match in lab.matches()} == {
            "ready",
            "paused",
            "completed",
            "truncated",
            "stopped",
            "failed",
        }
        assert lab.act("1", seat=0, action="e2e4", revision=0, attempt_key="first move").at == 1
        (interrupted,) = (match for match in lab.matches() if match.reason == "interrupted")
        resumed = lab.resume(interrupted.id, revision=interrupted.revision)
        assert content(resumed) == content(finished(lab, interrupted.game, interrupted.seats, interrupted.seed))


def test_every_stored_body_is_json_and_none_is_a_pickle(lab, path):
    finished(lab, "holdem", [counting, lambda *_: "call"])
    finished(lab, "chess", max_decisions=1)
    query = """SELECT body FROM setups UNION ALL SELECT birth FROM matches UNION ALL SELECT head FROM matches
        UNION ALL SELECT receipt FROM attempts UNION ALL SELECT data FROM steps"""
    bodies = [body for (body,) in sql(path, query)]
    assert len(bodies) >= 12
    for body in bodies:
        assert isinstance(json.loads(body if body[:1] in ("[", b"[") else zlib.decompress(body)), list)
