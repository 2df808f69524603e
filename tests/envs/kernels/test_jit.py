import os
import subprocess
import sys

import pytest

from gamelab.envs.kernels.streams import draw
from tests.support import ROOT

MAIN = """
import callee
from gamelab.envs.kernels.jit import kernel
def answer():
    return callee.value()
print(kernel(answer, "the answer")())
"""
CALLEE = """
import numpy as np
from gamelab.envs.kernels.jit import rule
TABLE, OFFSET = np.array([{}]), {}
@rule
def inner():
    return TABLE[0] + OFFSET + {}
@rule
def value():
    return inner()
"""


def run(*arguments, **environment):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | environment
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, env=environment, cwd=ROOT
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), done.stderr


def test_the_cache_hits_and_never_serves_code_from_before_an_edit_to_a_callee(tmp_path):
    (tmp_path / "main.py").write_text(MAIN)
    for numbers, compiles in [
        ((1, 0, 0), True),
        ((1, 0, 0), False),
        ((2, 0, 0), True),
        ((2, 10, 0), True),
        ((2, 10, 100), True),
    ]:
        (tmp_path / "callee.py").write_text(CALLEE.format(*numbers))
        output, messages = run(tmp_path / "main.py")
        assert (int(output), "compiling the answer" in messages) == (sum(numbers), compiles)


def test_a_new_process_plays_the_same_episodes_without_compiling():
    script = (
        "from gamelab.wrappers import vector_env;"
        "env = vector_env('holdem', 8, opponent='equity', seed=5); env.reset();"
        "print([env.step([1] * 8)[1].tolist() for _ in range(9)])"
    )
    first, second = run("-c", script, PYTHONHASHSEED="1"), run("-c", script, PYTHONHASHSEED="2")
    assert second == (first[0], "")


def test_draws_are_splitmix64():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]  # from the seed 1234567
    assert [draw(1234567, counter) for counter in range(3)] == [word >> 1 for word in published]


@pytest.mark.parametrize("family", ["chess", "holdem", "small"])
def test_nothing_indexes_out_of_bounds_when_bounds_are_checked(family):
    assert run("-m", "tests.envs.kernels.rough_play", family, NUMBA_BOUNDSCHECK="1")[0] == "survived"
