import base64
import io
import itertools
import json
import socket

import pytest
from PIL import Image

from gamelab.lab import Lab
from gamelab.lab.matches.trust import key_path

from .support import call, operations

FOR_A_SEAT = {"me", "inspect_match", "game_of_match", "list_decisions", "rewards", "picture", "act", "run"}
FOR_A_SEAT |= {"list_evidence", "inspect_evidence"}
SEED = 2**200 + 918273645
SECRETIVE = """
def decide(view, legal_moves, memory, limits):
    return {"action": "call", "memory": ["MEMORY" + view["hole"][0]], "explanation": "BECAUSE" + view["hole"][1]}
"""
FAILING = """
def decide(view, legal_moves, memory, limits):
    return "BECAUSE" + view["hole"][0] + view["hole"][1]
"""


@pytest.fixture(scope="module")
def server(serve):
    return serve("--principal", "ann", "--principal", "bob")


@pytest.fixture(scope="module")
def routes(server):
    return operations(server)


def formula(source):
    return {"name": "formula", "parameters": {"source": source}}


def guest_of(server, match, seat):
    return server.client(server.api.read(f"/matches/{match['id']}/links/{seat}")["url"])


def everything(client, routes, match):
    """Each route's answer, for each view, checkpoint and format that could be asked for."""
    options = {"seat": [None, 0, 1], "at": [None, *range(match["at"] + 2)], "format": [None, "jsonl"]}
    for name, operation in routes.items():
        named = [key for key in options if key in operation[2] and f"{{{key}}}" not in operation[1]]
        for values in itertools.product(*(options[key] for key in named)):
            query = {key: value for key, value in zip(named, values, strict=True) if value is not None}
            for move in [{"seat": s, "action": "no such move"} for s in (0, 1)] if name == "act" else [None]:
                yield name, call(client, name, operation, match, query=query, move=move)


def test_every_route_needs_a_token_of_this_server(server, routes):
    token = server.link.partition("#token=")[2]
    as_bob = base64.urlsafe_b64encode(b'["bob"]').decode().rstrip("=") + token[-25:]
    assert len(routes) > 30 and all(path.startswith("/api/") for _, path, _ in routes.values())
    for wrong in "x", token[:-1], token + "A", as_bob:
        client = server.client(f"#token={wrong}")
        for name, operation in routes.items():
            response = call(client, name, operation, {"id": "1", "revision": 0})
            assert (response.status_code, response.json()["error"]["code"]) == (401, "unauthorized"), name
    del client.headers["Authorization"]
    assert client.get("/api/me", params={"token": token}).status_code == 401


@pytest.mark.parametrize("player", [SECRETIVE, FAILING])
def test_a_seat_link_gets_no_card_seed_memory_or_explanation_from_any_route(server, routes, player):
    api = server.api
    made = api.change("/matches", game="holdem", seats=["human", formula(player)], seed=str(SEED))
    path = f"/matches/{made['id']}"
    api.change(f"{path}/step", revision=0)
    match, whole = api.read(path), api.get(f"/api{path}/export").text
    later = api.change("/matches", game="holdem", seats=["call", "call"], seed=SEED, run=True)
    board = api.until(f"/matches/{later['id']}", "completed")["view"]["board"]
    own, hidden = match["view"]["shown"]
    words = [str(SEED), "BECAUSE", "MEMORY", str(server.db.parent)]
    assert len(board) == 5 and all(word in whole for word in [*hidden, *words[:2]])

    reached = set()
    for name, response in everything(guest_of(server, match, 0), routes, match):
        if name not in FOR_A_SEAT:
            assert response.status_code == 403, name
        if response.status_code == 200:
            reached.add(name)
        if name != "picture" or response.status_code != 200:
            text = response.text.replace("Ask", "")
            assert not [word for word in [*hidden, *board, *words] if word in text], (name, text)
        if name == "inspect_match" and response.status_code == 200:
            assert response.json()["view"]["hole"] == own
    assert reached >= FOR_A_SEAT - {"act", "run", "inspect_evidence"}
    assert api.read(path)["at"] == match["at"]


def test_a_seat_link_cannot_tell_apart_matches_that_differ_only_in_secrets(server, routes):
    """The other's card, and a move that waits for the round to end, change no byte of any answer."""
    api = server.api

    def seen(match):
        match, answers = api.read(f"/matches/{match['id']}"), []
        for _, response in everything(guest_of(server, match, 0), routes, match):
            if response.headers["content-type"] == "image/png":
                answers.append(Image.open(io.BytesIO(response.content)).tobytes())
            else:
                kept = {k: v for k, v in response.json().items() if k not in ("id", "match", "created")}
                answers.append(json.dumps(kept).replace(f"match {match['id']}", "match"))
        return answers

    with Lab(server.db, principal="ann") as lab:
        deals = {}
        for match in lab.create_many("kuhn_poker", ["human", "human"], range(40)):
            deals[tuple(json.dumps(match.seen_by(seat).view) for seat in (0, 1))] = {"id": match.id}
    one, other = [match for (own, _), match in deals.items() if own == min(deals)[0]]
    assert seen(one) == seen(other)

    rounds = [api.change("/matches", game="prisoners_dilemma(rounds=3)", seats=["human"] * 2) for _ in range(2)]
    for match, action in zip(rounds, ["cooperate", "defect"], strict=True):
        api.change(f"/matches/{match['id']}/act", revision=0, seat=1, action=action)
    assert seen(rounds[0]) == seen(rounds[1])


def test_a_seat_link_plays_only_its_seat_in_its_match(server, routes):
    api = server.api
    match, other = (api.change("/matches", game="kuhn_poker", seats=["human", "human"]) for _ in range(2))
    path, first, second = f"/matches/{match['id']}", guest_of(server, match, 0), guest_of(server, match, 1)
    assert second.read("/me") == {"principal": None, "match": match["id"], "seat": 1}
    assert {r.status_code for name, r in everything(first, routes, other) if name != "me"} == {403}
    assert second.attempt(f"{path}/act", revision=0, seat=0, action="bet").status_code == 403

    # All three use one key, and none can find out that another has.
    api.change(f"/matches/{other['id']}/pause", revision=0, attempt_key="k")
    assert first.change(f"{path}/act", revision=0, seat=0, action="bet", attempt_key="k")["seat"] == 0
    ended = second.change(f"{path}/act", revision=1, seat=1, action="pass", attempt_key="k")
    assert (ended["status"], ended["returns"], ended["seed"]) == ("completed", [1, -1], None)

    api.change(f"{path}/delete", revision=ended["revision"])
    assert first.get(f"/api{path}").status_code == 401


def test_only_a_human_seat_has_a_link(server):
    match = server.api.change("/matches", game="kuhn_poker", seats=["human", "random"])
    assert [server.api.get(f"/api/matches/{match['id']}/links/{s}").status_code for s in (0, 1, 2)] == [200, 422, 422]


def test_no_route_gives_or_changes_another_principals_records(server, routes):
    ann, bob = server.api, server.client(server.links["bob"])
    match = ann.change("/matches", game="holdem", seats=["human", "call"], attempt_key="same")
    tournament = ann.change("/tournaments", game="kuhn_poker", competitors=["random", "random"])
    assert bob.read("/me")["principal"] == "bob"
    assert bob.read("/matches") == bob.read("/tournaments") == {"total": 0, "items": []}
    for name, operation in routes.items():
        if "{id}" in operation[1]:
            response = call(bob, name, operation, tournament if "tournaments" in operation[1] else match)
            assert (response.status_code, response.json()["error"]["code"]) == (404, "not_found"), name
    assert ann.read(f"/matches/{match['id']}") == match
    assert ann.read(f"/tournaments/{tournament['id']}") == tournament
    assert bob.change("/matches", game="holdem", seats=["human", "call"], attempt_key="same")["id"] != match["id"]


@pytest.mark.parametrize("path", ["/", "/openapi.json", "/api/me"])
def test_host_and_origin_are_checked(server, path):
    def status(**headers):
        return server.api.get(path, headers=headers).status_code

    assert status() == status(Origin=server.url) == status(Host=f"localhost:{server.port}") == 200
    assert {status(Host=host) for host in ["example.test", "127.0.0.1.example.test", "localhost@example.test"]} == {400}
    assert {status(Origin=origin) for origin in ["null", "http://example.test", "http://127.0.0.1:1"]} == {403}


def test_every_answer_has_a_strict_policy(server):
    for path in "/", "/api/me", "/api/matches/0", "/nothing", "/openapi.json":
        headers = server.api.get(path).headers
        policy = dict(part.strip().split(" ", 1) for part in headers["content-security-policy"].split(";"))
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
        assert policy["script-src"] == policy["connect-src"] == "'self'"
        assert headers["referrer-policy"] == "no-referrer" and "access-control-allow-origin" not in headers
    assert server.api.get("/api/me").headers["cache-control"] == "no-store"
    assert server.client("#token=none").get("/api.js").status_code == 404
    assert server.api.get("/docs").status_code == server.api.get("/%2e%2e/app.py").status_code == 404


def test_bodies_are_capped_whether_or_not_they_say_their_length(server):
    big = json.dumps({"text": "#" * 2**20}).encode()
    for content in big, iter([big[:1000], big[1000:]]):
        response = server.api.post("/api/specs/parse", content=content, headers={"Content-Type": "application/json"})
        assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")
    with socket.create_connection(("127.0.0.1", server.port)) as connection:  # refused before any of it is sent
        token = server.api.headers["Authorization"]
        head = f"POST /api/imports HTTP/1.1\r\nHost: localhost\r\nAuthorization: {token}\r\nContent-Length: {2**25}"
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_secrets_are_beside_the_seal_key_and_in_no_log_or_database(server):
    key, token = key_path().with_name("web-key"), server.link.partition("#token=")[2]
    server.api.get("/nothing", params={"token": token})
    assert server.url.startswith("http://127.0.0.1:") and key.stat().st_mode & 0o077 == 0
    for file in server.db.parent.iterdir():
        assert token.encode() not in file.read_bytes() and key.read_bytes() not in file.read_bytes()
