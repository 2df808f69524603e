import pytest

from gamelab.lab import Lab


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lab.db"


@pytest.fixture
def lab(path):
    with Lab(path) as opened:
        yield opened
