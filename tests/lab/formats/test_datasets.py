import itertools
import json
import sys

import numpy as np
import pytest

from gamelab.envs import SpecError, load_game
from gamelab.lab import Lab, dataset, dataset_batches, save_minari
from gamelab.lab.cli import main
from tests.support import THREE_PLAYERS, over, play


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path / "lab.db") as lab:
        yield lab


def random_matches(lab, spec, count=3, **limits):
    seats = ["random"] * load_game(spec).num_players()
    return lab.run_many(lab.create_many(spec, seats, range(count), **limits))


def acted(lab, game, *moves):
    """A match of humans after (seat, move) or (seat, move, amount)."""
    match = lab.create(game, ["human"] * 2, seed=0)
    for seat, move, *amount in moves:
        match = lab.act(match.id, seat=seat, action=move, amount=next(iter(amount), None), revision=match.revision)
    return match


def by_the_tree_api(match):
    """By seat: each decision's checkpoint, observation, legal actions, action and return so far. Also the end."""
    game, rows = load_game(match.game), {}
    state = game.state_after(match.to_dict()["start"]["chance"])
    for at, decision in enumerate(match.decisions):
        seat, box = decision.seat, game.action_box
        action = box.id(decision.action) if box else state.move_to_action(decision.action, decision.amount, seat)
        legal = [] if box else state.legal_actions(seat)
        rows.setdefault(seat, []).append((at, state.observation_array(seat), legal, action, state.returns()[seat]))
        state.submit(action, seat)
        for outcome in decision.chance:
            state.submit(outcome)
    return rows, state


@over(["chess", "holdem", "kuhn_poker", THREE_PLAYERS, "snake(players=3)", "pendulum", "race", "auction", "darts"])
def test_rows_agree_with_the_tree_api(lab, spec):
    matches = random_matches(lab, spec, max_decisions=60)
    data = dataset(matches)
    episodes = iter(enumerate(itertools.pairwise(data.episode_starts)))
    for match in matches:
        rows, state = by_the_tree_api(match)
        for seat in sorted(rows):
            episode, (first, stop) = next(episodes)
            checkpoints, observations, legal, actions, earned = zip(*rows[seat], strict=True)
            span, box = slice(first, stop), data.game.action_box
            assert data.checkpoints[span].tolist() == list(checkpoints)
            assert np.array_equal(data.observations[span], observations)
            assert [np.flatnonzero(mask).tolist() for mask in data.masks[span]] == list(legal)
            if box:
                assert data.actions[span].tolist() == [*map(box.vector, actions)]
            elif spec != "holdem":
                assert data.actions[span].tolist() == list(actions)
            assert data.rewards[span] == pytest.approx(np.diff([0, *earned[1:], match.returns[seat]]))
            assert set(zip(data.matches[span], data.seats[span], data.returns[span], strict=True)) == {
                (int(match.id), seat, match.returns[seat])
            }
            assert np.array_equal(data.final_observations[episode], state.observation_array(seat))
            cut = state.terminal_reason() in (None, *data.game.game_type.truncations) and not state.has_left(seat)
            assert (data.terminations[stop - 1], data.truncations[stop - 1]) == (not cut, cut)
    assert next(episodes, None) is None
    assert data.terminations.sum() + data.truncations.sum() == len(data.final_observations)


def test_a_raise_by_amount_becomes_the_nearest_on_the_menu(lab):
    raises = (1, "raise", 300), (0, "raise", 650), (1, "raise", 15000), (0, "fold")
    data = dataset(acted(lab, "holdem", *raises))
    order = data.checkpoints.argsort()
    assert data.exact_actions[order].tolist() == [306, 656, 15006, 0]
    assert [data.game.menu()[a] for a in data.actions[order]] == ["raise 1 pot", "raise 0.5 pot", "all-in", "fold"]
    assert data.masks[np.arange(4), data.actions].all()


def test_unknown_cards_and_showing_are_left_out(lab):
    state = load_game("holdem(imported=true)").state_after([52, 52, 0, 1])
    checks = [(1, "call"), (0, "call"), *[(0, "call"), (1, "call")] * 3]
    data = dataset(acted(lab, state, *checks, (0, "show"), (1, "show")))
    assert (data.seats.tolist(), data.left_out) == ([1] * 4, {"unknown_cards": 1})
    assert (data.rewards.tolist(), data.terminations.tolist()) == ([0, 0, 0, 100], [False] * 3 + [True])


def test_results_recorded_and_missing(lab):
    resigned, going = (acted(lab, "chess", (0, "e2e4"), (1, "e7e5"), (0, "g1f3")) for _ in range(2))
    resigned = lab.stop(resigned.id, revision=resigned.revision, outcome={"reason": "resigned", "returns": [1, -1]})
    data = dataset([resigned, going])
    assert (data.rewards.tolist(), data.returns.tolist()) == ([0, 1, -1], [1, 1, -1])
    assert (data.terminations.tolist(), data.left_out) == ([False, True, True], {"unfinished": 2})
    with pytest.raises(SpecError, match="unfinished=True"):
        dataset(going)
    assert dataset(going, unfinished=True).truncations.tolist() == [False, True, True]
    assert len(dataset(lab.inspect(resigned.id, at=1), unfinished=True)) == 1
    assert dataset(lab.inspect(resigned.id, seat=1)).seats.tolist() == [1]


def test_a_round_hides_its_submissions_in_any_order(lab):
    game = "prisoners_dilemma(rounds=3)"
    one = acted(lab, game, (1, "defect"), (0, "cooperate"), (1, "defect"))
    other = acted(lab, game, (0, "defect"), (1, "cooperate"))
    one, other = dataset(one, unfinished=True), dataset(other, unfinished=True)
    assert (one.actions.tolist(), one.rewards.tolist(), one.checkpoints.tolist()) == ([0, 1], [0, 5], [1, 0])
    assert np.array_equal(one.observations, other.observations)


def test_selecting_seats_and_players(lab):
    match = lab.create("holdem", ["call", "random"], seed=1)
    match = lab.run(match.id, revision=match.revision)
    assert set(dataset(match, player="call").seats) == set(dataset(match, seat=0).seats) == {0}
    branch = lab.branch(match.id, revision=match.revision, at=1, seats={1: "call"})
    branch = lab.run(branch.id, revision=branch.revision)
    assert dataset(branch).checkpoints.min() == 0
    assert dataset(branch, player="call").checkpoints.min() == 1
    with pytest.raises(SpecError, match="no decisions"):
        dataset(match, player="nobody")


def test_parameters_may_differ_but_not_encodings(lab):
    ending = load_game("chess(fen=7k/8/6K1/8/8/8/8/R7 w - - 0 1,auto_draw=false)")
    matches = [acted(lab, ending, (0, "a1a8")), *random_matches(lab, "chess", 1, max_decisions=2)]
    data = dataset(matches)
    assert np.array_equal(data.observations[:2], [play(game).observation_array(0) for game in (ending, "chess")])
    with pytest.raises(SpecError, match=r"one encoding.*kuhn"):
        dataset([*matches, *random_matches(lab, "kuhn_poker", 1)])
    for wrong in (lab, ["1"]):
        with pytest.raises(SpecError, match="made from matches"):
            dataset(wrong)


def test_batches_add_up_and_memory_is_limited(lab, tmp_path):
    matches = random_matches(lab, "holdem", 20)
    data, parts = dataset(matches), list(dataset_batches(iter(matches), batch_bytes=20_000))
    assert len(parts) > 2
    for name, array in data.arrays().items():
        assert name == "episode_starts" or np.array_equal(array, np.concatenate([p.arrays()[name] for p in parts]))
    with pytest.raises(SpecError, match="dataset_batches"):
        dataset(matches, max_bytes=sum(array.nbytes for array in data.arrays().values()))
    data.save(tmp_path / "hands.npz")
    with np.load(tmp_path / "hands.npz") as saved:
        assert all(np.array_equal(saved[name], array) for name, array in data.arrays().items())
        assert str(saved["encoding"]).startswith("holdem(")


@over(["holdem", "pendulum"])
def test_minari_reads_what_we_write(lab, spec, tmp_path, monkeypatch):
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "sets"))
    matches = random_matches(lab, spec)
    save_minari(matches, tmp_path / "sets" / "games-v0")
    data, saved = dataset(matches), minari.load_dataset("games-v0")
    assert (saved.total_steps, list(minari.list_local_datasets())) == (len(data), ["games-v0"])
    for episode, (first, stop) in zip(saved, itertools.pairwise(data.episode_starts), strict=True):
        seen = episode.observations
        if spec == "holdem":
            assert saved.observation_space.contains({key: value[0] for key, value in seen.items()})
            assert np.array_equal(seen["action_mask"][:-1], data.masks[first:stop])
            seen = seen["observation"]
        assert np.array_equal(seen, [*data.observations[first:stop], data.final_observations[episode.id]])
        assert all(map(saved.action_space.contains, episode.actions))
        for name in ("actions", "rewards", "terminations", "truncations"):
            assert np.array_equal(getattr(episode, name), getattr(data, name)[first:stop])
    assert next(iter(saved.storage.get_episode_metadata([0])))["options"]["match"] == int(matches[0].id)
    for chosen, name, cause in (
        (matches, "games-v0", "exists"),
        (matches, "a b", "name"),
        ([], "x-v0", "no decisions"),
    ):
        with pytest.raises(SpecError, match=cause):
            save_minari(chosen, tmp_path / "sets" / name)
    assert [each.name for each in (tmp_path / "sets").iterdir()] == ["games-v0"]


def test_the_command(lab, tmp_path, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gamelab", "dataset", *arguments, "--json"])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    decisions = sum(match.at for match in random_matches(lab, "kuhn_poker"))
    random_matches(lab, "holdem")
    assert "one encoding" in run("all.npz")
    assert not (tmp_path / "all.npz").exists()
    assert ".npz" in run("lab.db")
    assert run("kuhn.npz", "--game", "kuhn_poker")["decisions"] == len(np.load("kuhn.npz")["actions"]) == decisions
    pytest.importorskip("minari")
    assert run("kuhn-v0", "1", "2", "--minari", "--seat", "0")["episodes"] == 2


def test_the_example_clones_a_policy(tmp_path):
    pytest.importorskip("torch")
    from examples.clone_pgn import clone

    games = (f'[Round "{number}"]\n\n1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0\n\n' for number in range(5))
    (tmp_path / "games.pgn").write_text("".join(games))
    predicted, guess, result = clone(tmp_path / "games.pgn", epochs=30, pairs=1)
    assert predicted == 1
    assert guess < 0.06
    assert result.completed == 2
