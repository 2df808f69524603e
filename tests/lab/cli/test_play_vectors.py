import json

from tests.support import Darts


def test_play_reads_a_vector_that_ends_in_a_whole_number(gamelab):
    text = gamelab("play", Darts.game_type.short_name, "--seed", 0, typed="0 0 9\n0 0 1\n[0.5, -1, 0]\n")
    assert "outside the action space" in text and "takes no amount" not in text and "Result: finished" in text


def test_act_reads_negative_numbers_and_vectors(gamelab):
    gamelab("match", "create", "pendulum", "human")
    assert json.loads(gamelab("match", "act", 1, -0.5, "--json"))["decisions"][0]["action"] == [-0.5]
    gamelab("match", "act", 1, 1, "--sat", 0, fails=True)
    gamelab("match", "create", Darts.game_type.short_name, "human", "human")
    gamelab("match", "act", 2, 0, -1, 1, "--seat", 0)
    assert json.loads(gamelab("match", "inspect", 2, "--json"))["decisions"][0]["action"] == [0, -1, 1]
