import shutil

import pytest

from gamelab.lab import Lab
from tests.envs.formula.games import FAULTS, counting, example, inline, strategy
from tests.support import ROOT

COUNTER = """
def decide(view, legal_moves, memory, limits):
    return {move.id: 1 + (memory or 0) for move in legal_moves}, (memory or 0) + 1
"""


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path / "lab.db") as lab:
        yield lab


def story(match):
    return match.status, match.returns, [(d.seat, d.action, d.memory, d.weights) for d in match.decisions]


@pytest.mark.parametrize("fate", ["edited", "deleted"])
def test_a_match_resumes_replays_and_branches_without_its_files(lab, tmp_path, monkeypatch, fate):
    files = shutil.copy(ROOT / "examples" / "nim.formula", tmp_path), tmp_path / "counter.formula"
    files[1].write_text(COUNTER)
    game, player = (f"formula(file={file})" for file in files)
    whole = lab.run(lab.create(game, [player, player], seed=3).id, revision=0)
    match = lab.step(lab.create(game, [player, player], seed=3).id, revision=0)
    match = lab.pause(match.id, revision=match.revision)
    for file in tmp_path.glob("*.formula"):
        file.unlink() if fate == "deleted" else file.write_text("decide = 1")

    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "someone else"))
    with Lab(lab.path) as other:
        match = other.resume(match.id, revision=match.revision)
        branch = other.branch(match.id, revision=match.revision, at=3)
        branch = other.run(branch.id, revision=branch.revision)
        assert story(match) == story(branch) == story(other.replay(match.id)) == story(whole)
        assert match.status == "completed" and match.decisions[2].memory == 2 and match.decisions[0].weights
        assert str(tmp_path) not in str(match.to_dict())


@pytest.mark.parametrize(("changes", "name", "cause", "decisions"), FAULTS)
def test_faulty_rules_are_a_recorded_stop(lab, tmp_path, changes, name, cause, decisions):
    (file := tmp_path / "bad.formula").write_text(counting(**changes))
    match = lab.create(f"formula(file={file})", ["random", "random"], seed=0)
    match = lab.run(match.id, revision=0) if decisions else match
    assert (match.status, len(match.decisions), match.actors) == ("stopped", decisions, [])
    assert match.reason.startswith(f"faulty_rules: {file}, line ") and f"in {name}: " in match.reason
    assert cause in match.reason
    with Lab(lab.path) as other:
        assert other.replay(match.id).verified and other.inspect(match.id, seat=1).to_dict()["status"] == "stopped"
        assert other.branch(match.id, revision=match.revision).status == "stopped"
        assert len(list(other.frames(match.id))) == decisions + 1


def test_a_humans_move_into_a_fault_is_kept(lab):
    match = lab.create(inline(counting(chance="lambda n: {'x': 0}")), ["human", "human"], seed=0)
    match = lab.act(match.id, seat=0, action="b", revision=0)
    assert (match.status, match.decisions[0].action) == ("stopped", "b")


def test_a_fault_after_a_hidden_move_that_was_not_played_does_not_stop_a_search(lab):
    rules = counting(
        actors="lambda n: n % 2",
        transition="lambda n, move: 1 // 0 if n == 0 and move.id == 'b' else n + 1",
        terminal="lambda n: n == 2",
        observation="lambda n, seat: n",
    )
    match = lab.create(inline(rules), [strategy("'a'"), "mcts(simulations=20)"], seed=0)
    assert lab.run(match.id, revision=0).status == "completed"


def test_a_runaway_strategy_fails_its_match_and_no_move_is_made(lab):
    match = lab.run(lab.create("kuhn_poker", [strategy("'x' * 10**9"), "random"], seed=0).id, revision=0)
    assert (match.status, len(match.decisions)) == ("failed", 0) and "out of fuel" in match.reason


def test_a_game_without_an_end_is_truncated(lab):
    game = inline(counting(actors="lambda n: 0", terminal="lambda n: None", max_length="7"))
    match = lab.run(lab.create(game, ["random", "random"], seed=0).id, revision=0)
    assert (match.status, len(match.decisions)) == ("truncated", 7)


def test_every_value_of_the_language_can_be_stored(lab):
    view = "lambda n, seat: [2**255, -1e308, chr(0) + chr(0x10FFFF), reduce(lambda a, _: [a], range(62), 0)]"
    match = lab.run(lab.create(inline(counting(observation=view)), ["random", "random"], seed=0).id, revision=0)
    assert lab.replay(match.id).status == "completed" and match.decisions[0].observation[0] == 2**255


def test_formulas_meet_in_a_tournament(lab):
    made = lab.tournament(example("kuhn_poker"), [example("kuhn_strategy"), strategy("'pass'")], pairs=30, seed=0)
    done = lab.run_tournament(made.id, revision=made.revision)
    assert done.status == "completed" and done.standings[0].mean > 0 and len(done.standings[1].name) < 20


@pytest.mark.parametrize("fault", [{"start": "lambda: 1 // 0"}, {"rewards": "lambda n: [1]"}], ids=["start", "end"])
def test_faulty_rules_do_not_lose_a_tournament(lab, fault):
    made = lab.tournament(inline(counting(**fault)), ["random", strategy("'a'")], pairs=2, seed=0)
    done = lab.run_tournament(made.id, revision=made.revision)
    assert done.status == "completed" and done.standings[0].mean is None and "faulty_rules" in str(done.to_dict())
