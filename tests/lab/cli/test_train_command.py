import json
from pathlib import Path


def test_self_play_keeps_a_folder_beside_the_model_and_resumes_with_its_seed(gamelab, monkeypatch):
    monkeypatch.setattr("gamelab.lab.training.climb.LADDERS", {})
    command = "train", "kuhn_poker", "--opponent", "self", "--envs", 8, "--out", "agent", "--json"
    first, second = (json.loads(gamelab(*command, "--steps", steps)) for steps in (64, 128))
    assert (second["steps"], second["seed"], second["folder"]) == (
        128,
        first["seed"],
        str(Path("agent.run").absolute()),
    )
    assert [json.loads(line)["steps"] for line in Path("agent.run/strength.jsonl").read_text().splitlines()] == [
        64,
        128,
    ]
    assert "one player" in gamelab("train", "cartpole", "--opponent", "self", fails=True)
