import json
import sys

import pytest
from typer.testing import CliRunner

from gamelab.envs import GamelabError
from gamelab.lab import Lab
from gamelab.lab.cli import app
from tests.lab.process.provider import PLAYER, Provider, configure, cuts

PLANTED = """
import pathlib

pathlib.Path(__file__).with_suffix(".ran").touch()

def player(view, legal_moves, memory, limits):
    return legal_moves[0].id
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("admitted")
    for name in "planted", "welcome":
        (folder / f"{name}.py").write_text(PLANTED)
    for name in "secret.csv", "table.csv":
        (folder / name).write_text(',left,right\nup,"1,2","3,4"\ndown,"5,6","7,8"\n')
    (folder / "board.js").write_text("export default () => {};")
    (folder / "book.epd").write_text("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -\n")
    (folder / "notes.formula").write_text("def seen(view):\n    return view\n")
    return folder


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def server(serve, folder, provider):
    options = {
        "--game": f'mine=matrix(file="{folder}/table.csv")',
        "--renderer": f"mine={folder}/board.js",
        "--book": f"short={folder}/book.epd",
        "--analysis": f"seen={folder}/notes.formula",
        "--player": "guest=python(target=welcome:player)",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=":")
        patch.setenv("XDG_CONFIG_HOME", str(folder / "configuration"))
        configure(provider.url, extra="")
        yield serve(*(each for pair in options.items() for each in pair), "--player", f"model={PLAYER}")


def code(response):
    return response.json().get("error", {}).get("code")


def test_no_request_can_name_a_player_that_was_not_admitted(server, folder, provider):
    api, planted = server.api, "python(target=planted:player)"
    parent = api.change("/matches", game="kuhn_poker", seats=["human", "human"])
    players = [
        planted,
        {"name": "python", "parameters": {"target": "planted:player", "epsilon": 0.5}},
        {"name": "mixture", "parameters": {"players": ["random", planted]}},
        f'mixture(epsilon=0.1,players=[guest,mixture(players=["{planted}"])])',
        "guest(target=planted:player)",
        f'program(command=["{sys.executable}","{folder}/planted.py"])',
        f'uci(command="{folder}/planted.py")',
        f'table(file="{folder}/secret.csv")',
        f'formula(file="{folder}/notes.formula")',
        "process(connection=local,model=other)",
        "model(model=other)",
    ]
    for player in players:
        answers = [
            api.attempt("/matches", game="kuhn_poker", seats=["human", player]),
            api.attempt(f"/matches/{parent['id']}/branch", revision=0, seats=[player, None], run=True),
            api.attempt("/tournaments", game="kuhn_poker", competitors={"a": "random", "b": player}),
        ]
        assert [*map(code, answers)] == ["not_admitted"] * 3, player
    assert not (folder / "planted.ran").exists() and not provider.count


def test_no_request_can_name_a_file_that_was_not_admitted(server, folder):
    api, table = server.api, f'matrix(file="{folder}/secret.csv")'
    games = [table, f"repeated_game(stage_game={table})", f"repeated_game(stage_game='{table}')"]
    for game in [*games, f'formula(file="{folder}/notes.formula")', "openspiel(game=go)"]:
        answers = [
            api.post("/api/games/describe", json={"game": game}),
            api.attempt("/matches", game=game, seats=["human", "human"]),
            api.attempt("/tournaments", game=game, competitors=["random", "random"]),
            api.post("/api/imports", params={"name": "a.jsonl"}, content=json.dumps({"gamelab": 1, "game": game})),
        ]
        assert [*map(code, answers)] == ["not_admitted"] * 4, game
        assert code(api.get("/api/matches", params={"game": game})) == "invalid"
    notes = f"{folder}/notes.formula"
    for more in (
        {"book": f"{folder}/book.epd"},
        {"analyses": [f"{notes}:seen"]},
        {"analyses": [f'formula(file="{notes}"):seen']},
    ):
        assert code(api.attempt("/tournaments", game="chess", competitors=["random"] * 2, **more)) == "not_admitted"


def test_a_stored_or_imported_seat_runs_only_if_it_was_admitted(server, folder, monkeypatch):
    api = server.api
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "configuration"))
    with Lab(server.db) as lab:  # which seals these seats, as this user's
        match = lab.create("kuhn_poker", ["python(target=planted:player)", "random"])
        tournament = lab.tournament("kuhn_poker", ["python(target=planted:player)", "random"])
    (folder / "planted.ran").unlink()
    record = api.get(f"/api/matches/{match.id}/export", params={"format": "jsonl"}).json() | {"seed": "1"}
    (imported,) = api.post("/api/imports", content=json.dumps(record)).json()["items"]
    branch = api.change(f"/matches/{match.id}/branch", revision=0, run=True)
    for id in match.id, imported["id"], branch["id"]:
        for command in "step", "run":
            assert code(api.attempt(f"/matches/{id}/{command}", revision=0)) == "not_admitted"
    assert code(api.attempt(f"/tournaments/{tournament.id}/run", revision=0)) == "not_admitted"
    assert not (folder / "planted.ran").exists()


def test_what_was_admitted_is_named_and_played(server):
    api = server.api
    seats = ["guest", "mixture(players=[guest(epsilon=0.5),random])"]
    match = api.change("/matches", game="mine", seats=seats, run=True)
    ended = api.until(f"/matches/{match['id']}", "completed")
    assert ended["returns"] in ([1, 2], [3, 4]) and (ended["label"], ended["names"][0]) == ("mine", "guest")
    module = api.get(ended["renderer"])
    assert module.text.startswith("export") and module.headers["content-type"].startswith("text/javascript")
    assert api.get("/renderers/chess.js").status_code == 404

    made = api.change("/tournaments", game="chess", competitors=["guest", "guest"], book="short", analyses=["seen"])
    assert (made["competitors"], made["book"], made["analyses"]) == (["guest", "guest #2"], 1, ["seen"])
    text = api.get(f"/api/tournaments/{made['id']}/export", params={"format": "toml"}).text
    spec = api.post("/api/specs/parse", json={"text": text}).json()
    assert api.change("/tournaments", **spec.pop("tournament"), **spec)["competitors"] == made["competitors"]


@pytest.mark.parametrize(
    ("game", "player"),
    [
        ("chess", "alphabeta(nodes=1000000000)"),
        ("chess", "alphabeta(depth=40)"),
        ("chess", "alphabeta(depth=40,seconds=9999)"),
        ("chess", "mixture(players=[mcts(simulations=200000)])"),
        ("holdem", "equity(samples=10000000)"),
        ("leduc_poker", "nash(iterations=1000000)"),
        ("kuhn_poker", f"mixture(players=[{'random,' * 300}])"),
        ("prisoners_dilemma(rounds=1000000)", "random"),
    ],
    ids=lambda text: text[:40],
)
def test_a_costly_request_is_refused(server, game, player):
    assert code(server.api.attempt("/matches", game=game, seats=["human", player])) == "too_costly"


def test_a_player_counts_each_time_that_it_is_named(server):
    assert code(server.api.attempt("/tournaments", game="kuhn_poker", competitors=["guest"] * 20_000)) == "too_costly"


def test_a_search_that_is_accepted_can_be_run(server):
    match = server.api.change("/matches", game="mine", seats=["mcts(seconds=0.25)", "human"])
    assert server.api.change(f"/matches/{match['id']}/step", revision=0)["at"] == 1


def test_an_unknown_outcome_is_shown_and_reconciled_without_a_second_call(server, provider):
    api, before = server.api, provider.count
    provider.script.append(cuts)
    path = f"/matches/{api.change('/matches', game='kuhn_poker', seats=['model', 'human'], run=True)['id']}"
    assert api.until(path, "paused")["names"] == ["model", "human"]
    (process,) = api.read(f"{path}/evidence")["items"]
    assert process["status"] == "unknown" and len(api.read(f"{path}/evidence/{process['id']}")["calls"]) == 1

    guest = server.client(api.read(f"{path}/links/1")["url"])
    assert guest.read(f"{path}/evidence")["total"] == 0 and "127.0.0.1" not in guest.get(f"/api{path}").text
    assert code(guest.get(f"/api{path}/evidence/{process['id']}")) == "not_found"
    other = f"/matches/{api.change('/matches', game='kuhn_poker', seats=['human', 'human'])['id']}"
    same_seat = server.client(api.read(f"{other}/links/0")["url"])
    assert code(same_seat.get(f"/api{other}/evidence/{process['id']}")) == "not_found"

    for _ in range(2):
        settled = api.change(f"{path}/reconcile", process=process["id"], outcome="retry", attempt_key="settle")
    assert provider.count == before + 1
    api.change(f"{path}/resume", revision=settled["revision"])
    assert api.until(path, "ready")["at"] == 1 and provider.count == before + 2
    assert api.read(f"{path}/evidence", at=0)["total"] == 0


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        (["--player", "mcts(simulations=3)"], "NAME=VALUE"),
        (["--player", "random=mcts"], "needs a new name"),
        (["--player", "x=nobody"], "Unknown opponent"),
        (["--renderer", "chess=missing.js"], "is not a file"),
    ],
)
def test_a_bad_option_is_named(option, cause, tmp_path):
    result = CliRunner().invoke(app, ["serve", "--db", str(tmp_path / "lab.db"), *option])
    assert isinstance(result.exception, GamelabError) and cause in str(result.exception)


def test_a_taken_port_and_a_missing_extra_say_what_to_do(server, monkeypatch):
    command = ["serve", "--db", str(server.db), "--port", str(server.port)]
    assert "--port" in str(CliRunner().invoke(app, command).exception)
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert "pip install '.[web]'" in str(CliRunner().invoke(app, command).exception)
