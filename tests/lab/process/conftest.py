import pytest

from tests.lab.matches.conftest import lab, path  # noqa: F401

from .provider import KEY, Provider, configure


@pytest.fixture
def provider(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "configuration"))
    monkeypatch.setenv("PLANTED_KEY", KEY)
    with Provider() as server:
        configure(server.url)
        yield server
