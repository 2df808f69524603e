import time

import pytest

from gamelab.lab import Lab

NAMES = ["always_defect", "always_cooperate", "tit_for_tat"]


def test_a_tournament_gives_pythons_results_and_each_cell_leads_to_its_games(server, tmp_path):
    api, game = server.api, "prisoners_dilemma(rounds=3)"
    rounds = 'formula(source="def rounds(view):\n    return view[\\"round\\"]"):rounds'
    made = api.change("/tournaments", game=game, competitors=NAMES, pairs=4, seed=str(2**200), analyses=[rounds])
    path = f"/tournaments/{made['id']}"
    api.change(f"{path}/run", revision=0, attempt_key="go")
    done = api.until(path, "completed")
    assert api.change(f"{path}/run", revision=0, attempt_key="go") == done
    assert api.attempt(f"{path}/run", revision=0).status_code == 409
    with Lab(tmp_path / "lab.db") as lab:
        same = lab.run_tournament(lab.tournament(game, NAMES, pairs=4, seed=2**200).id, revision=0)
        assert done["results"]["cross_table"] == same.results.to_dict()["cross_table"]

    cell = api.read(f"{path}/fixtures", competitor=NAMES[:2], limit=3)
    assert (cell["total"], len(cell["items"])) == (8, 3)
    first = f"/matches/{cell['items'][0]['id']}"
    assert api.read(first)["returns"] == [15, 0] and api.read(f"{first}/analyses/rounds", at=4)["value"] == 2
    assert api.attempt(f"{first}/delete", revision=api.read(first)["revision"]).status_code == 409
    assert NAMES[2] in api.get(f"/api{path}/export").text
    api.change(f"{path}/delete", revision=done["revision"])
    assert api.read("/tournaments")["total"] == 0


def test_named_competitors_are_a_list_or_an_object_and_differ_in_name(server):
    listed = [{"label": "2", "player": "random"}, {"label": "1", "player": {"name": "human"}}]
    for competitors in listed, {"2": "random", "1": "human"}:
        assert server.api.change("/tournaments", game="kuhn_poker", competitors=competitors)["competitors"] == [
            "2",
            "1",
        ]
    twice = server.api.attempt("/tournaments", game="kuhn_poker", competitors=[*listed, listed[0]])
    assert twice.status_code == 422 and "two competitors are named '2'" in twice.text


def test_a_seat_links_last_move_brings_on_the_next_fixture_once(server):
    api, game = server.api, "prisoners_dilemma(rounds=1)"
    path = f"/tournaments/{api.change('/tournaments', game=game, competitors=['human', NAMES[0]], pairs=1)['id']}"
    api.change(f"{path}/run", revision=0)
    match = f"/matches/{api.until(path, 'paused')['current']}"
    guest = server.client(api.read(f"{match}/links/0")["url"])
    move = {"seat": 0, "action": "defect", "revision": guest.read(match)["revision"], "run": True, "attempt_key": "a"}
    guest.change(f"{match}/act", **move)
    after = api.until(path, "paused")
    assert (after["played"], after["reason"]) == (1, "human")
    guest.change(f"{match}/act", **move)
    assert api.read(path)["revision"] == after["revision"]


@pytest.mark.slow
def test_a_run_ends_with_its_server_and_goes_on_when_asked(server):
    made = server.api.change("/tournaments", game="prisoners_dilemma", competitors=NAMES, pairs=10**6)
    path = f"/tournaments/{made['id']}"
    running = server.api.change(f"{path}/run", revision=0, until_done=True)
    assert server.api.read(path, after=running["revision"], wait=60)["status"] == "running"
    server.kill()
    server.start()
    stuck = server.api.until(path, "paused")
    time.sleep(0.3)
    assert stuck["reason"] == "interrupted" and server.api.read(path) == stuck

    again = server.api.change(f"{path}/run", revision=stuck["revision"], until_done=True)
    server.api.read(path, after=again["revision"], wait=60)
    paused = server.api.change(f"{path}/pause", run_revision=again["run_revision"])
    assert paused["reason"] == "requested" and paused["played"] > stuck["played"]
