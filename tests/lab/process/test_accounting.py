"""Each call is sent once, within its limits, and leaves its evidence."""

import base64
import contextlib
import gzip
import json
import logging
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from gamelab.envs import SpecError
from gamelab.lab import AttemptReused, Conflict, Damaged, Lab, NotFound, SeatRefused
from gamelab.lab.process import slots
from gamelab.lab.process.connections import configuration_path
from gamelab.lab.process.journal import Journal
from tests.lab.matches.helpers import finished, sql

from . import provider as replies
from .provider import DECIDE, KEY, PLAYER, TWO_STEPS, Provider, chat, configure, defined, held, refuses, says

pytestmark = pytest.mark.usefixtures("provider")
ONE, MANY = "prisoners_dilemma", "prisoners_dilemma(rounds=50)"


def play(lab, player=PLAYER, game=ONE, **options):
    return finished(lab, game, [player, "random"], **options)


def resume(lab, match):
    return lab.resume(match.id, revision=lab.get(match.id).revision)


def statuses(lab):
    return [process.status for process in reversed(lab.processes())]


def test_the_intent_is_on_disk_when_the_request_arrives(lab, provider):
    seen = []

    def look(handler):
        with Lab(lab.path) as other:
            seen.append(other.processes()[0].to_dict())
        replies.plays(handler)

    provider.script = [look]
    assert play(lab).status == "completed" and statuses(lab) == ["played"]
    assert (seen[0]["status"], seen[0]["calls"][0]["request"]) == ("running", provider.requests[0].body)


@pytest.mark.parametrize(
    "reply",
    [
        replies.hangs,
        replies.drips,
        replies.cuts,
        lambda handler: None,
        refuses(500),
        refuses(503),
        refuses(200, b"<html>"),
        refuses(200, {"error": {"message": "upstream timed out"}}),
        chat("defect", ending="error"),
        refuses(200, gzip.compress(b"{}"), [("content-encoding", "gzip")]),
    ],
)
def test_an_unknown_outcome_pauses_until_it_is_reconciled(lab, provider, tmp_path, reply):
    provider.script, began = [reply], time.monotonic()
    deadline = 2000 if reply in (replies.hangs, replies.drips) else 60_000  # the others must not race it
    match = play(lab, defined(tmp_path, f"retries = 5\nlimits = {{milliseconds = {deadline}}}"))
    assert time.monotonic() - began < 15
    for paused in match, resume(lab, match):
        assert (paused.status, paused.reason.partition(":")[0], paused.at) == ("paused", "process_unknown", 0)
    (process,) = lab.processes()
    assert (process.status, provider.count) == ("unknown", 1)

    settled = lab.reconcile_process(process.id, "retry", note="not billed", attempt_key="r")
    assert (settled.status, settled.note, lab.get(match.id).status) == ("retried", "not billed", "paused")
    match = resume(lab, match)
    assert (match.status, provider.count, statuses(lab)) == ("completed", 2, ["retried", "played"])
    assert [match.usage[0][name] for name in ("calls", "cost", "input_tokens")] == [2, None, None]
    assert lab.reconcile_process(process.id, "retry", note="not billed", attempt_key="r") == settled
    with pytest.raises(AttemptReused):
        lab.reconcile_process(process.id, "abandon", attempt_key="r")
    with pytest.raises(Conflict, match="retried"):
        lab.reconcile_process(process.id, "abandon")


def test_abandoning_stops_the_match(lab, provider):
    provider.script = [replies.cuts]
    match = play(lab)
    lab.reconcile_process("1", "abandon")
    assert (lab.replay(match.id).status, lab.get(match.id).reason) == ("stopped", "process_abandoned")


@pytest.mark.parametrize("status", [401, 429, 307, 529])
def test_a_refusal_is_recorded_and_pauses_with_its_cause(lab, provider, status):
    with Provider() as elsewhere:
        provider.script = [refuses(status, b"no", [("location", f"{elsewhere.url}/chat/completions")])]
        match = play(lab, "process(connection=local,model=tiny,retries=3)")
        assert (match.status, provider.count, elsewhere.count) == ("paused", 1, 0)
    assert f"HTTP {status}" in match.reason and lab.processes()[0].to_dict()["calls"][0]["response"] == "no"
    assert resume(lab, match).status == "completed" and statuses(lab) == ["refused", "played"]


def test_a_server_that_is_down_needs_no_reconciling(lab):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        configure(f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "cannot be reached" in play(lab).reason and statuses(lab) == ["refused"]


def test_loopback_calls_ignore_a_proxy(lab, provider, monkeypatch):
    with Provider() as proxy:
        for name in "http_proxy", "all_proxy":
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert (play(lab).status, provider.count, proxy.count) == ("completed", 1, 0)


@pytest.mark.parametrize("command", ["run", "step"])
@pytest.mark.parametrize("halt", ["stop", "pause"])
@pytest.mark.parametrize("steps", [DECIDE, TWO_STEPS], ids=["one step", "two steps"])
def test_a_late_answer_is_kept_and_never_moves(lab, provider, tmp_path, command, halt, steps):
    provider.script = [held]
    match = lab.create(ONE, [defined(tmp_path, steps=steps), "random"])
    with ThreadPoolExecutor() as pool:
        running = pool.submit(getattr(lab, command), match.id, revision=0, attempt_key="go")
        provider.wait_for(1)
        assert getattr(lab, command)(match.id, revision=0, attempt_key="go").status == "running"
        with pytest.raises(Conflict, match="running"):
            lab.reconcile_process("1", "retry")
        getattr(lab, halt)(match.id, run_revision=lab.get(match.id).run_revision)
        if halt == "pause":
            assert resume(lab, match).reason.startswith("process_busy")
        provider.released.set()
        assert running.result().at == 0
    assert (lab.get(match.id).at, provider.count, statuses(lab)) == (0, 1, ["late"])
    assert lab.processes()[0].to_dict()["calls"][0]["text"] and lab.get(match.id).usage[0]["cost"] == 0.0003


def test_a_late_invalid_reply_does_not_end_the_match(lab, provider):
    def pauses(handler):
        lab.pause("1", run_revision=1)
        says("hm")(handler)

    provider.script = [pauses]
    assert resume(lab, play(lab)).status == "completed" and statuses(lab) == ["late", "played"]


def test_a_match_that_is_deleted_during_a_call_leaves_nothing(lab, provider):
    provider.script = [held]
    match = lab.create(ONE, [PLAYER, "random"])
    with ThreadPoolExecutor() as pool:
        running = pool.submit(lab.run, match.id, revision=0)
        provider.wait_for(1)
        lab.delete(match.id, revision=lab.stop(match.id, revision=1).revision)
        provider.released.set()
        assert isinstance(running.exception(), NotFound)
    assert sql(lab.path, "SELECT id FROM intents UNION SELECT intent FROM evidence") == []


@pytest.mark.parametrize(("top", "calls"), [("retries = 63", 64), ("retries = 63\nlimits = {calls = 3}", 3)])
def test_the_calls_of_a_decision_are_bounded(lab, provider, tmp_path, top, calls):
    provider.usual = says("")
    match = play(lab, defined(tmp_path, top, DECIDE + 'system = ""\nprompt = "Go"'), game="kuhn_poker")
    assert match.status in ("stopped", "truncated") and min(calls, 40) <= provider.count <= calls


def test_an_unknown_call_counts_against_the_calls_of_a_match(lab, provider, tmp_path):
    provider.script = [replies.cuts]
    match = play(lab, defined(tmp_path, "limits = {match_calls = 3}"), MANY)
    lab.reconcile_process("1", "retry")
    match = resume(lab, match)
    assert (match.status, match.reason, match.at, provider.count) == ("truncated", "call_limit", 4, 3)


def test_one_deadline_covers_all_steps(lab, provider, tmp_path):
    provider.usual = lambda handler: (time.sleep(0.6), replies.plays(handler))
    assert play(lab, defined(tmp_path, "limits = {milliseconds = 1000}", TWO_STEPS)).at == 0


def test_slots_are_shared_between_labs(provider, tmp_path):
    configure(provider.url, slots=2)
    provider.usual = held

    def run(number):
        with Lab(tmp_path / f"{number}.db") as lab:
            return play(lab).status

    with ThreadPoolExecutor(4) as pool:
        results = pool.map(run, range(4))
        provider.wait_for(2)
        time.sleep(0.4)
        waiting = provider.count
        provider.released.set()
        assert (waiting, list(results)) == (2, ["completed"] * 4)


@pytest.mark.parametrize(("reply", "status"), [(replies.plays, "running"), (replies.cuts, "unknown")])
def test_final_evidence_is_durable_before_the_slot_is_freed(lab, provider, monkeypatch, reply, status):
    configure(provider.url, slots=1)
    provider.script, close, seen = [reply], Journal.close, []

    def watched(*arguments):
        close(*arguments)
        process = lab.processes()[0]
        seen.append((slots._take(0), process.status, bool(process.to_dict()["calls"][0]["response"] is not None)))

    monkeypatch.setattr(Journal, "close", watched)
    play(lab)
    assert seen == [(None, status, True)] and slots._take(0)


def retained(lab):
    return sql(lab.path, "SELECT coalesce(sum(length(data)), 0), max(length(data)) FROM evidence")[0]


def test_an_endless_response_is_cut_at_its_cap(lab, provider):
    provider.script = [replies.floods]
    match = play(lab)
    assert match.reason == "invalid_reply: truncated" and 120 * 1024 < retained(lab)[1] <= 128 * 1024
    assert match.usage[0]["input_tokens"] is None


def test_the_trace_of_a_decision_is_bounded(lab, provider):
    provider.usual = replies.floods
    assert play(lab, "process(connection=local,model=tiny,retries=63)").reason == "trace_limit"
    assert retained(lab)[0] <= 512 * 1024


def test_a_context_past_its_cap_is_not_sent(lab, provider, tmp_path):
    provider.script = [says("x" * 60_000)]
    match = play(lab, defined(tmp_path, steps=TWO_STEPS.replace("$plan", "$plan" * 3)))
    assert (match.reason, provider.count) == ("context_limit", 1)


@pytest.mark.parametrize("reply", [replies.plays, replies.floods])
def test_evidence_counts_toward_the_bytes_of_a_match(lab, provider, reply):
    provider.usual = reply
    assert finished(lab, MANY, max_bytes=40_000).status == "completed"
    match = play(lab, game=MANY, max_bytes=40_000)
    assert (match.status, match.reason) == ("truncated", "byte_limit") and 0 < retained(lab)[0] < 40_000


def test_other_seats_moves_share_those_bytes(lab):
    wordy = lambda view, moves, memory, limits: (moves[0], "x" * 9000)  # noqa: E731
    match = finished(lab, ONE, [PLAYER, wordy], max_bytes=11_000)
    assert (match.reason, match.at) == ("byte_limit", 1)


def test_a_connection_is_frozen_and_its_key_is_read_at_each_call(lab, provider, monkeypatch):
    match = lab.create(ONE, [PLAYER, "random"])
    with Provider() as elsewhere:
        configure(elsewhere.url)
        assert "no longer has the address" in lab.run(match.id, revision=0).reason
        configure(provider.url)
        forged = f'process(connection=local,model=tiny,endpoints=["local openai {elsewhere.url}"])'
        assert "no longer has the address" in play(lab, forged).reason
        assert (elsewhere.count, provider.count, statuses(lab)) == (0, 0, [])
    monkeypatch.delenv("PLANTED_KEY")
    assert "PLANTED_KEY is not set" in resume(lab, match).reason
    monkeypatch.setenv("PLANTED_KEY", "sk-rotated")
    assert resume(lab, match).status == "completed"
    assert provider.requests[0].headers["authorization"] == "Bearer sk-rotated"


def test_a_repeat_gets_its_receipt_without_a_connection(lab, provider):
    def requests():
        made = lab.create(ONE, [PLAYER, "random"], attempt_key="make")
        return made, lab.step(made.id, revision=0, attempt_key="step")

    first = requests()
    configuration_path().write_text("not TOML")
    assert requests() == first and provider.count == 1


def test_another_users_match_spends_nothing_unless_its_seat_is_supplied(lab, provider):
    match = lab.create(ONE, [PLAYER, "random"])
    configuration_path().with_name("key").unlink()
    with Lab(lab.path) as other:
        with pytest.raises(SeatRefused):
            other.run(match.id, revision=0)
        assert provider.count == 0
        assert other.run(match.id, revision=0, seats={0: PLAYER}).status == "completed"


@pytest.mark.parametrize("url", [f"http://me:{quote(KEY, safe='')}@127.0.0.1", f"http://127.0.0.1/?key={KEY}", KEY])
def test_an_address_cannot_hold_a_key(lab, url):
    configure(url)
    with pytest.raises(SpecError, match="no user, password or query") as refusal:
        play(lab)
    assert "planted" not in str(refusal.value)


SPELLED = "".join(f"\\u{ord(letter):04x}" for letter in KEY)


@pytest.mark.parametrize(
    "echo",
    [
        refuses(401, f"{KEY} {quote(KEY, safe='')} {KEY.replace('/', chr(92) + '/')}".encode(), [("x-key", KEY)]),
        says(f'{{"action": "defect", "explanation": "{KEY} {SPELLED}", "memory": "{SPELLED}"}}'),
        says({"action": KEY}),
        refuses(401, f"Incorrect key {KEY[:-4]}...".encode()),
        refuses(401, KEY.replace("/", "&#x2F;").replace("+", "&#43;").encode()),
        chat([{"type": "text", "text": KEY[:12]}, {"type": "text", "text": KEY[12:]}]),
        refuses(200, b"x" * (128 * 1024 - 15) + KEY.encode()),
        lambda handler: handler.wfile.write(f"{KEY}\r\n\r\n".encode()),
        lambda handler: handler.wfile.write(f"HTTP/1.1 403 {KEY}\r\n\r\n".encode()),
    ],
)
def test_an_echoed_key_is_nowhere(lab, provider, tmp_path, caplog, echo):
    provider.script = [echo]
    with caplog.at_level(logging.DEBUG):
        match = play(lab, defined(tmp_path, "memory = true\nretries = 1"))
    shown = json.dumps([match.to_dict(), *(process.to_dict() for process in lab.processes())]) + caplog.text
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("lab.db*"))
    assert "HTTP" in caplog.text or "httpcore" in caplog.text
    assert "planted" not in shown and "u0070" not in shown and b"planted" not in stored


@pytest.mark.parametrize(
    ("encode", "decode", "headers"),
    [
        (gzip.compress, gzip.decompress, [("content-encoding", "gzip")]),
        (gzip.compress, gzip.decompress, []),
        (lambda data: data.decode().encode("utf-16"), lambda data: data.decode("utf-16").encode(), []),
        (base64.b64encode, lambda data: base64.b64decode(data, validate=True), []),
        (lambda data: data.hex().encode(), lambda data: bytes.fromhex(data.decode()), []),
    ],
)
def test_an_encoded_key_cannot_be_read_back(lab, provider, encode, decode, headers):
    provider.script = [refuses(401, encode(f"Bearer {KEY}".encode()), headers)]
    assert "HTTP 401" in play(lab).reason
    ((stored,),) = sql(lab.path, "SELECT data FROM evidence WHERE name = 'response 1'")
    with contextlib.suppress(ValueError):
        assert b"planted" not in decode(stored)


def test_evidence_is_scoped_by_seat_checkpoint_and_principal(lab):
    match = finished(lab, "prisoners_dilemma(rounds=2)", [PLAYER, PLAYER])

    def places(**scope):
        return [(process.seat, process.at) for process in lab.processes(match.id, **scope)]

    assert places() == [(1, 3), (0, 2), (1, 1), (0, 0)]
    assert (places(seat=0), places(seat=0, at=2), places(at=0)) == ([(0, 2), (0, 0)], [(0, 0)], [])
    for scope in {"seat": 1}, {"at": 2}:
        with pytest.raises(NotFound):
            lab.inspect_process("3", **scope)
    own, others = lab.inspect(match.id, seat=0, at=2).to_dict()["usage"]
    assert (own["calls"], own["cost"], others, match.usage[0]["calls"]) == (1, None, None, 2)
    with Lab(lab.path, principal="other") as other:
        assert other.processes() == []
        with pytest.raises(NotFound):
            other.reconcile_process("1", "retry")


def test_replay_and_branch_send_nothing(lab, provider):
    match = play(lab)
    branch = lab.branch(match.id, revision=match.revision, at=0)
    assert lab.replay(match.id).verified and list(lab.frames(match.id))
    assert (provider.count, lab.processes(branch.id)) == (1, [])
    assert (lab.run(branch.id, revision=branch.revision).status, provider.count) == ("completed", 2)


@pytest.mark.parametrize("change", ["evidence SET data = x'7b7d'", "intents SET seat = 1", "intents SET body = '[]'"])
def test_altered_evidence_is_reported(lab, change):
    play(lab)
    sql(lab.path, f"UPDATE {change}")
    with pytest.raises(Damaged):
        lab.inspect_process("1").to_dict()


def run(lab, tournament):
    return lab.run_tournament(tournament.id, revision=tournament.revision)


def usage(tournament, name):
    return next(standing.usage for standing in tournament.standings if standing.name == name)


def test_standings_have_tokens_latency_invalid_replies_and_cost(lab, provider, tmp_path):
    provider.script = [says("hm")]
    players = {"priced": defined(tmp_path, "retries = 1"), "unpriced": PLAYER}
    tournament = run(lab, lab.tournament(ONE, players, pairs=2, seed=0))
    priced = usage(tournament, "priced")
    assert [priced[name] for name in ("calls", "input_tokens", "invalid_rate")] == [5, 500, 0.2]
    assert priced["cost"] == pytest.approx(5 * (100 * 2 + 10 * 10) / 1e6) and priced["latency"] > 0
    assert usage(tournament, "unpriced")["cost"] is None and "unknown" in str(tournament)
    lab.delete_tournament(tournament.id, revision=tournament.revision)
    assert sql(lab.path, "SELECT id FROM intents UNION SELECT intent FROM evidence") == []


@pytest.mark.parametrize(
    ("used", "cost"),
    [
        (None, None),
        ({"prompt_tokens": 100}, None),
        ({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}, None),
        ({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 600}, (100 * 2 + 500 * 10) / 1e6),
    ],
)
def test_a_cost_is_whole_or_unknown(lab, provider, tmp_path, used, cost):
    provider.script = [chat("defect", usage=used)]
    match = play(lab, defined(tmp_path))
    assert (match.status, match.usage[0]["cost"]) == ("completed", cost)


@pytest.mark.parametrize(("outcome", "calls", "incomplete"), [("retry", 5, 0), ("abandon", 4, 1)])
def test_a_tournament_waits_on_the_fixture_that_needs_reconciling(lab, provider, tmp_path, outcome, calls, incomplete):
    provider.script = [replies.plays, replies.cuts]
    tournament = lab.tournament(ONE, {"model": defined(tmp_path), "random": "random"}, pairs=2, seed=0)
    for _ in range(2):
        tournament = run(lab, tournament)
        assert (tournament.status, tournament.played, provider.count) == ("paused", 1, 2)
        assert tournament.reason.startswith("process_unknown")
    lab.reconcile_process(lab.processes(tournament.current.id)[0].id, outcome)
    tournament = run(lab, tournament)
    assert (tournament.status, provider.count, tournament.results.incomplete) == ("completed", calls, incomplete)
    assert usage(tournament, "model")["cost"] is None


def test_standings_count_the_calls_of_an_unfinished_pair_and_a_receipt_keeps_them(lab, provider, tmp_path):
    provider.script = [*[replies.plays] * 3, refuses(429), replies.cuts]
    players = {"model": defined(tmp_path), "random": "random"}
    made = lab.tournament("prisoners_dilemma(rounds=2)", players, pairs=2, seed=0)

    def first_run():
        return lab.run_tournament(made.id, revision=made.revision, attempt_key="first")

    refused = first_run()
    assert (refused.played, usage(refused, "model")["calls"], usage(refused, "random")) == (1, 4, {})
    assert usage(refused, "model")["cost"] == pytest.approx(3 * 0.0003)
    unknown = run(lab, refused)
    assert [usage(unknown, "model")[name] for name in ("calls", "cost")] == [5, None] and first_run() == refused
    lab.reconcile_process(lab.processes()[0].id, "retry")
    assert usage(run(lab, unknown), "model")["calls"] == provider.count == 10
    assert first_run() == refused and usage(made, "model") == {}
