import contextlib
import http.client
import io
import json
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chess
import chess.pgn
import pytest
import treys
from PIL import Image

from gamelab.lab import Lab
from gamelab.lab.web.background import MAX_RUNS
from tests.support import without_notices

SLOW = """
import time

def player(view, legal_moves, memory, limits):
    time.sleep(0.02)
    return legal_moves[0].id
"""
LONG = "prisoners_dilemma(rounds=40000)"


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("admitted")
    (folder / "dawdler.py").write_text(SLOW)
    (folder / "notes.formula").write_text("def seen(view):\n    return view\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=":")
        yield serve("--player", "slow=python(target=dawdler:player)", "--analysis", f"seen={folder}/notes.formula")


@pytest.fixture
def api(server):
    return server.api


def new(api, game, seats, **more):
    return f"/matches/{api.change('/matches', game=game, seats=seats, **more)['id']}"


def code(response):
    return response.json()["error"]["code"]


def test_reading_creates_no_database(server):
    assert server.api.read("/matches") == server.api.read("/tournaments") == {"total": 0, "items": []}
    assert not server.db.exists()


def test_a_double_click_and_a_late_retry_make_one_move_and_one_reply(api):
    path = new(api, "tic_tac_toe", ["human", "random"])
    move = {"attempt_key": "once", "revision": 0, "seat": 0, "action": api.read(path)["legal_moves"][4]["id"]}
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: api.change(f"{path}/act", **move, run=True), range(4)))
    replied = api.read(path, after=1)
    assert (replied["at"], replied["status"], replied["actors"]) == (2, "ready", [0])
    assert [*answers, api.change(f"{path}/act", **move, run=True)] == [answers[0]] * 5
    assert api.read(path, after=replied["revision"], wait=0.1) == replied
    assert code(api.attempt(f"{path}/act", **move | {"action": "other"})) == "attempt_reused"
    assert code(api.attempt(f"{path}/act", **move | {"attempt_key": "stale"})) == "conflict"
    refused = api.attempt(f"{path}/act", revision=replied["revision"], seat=0, action=move["action"])
    assert code(refused) == "illegal_action" and "not a legal move" in refused.text


def test_a_request_without_its_key_or_with_a_wrong_seat_changes_nothing(api):
    path = new(api, "kuhn_poker", ["random", "random"])
    unkeyed = api.post(f"/api{path}/step", json={"revision": 0})
    assert unkeyed.status_code == 422 and "attempt_key" in unkeyed.text
    assert [api.attempt(f"{path}/{name}?seat=2", revision=0).status_code for name in ("step", "run")] == [422, 422]
    assert api.read(path)["revision"] == 0


def test_a_seed_of_256_bits_plays_as_it_does_in_python(api, tmp_path):
    seed = 2**256 - 1
    match = api.until(new(api, "holdem", ["random", "call"], seed=str(seed), run=True), "completed")
    with Lab(tmp_path / "lab.db") as lab:
        same = lab.run(lab.create("holdem", ["random", "call"], seed=seed).id, revision=0)
        assert (match["seed"], match["view"], match["returns"]) == (str(seed), same.view, same.returns)


def test_pause_resume_and_stop_follow_the_run(api):
    path = new(api, LONG, ["slow", "tit_for_tat"])
    running = api.change(f"{path}/run", revision=0, attempt_key="go")
    assert (running["status"], running["names"]) == ("running", ["slow", "tit_for_tat"])
    assert api.change(f"{path}/run", revision=0, attempt_key="go")["run_revision"] == running["run_revision"]
    assert api.read(path, after=running["revision"])["at"] > 0
    paused = api.change(f"{path}/pause", revision=running["revision"], run_revision=running["run_revision"])
    assert api.read(path, after=paused["revision"], wait=0.1) == paused
    resumed = api.change(f"{path}/resume", revision=paused["revision"])
    assert code(api.attempt(f"{path}/stop", run_revision=running["run_revision"])) == "conflict"
    outcome = {"reason": "resigned", "returns": [0, 1]}
    stopped = api.change(f"{path}/stop", run_revision=resumed["run_revision"], outcome=outcome)
    assert (stopped["status"], stopped["outcome"]) == ("stopped", outcome)


def test_every_position_of_a_replay_is_python_chess_s_in_any_order(api):
    path = new(api, "chess(auto_draw=false)", ["random", "random"], seed=3, limits={"max_decisions": 150}, run=True)
    count = api.until(path, "truncated", "completed")["at"]
    moves = [
        each for first in range(0, count, 64) for each in api.read(f"{path}/decisions", offset=first, limit=64)["items"]
    ]
    board, placements = chess.Board(), [chess.STARTING_BOARD_FEN]
    for move in moves:
        assert board.san_and_push(chess.Move.from_uci(move["action"])) == move["text"]
        placements.append(board.board_fen())
    for at in random.Random(0).sample(range(count + 1), 50):
        shown = api.read(path, at=at, seat=at % 2)
        assert shown["view"]["fen"].split()[0] == placements[at] and shown["latest"]["at"] == count == len(moves)
    assert "no checkpoint" in api.get(f"/api{path}", params={"at": count + 1}).text

    exported = chess.pgn.read_game(io.StringIO(api.get(f"/api{path}/export", params={"format": "pgn"}).text))
    assert exported.end().board().board_fen() == placements[-1]
    assert Image.open(io.BytesIO(api.get(f"/api{path}/picture").content)).format == "PNG"


def test_a_branch_leaves_its_parent_and_outlives_it(api):
    path = new(api, "prisoners_dilemma(rounds=50)", ["always_cooperate", "always_defect"], run=True)
    parent = api.until(path, "completed")
    rewards = api.read(f"{path}/rewards", points=7)
    assert rewards["at"][0] == 0 and rewards["at"][-1] == 100 and len(rewards["at"]) <= 8
    assert rewards["returns"] == [[0, 5 * (at // 2)] for at in rewards["at"]]

    branch = api.change(f"{path}/branch", revision=parent["revision"], at=20, seats=["always_defect", None], run=True)
    assert api.until(f"/matches/{branch['id']}", "completed")["returns"] == [40, 50 + 40]
    assert api.read(path) == parent
    assert [each["id"] for each in api.read("/matches", game="prisoners_dilemma", origin="branch")["items"]] == [
        branch["id"]
    ]
    api.change(f"{path}/delete", revision=parent["revision"])
    assert code(api.get(f"/api{path}")) == "not_found" and api.read(f"/matches/{branch['id']}", at=3)["verified"]


def test_equity_and_formulas_use_only_the_viewers_cards(api):
    path = new(api, "holdem", ["call", "call"], seed=1, run=True)
    end = api.until(path, "completed")
    hands, board = end["view"]["shown"], end["view"]["board"]
    first, second = (-treys.Evaluator().evaluate([*map(treys.Card.new, hand + board)], []) for hand in hands)
    both = api.read(f"{path}/analyses/equity", at=end["at"] - 1)["value"]
    assert [each["equity"] for each in both] == ([0.5] * 2 if first == second else [first > second, first < second])
    (own,) = api.read(f"{path}/analyses/equity", at=end["at"] - 1, seat=0)["value"]
    assert (own["seat"], own["against"]) == (0, "random") and 0 < own["equity"] < 1
    assert api.read(f"{path}/analyses/seen", at=1, seat=0)["value"] == api.read(path, at=1, seat=0)["view"]
    assert code(api.get(f"/api{path}/analyses/search")) == "invalid"


def test_search_finds_a_mate(api):
    path = new(api, 'chess(fen="6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")', ["human", "human"])
    found = api.read(f"{path}/analyses/search")["value"]
    assert (found["mate"], found["line"], found["moves"]) == (1, ["Ra8#"], ["a1a8"])


def test_importing_twice_stores_once_and_names_what_is_refused(api):
    text = b'[White "<b>Ann</b>"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n[White "Bob"]\n\n1. e5 *\n'
    first, again = (api.post("/api/imports", params={"name": "../two.pgn"}, content=text).json() for _ in range(2))
    assert (first["total"], first["items"][0]["names"][0], first["items"][0]["returns"]) == (1, "<b>Ann</b>", [-1, 1])
    assert "e5" in first["refused"][0] and (again["total"], again["duplicates"]) == (0, 1)


def test_an_imported_record_that_no_rules_made_is_still_listed_and_shown(api):
    path = new(api, "chess", ["human", "human"])
    api.change(f"{path}/act", revision=0, seat=0, action="e2e4")
    record, deep = api.read(f"{path}/export", format="jsonl"), json.loads("[" * 400 + "]" * 400)
    record["decisions"][0]["observation"] = {"fen": 5, "deep": deep}
    record |= {"version": 99, "origin": {"kind": "created", "deep": deep}}
    assert api.post("/api/imports", content=json.dumps(record)).json()["total"] == 1
    shown = api.read(f"/matches/{api.read('/matches')['items'][0]['id']}", seat=0)
    assert (shown["verified"], shown["view"]["fen"], shown["last"]["text"]) == (False, 5, "e2e4")


@pytest.mark.parametrize(
    ("game", "moves", "texts"),
    [
        ("holdem", "call, raise 300, call, call, raise 100, fold", "call, raise 300, call, check, bet 100, fold"),
        ("leduc_poker", "call, raise, raise, call", "check, bet, raise, call"),
        ("kuhn_poker", "pass, bet, pass", "check, bet, fold"),
        ("kuhn_poker", "bet, bet", "bet, call"),
    ],
)
def test_poker_moves_are_listed_in_a_players_words(api, game, moves, texts):
    path = new(api, game, ["human", "human"])
    for revision, (action, _, amount) in enumerate(move.partition(" ") for move in moves.split(", ")):
        move = {"seat": api.read(path)["actors"][0], "action": action, "amount": int(amount) if amount else None}
        api.change(f"{path}/act", revision=revision, **move)
    assert [each["text"] for each in api.read(f"{path}/decisions", seat=0)["items"]] == texts.split(", ")


def test_a_formula_game_is_listed_by_its_own_name(api):
    source = (Path(__file__).parents[3] / "examples/nim.formula").read_text()
    new(api, {"name": "formula", "parameters": {"source": source}}, ["human", "human"])
    assert api.read("/matches", game="formula")["items"][0]["label"].startswith("formula(nim, ")


def test_a_spec_goes_to_toml_and_back(api):
    game = {"name": "holdem", "parameters": {"stack": [400, 900]}}
    spec = {"game": game, "competitors": {"A": "call", "B": "equity(samples=9)"}, "seed": str(2**200)}
    spec |= {"analyses": ["equity"], "limits": {"max_decisions": 9}, "tournament": {"pairs": 3}}
    text = api.post("/api/specs/format", json=spec).json()
    parsed = api.post("/api/specs/parse", json=text).json()
    assert parsed["game"]["parameters"] == game["parameters"] and parsed["seed"] == spec["seed"]
    assert api.post("/api/specs/format", json=parsed).json() == text
    endless = 'version = 1\ngame = "chess"\ncompetitors = ["mcts(seconds=1e999)"]'
    assert api.post("/api/specs/parse", json={"text": endless}).status_code == 200
    assert "version 2" in api.post("/api/specs/parse", json={"text": "version = 2"}).text


def test_each_listed_game_is_described_from_its_own_defaults(api):
    catalogue = api.read("/catalogue")
    assert {"python", "program", "uci", "sb3", "process", "table"}.isdisjoint(p["name"] for p in catalogue["players"])
    for entry in catalogue["games"]:
        assert "file" not in [each["name"] for each in entry["parameters"]]
        if not any(each["required"] for each in entry["parameters"]):
            form = {
                "name": entry["name"],
                "parameters": {each["name"]: each["default"] for each in entry["parameters"]},
            }
            described = api.post("/api/games/describe", json={"game": form}).json()
            assert described["name"] == entry["name"] and {"slow", "random"} <= set(described["players"])


@pytest.mark.parametrize("content", ["{", '{"game": NaN}', '{"game": "\\ud800"}', "[" * 10**5, b"\xff", "[]", ""])
def test_a_malformed_body_is_named(api, content):
    assert code(api.post("/api/matches", content=content, headers={"Content-Type": "application/json"})) == "invalid"


def test_runs_are_bounded_and_show_as_interrupted_after_a_restart(server):
    paths = [new(server.api, LONG, ["slow", "slow"]) for _ in range(MAX_RUNS + 1)]
    answers = [server.api.attempt(f"{path}/run", revision=0) for path in paths]
    assert [each.status_code for each in answers] == [200] * MAX_RUNS + [429]
    played = new(server.api, "kuhn_poker", ["human", "human"])
    link, guest = server.link, server.api.read(f"{played}/links/1")["url"]
    server.kill()
    server.start()
    assert server.link == link and server.client(guest).read(played)["seat"] == 1
    stuck = server.api.read(paths[0])
    assert (stuck["status"], stuck["reason"]) == ("paused", "interrupted")
    resumed = server.api.change(f"{paths[0]}/resume", revision=stuck["revision"])
    assert server.api.read(paths[0], after=resumed["revision"])["at"] > stuck["at"]

    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)) as waiting:
        waiting.request("GET", f"/api{played}?after=0&wait=60", headers=server.api.headers)
        server.api.read(played)  # so the earlier request has arrived
        server.process.send_signal(signal.SIGINT)  # Ctrl-C ends a long poll too
        assert json.load(waiting.getresponse())["revision"] == 0
    assert server.process.wait(30) == 0 and not without_notices(server.log.read_text())
