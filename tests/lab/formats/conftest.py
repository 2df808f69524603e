import pytest

from gamelab.lab import Lab


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path / "lab.db") as opened:
        yield opened


@pytest.fixture
def other(tmp_path):
    with Lab(tmp_path / "other.db") as opened:
        yield opened
