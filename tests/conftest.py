import os
import random
import signal
from types import SimpleNamespace

import pytest
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # test workers share the cores
# A run in the background starts with Ctrl-C ignored, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_configuration(tmp_path_factory, monkeypatch):
    """Tests never touch the key of whoever runs them."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "configuration"))


@pytest.fixture(autouse=True)
def _repeatable_default_seeds(request, monkeypatch):
    """A test that names no seed still plays the same games in every run."""
    source = SimpleNamespace(randbits=random.Random(request.node.nodeid).getrandbits)
    monkeypatch.setattr("gamelab.envs.core.seeds.secrets", source)
