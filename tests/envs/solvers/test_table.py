"""Tables as players, and in files."""

import os
import resource

import pytest

from gamelab.envs import SpecError, load_opponent
from gamelab.lab import Lab, PolicyTable, evaluate, exploitability, solve

KUHN = "kuhn_poker"


def test_a_dict_plays_as_its_table_does(tmp_path):
    table = solve(KUHN, 20)
    rows = {key: {"pass": row[0], "bet": row[1]} for key, row in table.items()}
    assert evaluate(KUHN, rows, pairs=200, seed=0) == evaluate(KUHN, table, pairs=200, seed=0)
    for player in load_opponent(rows, KUHN, epsilon=0), load_opponent("mixture", KUHN, players=[rows]):
        assert exploitability(KUHN, player) == pytest.approx(exploitability(KUHN, table))
    with Lab(tmp_path / "lab.db") as lab:
        match = lab.create(KUHN, [rows, rows], seed=0)
        assert lab.run(match.id, revision=match.revision).status == "completed"
    del rows["1pb"]
    with pytest.raises(SpecError, match=r"nothing for .*1pb"):
        load_opponent(rows, KUHN)


def test_an_openspiel_policy_is_a_player():
    pyspiel, policies = pytest.importorskip("pyspiel"), pytest.importorskip("open_spiel.python.policy")
    player = load_opponent(policies.TabularPolicy(pyspiel.load_game(KUHN)), KUHN)
    assert exploitability(KUHN, player) == pytest.approx(0.458333, abs=1e-6)


class Bettor(dict):
    def action_probabilities(self):
        return {"bet": 1}

    def __call__(self, view, legal_moves, memory, limits):
        return self.action_probabilities()


def test_a_strategy_that_looks_like_a_table_is_a_strategy():
    assert exploitability(KUHN, Bettor()) == pytest.approx(1 / 3)
    assert evaluate(KUHN, Bettor(), pairs=10, seed=0).failed == 0


def test_a_save_that_fails_keeps_the_old_file(tmp_path):
    old, new, path = solve(KUHN, 1), solve(KUHN, 9), tmp_path / "kuhn.json"
    old.save(path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(SpecError, match=r"Cannot write .*kuhn\.json"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            new.save(path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert PolicyTable.load(path) == old and os.listdir(tmp_path) == ["kuhn.json"]


def test_a_save_follows_a_link_and_replaces_only_files(tmp_path):
    table, link, pipe = solve(KUHN, 1), tmp_path / "link", tmp_path / "pipe"
    link.symlink_to(target := tmp_path / ("n" * 250))
    table.save(link)
    assert link.is_symlink() and PolicyTable.load(target) == table
    os.mkfifo(pipe)
    for path, message in (pipe, "not a regular file"), (tmp_path, "folder"), ("", "folder"):
        with pytest.raises(SpecError, match=message):
            table.save(path)


@pytest.mark.parametrize("path", [None, 3, "a\0b"])
def test_what_is_no_path_is_refused(path):
    for use in solve(KUHN, 1).save, PolicyTable.load:
        with pytest.raises(SpecError, match="A path is text"):
            use(path)
