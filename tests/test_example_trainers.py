import importlib.util
import re

import pytest

from tests.support import ROOT
from tests.test_examples import run


def test_a_users_own_search_beats_random_moves(tmp_path):
    assert int(re.search(r"won (\d+) of 10", run(ROOT / "examples" / "own_mcts.py", cwd=tmp_path))[1]) >= 9


@pytest.mark.slow
@pytest.mark.parametrize("library", ["tianshou", "torchrl"])
def test_another_library_learns_tic_tac_toe(tmp_path, library):
    if importlib.util.find_spec(library) is None:
        pytest.skip(f"{library} is not installed")
    output = run(ROOT / "examples" / f"train_{library}.py", cwd=tmp_path, OMP_NUM_THREADS="1")
    assert float(re.search(r"against random: (\S+) per game", output)[1]) > 0.7
