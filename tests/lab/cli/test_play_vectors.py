from tests.support import Darts


def test_play_reads_a_vector_that_ends_in_a_whole_number(gamelab):
    text = gamelab("play", Darts.game_type.short_name, "--seed", 0, typed="0 0 9\n0 0 1\n[0.5, -1, 0]\n")
    assert "outside the action space" in text and "takes no amount" not in text and "Result: finished" in text
