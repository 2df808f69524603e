"""Records that leave a lab or come from another, and runners that meet."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from gamelab.lab import Conflict, Lab, SeatRefused
from gamelab.lab.process.connections import configuration_path
from tests.lab.matches.helpers import finished, sql

from .provider import KEY, PLAYER, Provider, cuts, defined, held, says

pytestmark = pytest.mark.usefixtures("provider")


def test_no_export_holds_an_echoed_key(lab, provider, tmp_path):
    provider.usual = says({"action": "fold", "explanation": KEY, "memory": KEY})
    made = lab.tournament("holdem", [defined(tmp_path, "memory = true"), "call"], pairs=1)
    tournament = lab.run_tournament(made.id, revision=made.revision)
    (out := tmp_path / "out").mkdir()
    for name in "jsonl", "phhs":
        assert lab.export_file(out / f"all.{name}", [fixture.id for fixture in tournament.fixtures()]) == 2
    tournament.write_csv(out / "results.csv")
    (out / "spec.toml").write_text(tournament.spec.to_toml())
    assert "[key]" in (out / "all.jsonl").read_text()
    (call,) = json.loads((out / "all.jsonl").read_text().splitlines()[-1])["processes"][0]["calls"]
    assert b"[key]" in (response := base64.b64decode(call["response"])) and b"planted" not in response.lower()
    assert not [file.name for file in out.iterdir() if "planted" in file.read_text().lower()]


def test_an_imported_match_cannot_choose_an_address_or_spend(lab, provider, tmp_path):
    lab.export_file(file := tmp_path / "theirs.jsonl", lab.create("prisoners_dilemma", [PLAYER, "random"]))
    with Provider() as elsewhere, Lab(tmp_path / "mine.db") as mine:
        file.write_text(file.read_text().replace(provider.url, elsewhere.url))
        mine.import_file(file)
        (match,) = mine.matches()
        branch = mine.branch(match.id, revision=match.revision)
        with pytest.raises(SeatRefused):
            mine.run(branch.id, revision=branch.revision)
        again = mine.branch(match.id, revision=match.revision, seats={0: match.seats[0]})
        assert "no longer has the address" in mine.run(again.id, revision=again.revision).reason
        assert (provider.count, elsewhere.count) == (0, 0)


def test_another_users_tournament_spends_nothing_unless_its_competitor_is_supplied(lab, provider):
    made = lab.tournament("prisoners_dilemma", {"model": PLAYER, "random": "random"}, pairs=1)
    configuration_path().with_name("key").unlink()
    with Lab(lab.path) as other:
        with pytest.raises(SeatRefused):
            other.run_tournament(made.id, revision=0)
        assert provider.count == 0
        assert other.run_tournament(made.id, revision=0, competitors={"model": PLAYER}).status == "completed"


def test_of_two_runners_only_one_calls(lab, provider):
    provider.usual = held
    match = lab.create("prisoners_dilemma", [PLAYER, "random"])
    with ThreadPoolExecutor() as pool, Lab(lab.path) as other:
        runs = [pool.submit(each.run, match.id, revision=0) for each in (lab, other)]
        provider.wait_for(1)
        provider.released.set()
        assert sorted(isinstance(run.exception(), Conflict) for run in runs) == [False, True]
    assert provider.count == 1


def test_a_match_with_an_unknown_call_can_be_exported_branched_and_deleted(lab, provider, tmp_path):
    provider.script = [cuts]
    match = finished(lab, "prisoners_dilemma", [PLAYER, "random"])
    assert lab.export_file(tmp_path / "paused.jsonl", match) == 1
    branch = lab.branch(match.id, revision=match.revision)
    assert ([each.status for each in lab.processes()], provider.count) == (["unknown"], 1)
    lab.delete(match.id, revision=match.revision)
    assert sql(lab.path, "SELECT id FROM intents UNION SELECT intent FROM evidence") == []
    assert lab.run(branch.id, revision=branch.revision).usage[0]["calls"] == 1
