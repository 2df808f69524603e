import json
import pickle

import numpy as np
import pytest

from gamelab.envs import Opponent, SpecError, load_game, load_opponent
from gamelab.envs.kernels.book import LIVE
from gamelab.envs.tables import Tables
from gamelab.lab import Lab, PolicyTable, SeatRefused, best_response, evaluate, expected_returns, exploitability, solve
from tests.support import over

from .oracle import Borrowed

BIASED = "repeated_game(stage_game=matrix_brps(),num_repetitions=3)"


def test_nash_solves_kuhn():
    assert exploitability("kuhn_poker", "nash") < 1e-4
    assert expected_returns("kuhn_poker", "nash") == pytest.approx([-1 / 18, 1 / 18], abs=1e-5)
    assert load_opponent("nash", "kuhn_poker").player is load_opponent("nash", "kuhn_poker").player


def test_nash_is_exact_where_nothing_is_hidden():
    nim = Borrowed(text="nim(pile_sizes=1;2;4)")
    assert exploitability(nim, "nash") == pytest.approx(0, abs=1e-12)
    assert expected_returns(nim, ["nash", "random"]) == pytest.approx([1, -1])


@over(["kuhn_poker", BIASED, "race(goal=2)"])
@pytest.mark.parametrize("solved", [False, True])
def test_batches_play_what_single_decisions_do(spec, solved):
    game = load_game(spec)
    player = pickle.loads(pickle.dumps(load_opponent(solve(game, 3) if solved else "nash", game)))
    tables = Tables(game, 60, seed=1, max_steps=None, on_illegal="raise")
    for _ in range(2):
        tables.restart(tables.all)
        while len(live := np.flatnonzero(tables.status == LIVE)):
            assert player.act(tables, live)[0].tolist() == Opponent.act(player, tables, live)[0].tolist()
            tables.play(live, tables.random_actions(live))


def test_play_earns_the_computed_value():
    response = best_response("kuhn_poker", weak := solve("kuhn_poker", 2))
    result = evaluate("kuhn_poker", response, weak, pairs=50_000, seed=0)
    assert result.low < response.value < result.high and result.failed == 0
    assert pickle.loads(pickle.dumps(response)).value == response.value


@over(["kuhn_poker", BIASED, 'matrix(payoffs=[[[2,-2],[-1,1]],[[0,0],[1,-1]]],actions=["1","0"])'])
def test_a_table_survives_its_file(spec, tmp_path):
    table, path = solve(spec, 10), tmp_path / "table.json"
    table.save(path)
    for loaded in (PolicyTable.load(path), load_opponent("table", spec, file=path).table):
        assert loaded.game == table.game and all(loaded[key] == pytest.approx(row) for key, row in table.items())


def test_bad_files_are_refused(tmp_path):
    path, table = tmp_path / "table.json", solve("kuhn_poker", 1)
    for content, cause in [
        (None, "Cannot read"),
        ("{", "Cannot load"),
        ("[]", "maps information-state strings"),
        ('{"game": "kuhn_poker"}', "needs a .policy."),
        (solve("matrix_mp", 1).to_json(), "is for 'matrix_mp"),
        (json.dumps({key: row for key, row in table.items() if key != "2b"}), "nothing for seat 1's .* '2b'"),
    ]:
        if content:
            path.write_text(content)
        with pytest.raises(SpecError, match=cause):
            load_opponent("table", "kuhn_poker", file=path)


def test_the_lab_seats_tables_and_notices_a_changed_file(tmp_path):
    solve("kuhn_poker", 10).save(path := tmp_path / "table.json")
    with Lab(tmp_path / "lab.db") as lab:
        match = lab.create("kuhn_poker", ["nash", solve("kuhn_poker", 10)], seed=0)
        assert lab.run(match.id, revision=match.revision).status == "completed"
        match = lab.create("kuhn_poker", [f"table(file={path})", "nash"], seed=0)
        solve("kuhn_poker", 20).save(path)
        with pytest.raises(SeatRefused, match="changed"):
            lab.run(match.id, revision=match.revision)


def test_weights_that_rarely_follow_the_key_are_sampled():
    def exact(view, moves, memory, limits):
        return {"bet": 1, "pass": 19}

    def rare(view, moves, memory, limits):
        return {"pass" if limits["key"] % 20 else "bet": 1}

    source = "def decide(view, legal_moves, memory, limits): return {'pass' if limits.key % 20 else 'bet': 1}"
    for player in rare, lambda *arguments: rare(*arguments), load_opponent("formula", "kuhn_poker", source=source):
        found = exploitability("kuhn_poker", player, samples=1000)
        assert found == pytest.approx(exploitability("kuhn_poker", exact), abs=0.02) and found.samples == 1000
    assert not load_opponent(exact, "kuhn_poker").uses_key
