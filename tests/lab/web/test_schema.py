"""Schemathesis makes requests from the server's description, good and bad, and none may get a server error."""

import subprocess
import sys

import pytest

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def fuzz(server, folder, phases, examples):
    api = server.api
    for game in "holdem", "tic_tac_toe":  # so that the ids that it tries first exist
        api.change("/matches", game=game, seats=["human", "random"])
    api.change("/tournaments", game="kuhn_poker", competitors=["random", "random"], pairs=2)
    (folder / "schemathesis.toml").write_text('[parameters]\n"query.wait" = 0\n')
    options = {
        "--header": f"Authorization: {api.headers['Authorization']}",
        "--checks": CHECKS,
        "--phases": phases,
        "--max-examples": examples,
        "--seed": 0,
        "--request-timeout": 120,
        "--suppress-health-check": "all",
        "--generation-database": "none",
    }
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
    command += [f"{server.url}/openapi.json", *(str(each) for pair in options.items() for each in pair)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "generated" in done.stdout, done.stdout + done.stderr
    assert "Traceback" not in server.log.read_text()


def test_a_short_run_finds_no_server_error(serve, tmp_path):
    fuzz(serve(), tmp_path, "examples,fuzzing", 2)


@pytest.mark.slow
def test_a_long_run_finds_no_server_error(serve, tmp_path):
    fuzz(serve(), tmp_path, "examples,coverage,fuzzing,stateful", 50)
