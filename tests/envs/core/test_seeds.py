from gamelab.envs.core.seeds import checked_seed


def test_the_default_seed_is_128_random_bits(monkeypatch):
    monkeypatch.undo()  # other tests get repeatable ones
    seeds = {checked_seed(None) for _ in range(100)}
    assert len(seeds) == 100 and max(seeds).bit_length() == 128
