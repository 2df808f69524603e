"""Work that must not grow with the database or the match. It is counted, never timed."""

import itertools
import math

import pytest

from gamelab.lab import Lab
from gamelab.lab.matches import draft, store
from gamelab.lab.matches.records import Step
from tests.lab.matches.helpers import counting, finished, replayed, rewrite_head, rewrite_step, sql, sqlite_steps

SEATS = ["random", "random"]


def _delete_the_only_one(lab):
    lab.delete(lab.create("tic_tac_toe", SEATS).id, revision=0)


def _delete_a_tournament(lab):
    ready = lab.tournament("tic_tac_toe", SEATS, pairs=1, seed=0)
    lab.delete_tournament(ready.id, revision=lab.run_tournament(ready.id, revision=0).revision)


def test_what_concerns_few_matches_does_not_read_the_others(lab, path):
    lab.stop(lab.create("kuhn_poker", ["human", "random"]).id, revision=0)
    other, calls = Lab(path, principal="other"), [_delete_the_only_one, _delete_a_tournament]
    for wanted in {"game": "kuhn_poker"}, {"player": "human"}, {"status": "stopped"}, {"status": "running"}:
        calls.append(lambda lab, wanted=wanted: lab.matches(**wanted))
    costs = []
    for count in 10, 1000:
        lab.create_many("holdem", SEATS, range(count))
        costs.append([*(sqlite_steps(lab, call) for call in calls), sqlite_steps(other, Lab.matches)])
    assert all(large < small + 200 for small, large in zip(*costs, strict=True)), costs
    assert sql(path, "SELECT game FROM setups") == [("kuhn_poker",), ("holdem",)]


@pytest.mark.parametrize("few", [1, 5000])
@pytest.mark.parametrize("indexed", [False, True])
def test_every_way_of_listing_finds_the_same_matches(lab, monkeypatch, few, indexed):
    monkeypatch.setattr(store, "FEW", few)
    monkeypatch.setattr("gamelab.lab.matches.listing.PAGE", 2)
    for game, seat, halt in itertools.product(["kuhn_poker", "holdem"], ["human", "random"], [lab.pause, lab.stop]):
        halt(lab.create(game, [seat, "random"]).id, revision=0)
    rewrite_head(lab, lab.get("1"), lambda head: head.but(standing=head.standing.but(status="running")))
    if not indexed:
        monkeypatch.setattr(store, "INDEXED_SINCE", math.inf)
    everything = [lab.get(str(id)) for id in range(8, 0, -1)]
    for game, status, player, limit in itertools.product(
        [None, "holdem"], [None, "paused", "running", "stopped"], [None, "human"], [None, 3]
    ):
        found = lab.matches(game=game, status=status, player=player, limit=limit)
        expected = [
            match.id
            for match in everything
            if match.game.startswith(game or "") and status in (None, match.status) and player in (None, *match.seats)
        ][:limit]
        assert [match.id for match in found] == expected and [match.id for match in found[2:]] == expected[2:]
    lab.delete("2", revision=1)
    assert len(lab.matches()) == 7


def test_a_branch_replays_only_its_prefix_and_keeps_its_seals(lab, path):
    match = finished(lab, "prisoners_dilemma(rounds=20)", [counting, counting])
    with Lab(path) as fresh, replayed() as steps:
        branch = fresh.branch(match.id, revision=match.revision, at=3)
    assert len(steps) == 3 and lab.run(branch.id, revision=branch.revision).decisions == match.decisions


def test_the_receipt_of_a_long_run_is_shown_without_a_replay(lab, monkeypatch):
    monkeypatch.setattr(draft, "SLICE", 0)
    with replayed() as steps:
        assert finished(lab, "prisoners_dilemma(rounds=3)").view["round"] == 3
    assert not steps


def test_a_replay_decodes_only_the_observations_that_are_spelled_otherwise(lab, path, monkeypatch):
    match, decoded, view = finished(lab, "holdem", ["call", "call"]), [], Step.view
    rewrite_step(path, match, 2, lambda step: step.but(observation=dict(reversed(step.view().items()))))
    monkeypatch.setattr(Step, "view", lambda step: decoded.append(step) or view(step))
    assert lab.replay(match.id).verified and len(decoded) == 1
