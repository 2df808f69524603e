import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

from gamelab.envs import SpecError, load_opponent
from gamelab.lab import evaluate, train
from gamelab.wrappers import gym_env, sb3_env
from tests.support import play


def test_a_short_training_beats_random_and_call_and_the_saved_model_plays_the_same(tmp_path):
    model = train("holdem", steps=500_000, seed=0, path=tmp_path / "agent")
    saved = load_opponent(f"sb3(path='{tmp_path / 'agent'}')", "holdem")
    for opponent in ("random", "call"):
        result = evaluate("holdem", saved, opponent, pairs=10_000, seed=1)
        assert result.low > 0 and result.failed == 0
    assert evaluate("holdem", model, "call", pairs=10_000, seed=1).mean == result.mean
    assert sum(saved.choose(play("holdem", "As", "Ah", "7d", "2c")).weights.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("trained", "fits", "other"),
    [
        ("holdem", "holdem(stack=900)", "holdem(bets=[0.25,0.5,1])"),
        ("chess", "chess(auto_draw=false)", "chess(history=2)"),
        ("prisoners_dilemma", "prisoners_dilemma(rounds=5)", "matrix_mp"),
    ],
)
def test_a_model_refuses_another_encoding(tmp_path, trained, fits, other):
    model = MaskablePPO("MlpPolicy", sb3_env(trained, 2), n_steps=8, batch_size=16).learn(16)
    model.save(tmp_path / "model.zip")
    for player in (model, f"sb3(path={tmp_path / 'model.zip'})"):
        assert evaluate(fits, player, "random", pairs=2, seed=0, max_steps=30).failed == 0
        with pytest.raises(SpecError, match="was trained on the encoding"):
            load_opponent(player, other)


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_models_trained_without_masks_still_play_legal_moves(tmp_path, algorithm):
    algorithm("MlpPolicy", gym_env("holdem")).save(tmp_path / "model.zip")
    assert evaluate("holdem", f"sb3(path={tmp_path / 'model.zip'})", "random", pairs=50, seed=0).pairs == 50


def test_bad_files_and_paths_are_named_before_any_training(tmp_path):
    (tmp_path / "junk.zip").write_text("junk")
    for name, message in [("junk.zip", "is not a Stable-Baselines3 model"), ("absent.zip", "Cannot read the model")]:
        with pytest.raises(SpecError, match=message):
            load_opponent(f"sb3(path={tmp_path / name})", "holdem")
    with pytest.raises(SpecError, match="Cannot write"):
        train("kuhn_poker", steps=10**12, path=tmp_path / "junk.zip" / "model.zip")


def test_an_interrupted_training_is_saved(tmp_path):
    def interrupt(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("kuhn_poker", path=tmp_path / "model.zip", progress=interrupt)
    assert [path.name for path in tmp_path.iterdir()] == ["model.zip"]
