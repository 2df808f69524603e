# ruff: noqa: F811

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from gamelab.lab import Damaged, SeatRefused
from gamelab.lab.cli import app
from tests.lab.formats.support import cause, counts, exported, only
from tests.lab.matches.helpers import finished, sql
from tests.lab.process.conftest import provider  # noqa: F401
from tests.lab.process.provider import KEY, PLAYER, TWO_STEPS, cuts, defined, held, refuses, says
from tests.support import without_notices

RETAINED = "SELECT head ->> 6 FROM matches"


def test_a_language_models_match_travels_and_calls_nobody(lab, other, provider):
    match = lab.create("tic_tac_toe", [PLAYER, PLAYER])
    match = lab.step(match.id, revision=match.revision)
    text = exported(lab, "jsonl")
    copy = only(other, text)
    assert KEY not in text and [each.action for each in copy.decisions] == [match.decisions[0].action]
    with pytest.raises(SeatRefused):
        other.step(copy.id, revision=copy.revision)
    assert len(provider.requests) == 1
    result = CliRunner().invoke(app, ["export", "-", "--format", "jsonl", "--db", str(lab.path)])
    assert result.stdout == text and not without_notices(result.stderr)


def evidence(lab, match):
    return [{**each.to_dict(), "id": None, "match": None} for each in lab.processes(match.id)]


def test_a_record_carries_every_process_to_another_lab_where_it_plays_on(lab, other, provider, tmp_path):
    player = defined(tmp_path, "retries = 1", TWO_STEPS)
    provider.script = [
        *[provider.usual] * 3,
        says("no move"),
        provider.usual,
        refuses(429, b"\xff\x00"),
        cuts,
    ]
    match = finished(lab, "prisoners_dilemma(rounds=3)", [player, player])
    match = lab.resume(match.id, revision=match.revision)
    assert [each.status for each in lab.processes()] == ["unknown", "refused", "played", "played"]
    text, sent = exported(lab, "jsonl"), provider.count
    assert counts(lab.import_file(text.encode())) == (0, 1, 0)

    copy = only(other, text)
    assert evidence(other, copy) == evidence(lab, match) and copy.usage == match.usage
    assert other.inspect(copy.id, at=1).usage == lab.inspect(match.id, at=1).usage
    assert json.loads(exported(other, "jsonl"))["processes"] == json.loads(text)["processes"]
    assert sql(other.path, RETAINED) == sql(lab.path, RETAINED)

    copy = other.resume(copy.id, revision=copy.revision, seats=[player, player])
    assert (copy.reason.partition(":")[0], provider.count) == ("process_unknown", sent)
    other.reconcile_process(other.processes()[0].id, "retry")
    copy = other.resume(copy.id, revision=copy.revision, seats=[player, player])
    assert (copy.status, sum(each["calls"] for each in copy.usage)) == ("completed", provider.count)


def test_a_call_under_way_is_exported_as_unknown(lab, other, provider):
    provider.usual = held
    match = lab.create("prisoners_dilemma", [PLAYER, "random"])
    with ThreadPoolExecutor() as pool:
        pool.submit(lab.run, match.id, revision=0)
        provider.wait_for(1)
        try:
            copy = only(other, exported(lab, "jsonl"))
            assert (copy.status, [each.status for each in other.processes()]) == ("paused", ["unknown"])
        finally:
            provider.released.set()


@pytest.mark.parametrize(
    ("change", "call", "words"),
    [
        ({"seat": 2}, {}, "its seat, checkpoint or revision"),
        ({"seat": 1}, {}, "no language model"),
        ({"at": 9}, {}, "its seat, checkpoint or revision"),
        ({"at": 0}, {}, "out of order"),
        ({"revision": 99}, {}, "its seat, checkpoint or revision"),
        ({"status": "won"}, {}, "$.status"),
        ({"arguments": "?"}, {}, "base64"),
        ({"note": "x" * 2**21}, {}, "the limit is 2,097,152"),
        ({}, {"cost": 1e300}, "cost"),
        ({}, {"input_tokens": -1}, "input_tokens"),
    ],
    ids=range(10),
)
def test_a_process_that_its_match_cannot_have_had_is_refused(lab, provider, change, call, words):
    finished(lab, "prisoners_dilemma(rounds=3)", [PLAYER, "random"])
    line = json.loads(exported(lab, "jsonl"))
    line["processes"][2] |= change
    line["processes"][2]["calls"][0] |= call
    said = cause(lab, json.dumps(line))
    assert said.startswith("Process 3") and words in said


@pytest.mark.parametrize("request_body", [b"\xff", b"[]", b'{"messages": [{"role": "user"}]}'])
def test_evidence_that_is_no_request_is_called_damaged_when_it_is_read(lab, other, provider, request_body):
    finished(lab, "prisoners_dilemma(rounds=1)", [PLAYER, "random"])
    line = json.loads(exported(lab, "jsonl"))
    line["processes"][0]["calls"][0]["request"] = base64.b64encode(request_body).decode()
    only(other, json.dumps(line))
    with pytest.raises(Damaged, match="Process 1 is damaged"):
        other.processes()[0].to_dict()


def test_a_record_whose_evidence_has_changed_is_not_taken_for_the_older_one(lab, other, provider):
    provider.script = [cuts]
    finished(lab, "prisoners_dilemma", [PLAYER, "random"])
    only(other, exported(lab, "jsonl"))
    lab.reconcile_process(lab.processes()[0].id, "retry", note="not billed")
    only(other, text := exported(lab, "jsonl"))
    assert [each.note for each in other.processes()] == ["not billed", None]
    assert counts(other.import_file(text.encode())) == (0, 1, 0)


@pytest.mark.parametrize("damage", ["UPDATE evidence SET sum = 0", "DELETE FROM evidence"])
def test_an_export_names_the_match_whose_evidence_is_damaged(lab, provider, damage):
    finished(lab, "prisoners_dilemma(rounds=1)", [PLAYER, "random"])
    sql(lab.path, damage)
    with pytest.raises(Damaged, match="Match 1 is damaged: .* evidence"):
        exported(lab, "jsonl")
