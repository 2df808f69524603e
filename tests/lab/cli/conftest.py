import io
import sys

import pytest

from gamelab.lab.cli import main


@pytest.fixture
def gamelab(monkeypatch, capsys, tmp_path):
    """Runs the command in an empty folder. Returns what it printed, or the error that it exited with."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed="", fails=False):
        monkeypatch.setattr(sys, "argv", ["gamelab", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr().out
        assert bool(stopped.value.code) == fails, stopped.value.code
        return f"{printed}{stopped.value.code}" if fails else printed

    return run
