import tracemalloc

import numpy as np
import pytest
import torch

from gamelab.envs import batch_env
from gamelab.envs.spares import KEPT, LARGE, Spares
from gamelab.wrappers import vector_env

HOLDERS = {
    "the array": lambda array: array,
    "a view of a view": lambda array: array[1:].T[0],
    "a memoryview": memoryview,
    "a tensor": lambda array: torch.from_numpy(array)[1],
    "a tensor through DLPack": torch.from_dlpack,
    "an array over its buffer": lambda array: np.frombuffer(array, np.int8),
}


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_memory_is_used_again_only_when_nothing_holds_it(hold):
    spares = Spares()
    array = spares.empty((2, LARGE), np.int8)
    array[:], address, held = 1, array.ctypes.data, hold(array)
    del array
    spares.empty((2, LARGE), np.int8).fill(2)
    assert (np.asarray(held) == 1).all()
    del held
    assert spares.empty((LARGE // 2,), np.float32).ctypes.data == address


def test_little_is_kept_of_what_a_caller_drops():
    spares = Spares()
    tracemalloc.start()
    held = [spares.empty((LARGE,), np.int8) for _ in range(5 * KEPT)]
    assert len({array.ctypes.data for array in held}) == len(held)
    del held
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < (KEPT + 1) * LARGE


def test_a_large_batch_equals_a_small_one_whatever_the_caller_keeps_or_scribbles_on():
    large, small, kept = batch_env("chess", 512, seed=4, max_steps=7), batch_env("chess", 8, seed=4, max_steps=7), []
    large.reset(), small.reset()
    for number in range(24):
        steps = large.step(large.random_actions()), small.step(small.random_actions())
        for name in ("observation", "action_mask", "final_observation"):
            ours, theirs = (getattr(step, name) for step in steps)
            np.testing.assert_array_equal(ours[:8], theirs)
            if number % 5:
                ours.fill(9)
            else:
                kept.append((ours[:8], theirs))
    assert all(np.array_equal(*pair) for pair in kept)


def test_a_vector_environment_leaves_a_kept_observation_alone():
    env = vector_env("chess", 512, seed=0)
    first = env.reset()[0][5]
    before = first.copy()
    for _ in range(4):
        env.step(env.action_masks().argmax(axis=1))
    np.testing.assert_array_equal(first, before)
