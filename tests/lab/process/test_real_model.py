"""Opt in by setting GAMELAB_TEST_MODEL_URL to an OpenAI-compatible server that needs no key."""

import json
import os
import subprocess
import sys

import pytest

from .provider import configure

URL, MODEL = os.environ.get("GAMELAB_TEST_MODEL_URL"), os.environ.get("GAMELAB_TEST_MODEL", "model")


@pytest.mark.skipif(not URL, reason="GAMELAB_TEST_MODEL_URL is not set")
def test_a_real_model_plays_a_kuhn_tournament(lab, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    configure(URL, extra="")
    player = f'llm=process(connection=local,model="{MODEL}",retries=1)'
    command = ["tournament", "kuhn_poker", player, "random", "--pairs", "2", "--seed", "0", "--until-done", "--json"]
    printed = subprocess.check_output([sys.executable, "-m", "gamelab.lab.cli", *command, "--db", lab.path])
    result = json.loads(printed)
    (usage,) = (standing["usage"] for standing in result["standings"] if standing["name"] == "llm")
    print(usage)
    assert (result["status"], result["completed"]) == ("completed", 4)
    assert usage["calls"] >= 4 and usage["output_tokens"] > 0 and usage["cost"] is None
    assert {process.status for process in lab.processes()} == {"played"}
