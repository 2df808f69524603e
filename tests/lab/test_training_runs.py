import json
import subprocess
import sys

import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import configure
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from gamelab.envs import SpecError, load_opponent
from gamelab.lab import EvaluationCallback, evaluate, expected_returns, train
from gamelab.wrappers import Pool, sb3_env

SMALL = {"num_envs": 8, "seed": 3}  # 64 steps to an update in self-play
KILLED = """
import os, signal, time, torch
from gamelab.lab import train
from gamelab.lab.training import climb, folder

climb.LADDERS, folder.SAVE_SECONDS, folder.SAVE_SHARE = {{}}, 0, 1
torch.set_num_threads({threads})
# TensorBoard orders its files by the second in which each was opened, so the next run must start in a later one.
die = lambda share: share > 0.62 and (time.sleep(1), os.kill(os.getpid(), signal.SIGKILL))
train("kuhn_poker", "self", steps=1280, path="agent.zip", progress=die, num_envs=8, seed=3)
"""


def weights(model, game="kuhn_poker"):
    return load_opponent(model, game).identity()


def curve(folder):
    return [json.loads(line) for line in (folder / "strength.jsonl").read_text().splitlines()]


@pytest.fixture(autouse=True)
def short_ladders(monkeypatch):
    """Searching rungs would have to compile."""
    ladders = {"kuhn_poker": ["random", "equity", "mixture(players=[random])"]}  # `equity` cannot play this game
    monkeypatch.setattr("gamelab.lab.training.climb.LADDERS", ladders)


def test_a_killed_run_resumes_to_the_same_model_as_one_left_alone(tmp_path):
    script = KILLED.format(threads=torch.get_num_threads())
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    assert [path.name for path in tmp_path.iterdir()] == ["agent.run"]
    shares = []
    resumed = train("kuhn_poker", "self", steps=1280, path=tmp_path / "agent.zip", num_envs=8, progress=shares.append)
    alone = train("kuhn_poker", "self", steps=1280, **SMALL)
    assert 0.5 < shares[0] < 0.62 and weights(resumed) == weights(alone)
    assert resumed.env.clone_state() == alone.env.clone_state()
    assert curve(tmp_path / "agent.run")[0]["steps"] < 0.62 * 1280

    events = EventAccumulator(str(tmp_path / "agent.run")).Reload()
    assert events.Scalars("strength/1_random")[-1].step == 1280
    assert events.Scalars("pool/members")[-1].value == 6
    assert (tmp_path / "agent.run" / "strength.png").read_bytes().startswith(b"\x89PNG")


def test_a_finished_run_stays_as_it_is_or_goes_on_for_more_steps_but_is_never_mixed_with_another(tmp_path):
    def run(game="kuhn_poker", opponent="random", steps=512, **options):
        return train(game, opponent, steps=steps, folder=tmp_path, **SMALL | {"ent_coef": 0.1} | options)

    first, points = run(), curve(tmp_path)
    assert {row["opponent"].partition("(")[0] for row in points} == {"random", "mixture"}
    last = points[-1]
    assert evaluate("kuhn_poker", first, last["opponent"], pairs=last["pairs"], seed=last["seed"]).mean == last["mean"]
    assert weights(run()) == weights(first) and curve(tmp_path) == points
    assert weights(run(steps=1024)) == weights(train("kuhn_poker", steps=1024, ent_coef=0.1, **SMALL))
    assert curve(tmp_path)[: len(points)] == points

    saved = (tmp_path / "checkpoint.pt").read_bytes()
    for change, message in [
        ({"game": "holdem"}, "the game"),
        ({"opponent": "self"}, "the opponents"),
        ({"seed": 4}, "the seed 3, not 4"),
        ({"num_envs": 4}, "environments 8, not 4"),
        ({"gae_lambda": 0.5}, "gae_lambda"),
        ({"opponent": Pool("kuhn_poker")}, "Pool of your own"),
    ]:
        with pytest.raises(SpecError, match=message):
            run(**change)
    assert (tmp_path / "checkpoint.pt").read_bytes() == saved
    (tmp_path / "checkpoint.pt").write_bytes(saved[:1000])
    with pytest.raises(SpecError, match="not a checkpoint"):
        run()


def test_a_folder_serves_one_run_at_a_time(tmp_path):
    refusals = []

    def intrude(share):
        with pytest.raises(SpecError, match="Another run is using") as refusal:
            train("kuhn_poker", steps=256, folder=tmp_path, **SMALL)
        refusals.append(refusal)

    first = train("kuhn_poker", steps=256, folder=tmp_path, progress=intrude, **SMALL)
    assert refusals and weights(train("kuhn_poker", steps=256, folder=tmp_path, **SMALL)) == weights(first)


def test_a_folder_that_cannot_be_written_is_named_before_any_training(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SpecError, match="Cannot write"):
        train("kuhn_poker", "self", steps=10**12, folder=tmp_path / "file")


def test_a_run_too_short_for_an_update_says_so():
    with pytest.warns(RuntimeWarning, match="before the first update"):
        train("kuhn_poker", seconds=0.001)


def test_the_callback_reports_what_evaluate_does_and_leaves_learning_alone(tmp_path):
    def learn(callback):
        model = MaskablePPO("MlpPolicy", sb3_env("kuhn_poker", 8), n_steps=8, batch_size=64, n_epochs=1, seed=0)
        model.set_logger(configure(str(tmp_path / str(bool(callback))), ["csv", "log"]))
        return model.learn(320, callback)

    callback = EvaluationCallback("kuhn_poker", ["random", "random"], every=100, pairs=50, seed=1)
    model = learn(callback)
    assert [(each.steps, each.opponent) for each in callback.history] == [
        (steps, name) for steps in (104, 200, 304, 320) for name in ("random 1", "random 2")
    ]
    assert callback.history[-1].result == evaluate("kuhn_poker", model, "random", pairs=50, seed=1)
    assert weights(model) == weights(learn(None))
    assert "strength/2_random_2" in (tmp_path / "True" / "progress.csv").read_text()
    callback.plot(tmp_path / "strength.png")
    assert (tmp_path / "strength.png").read_bytes().startswith(b"\x89PNG")


def test_the_kuhn_recipe_comes_close_to_the_best_response():
    model = train("kuhn_poker", "random", steps=300_000, seed=0)
    assert expected_returns("kuhn_poker", [model, "random"])[0] > 1 / 2 - 0.02
    assert expected_returns("kuhn_poker", ["random", model])[1] > 5 / 12 - 0.02


def test_a_connect_four_model_plays_the_same_from_its_file(tmp_path):
    game = "connect_four(rows=4,columns=5,x_in_row=3)"
    model = train(game, steps=256, path=tmp_path / "agent.zip", **SMALL)
    results = [evaluate(game, each, pairs=50, seed=0) for each in (model, f"sb3(path={tmp_path / 'agent.zip'})")]
    assert results[0].mean == results[1].mean and type(model.policy).__name__ == "LinesPolicy"
    with pytest.raises(SpecError, match='use "dense"'):
        train(game, policy_kwargs={"net_arch": [8]})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "opponent", "steps", "rival", "pairs"),
    [("connect_four", "self", 300_000, "mcts(simulations=100)", 500), ("holdem", None, 1_000_000, "equity", 20_000)],
)
def test_a_recipe_beats_its_rival(game, opponent, steps, rival, pairs):
    assert evaluate(game, train(game, opponent, steps=steps, seed=0), rival, pairs=pairs, seed=100).low > 0
