"""gamelab as a user gets it: in a clean environment, without extras, from a folder that has its own `envs/`."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import httpx
import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow

FOLDERS = ("envs", "wrappers", "lab")
EVALUATE = ("gamelab", "evaluate", "kuhn_poker", "random", "--pairs", 50, "--seed", 0, "--json")
# Root ignores permissions until it gives up this capability.
OBEYING_PERMISSIONS = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()


def call(*command, cwd=None):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the tracked files as they are now, so that building leaves nothing in the checkout."""
    folder = tmp_path_factory.mktemp("source")
    for name in call("git", "ls-files", *FOLDERS, "pyproject.toml", "README.md", cwd=ROOT).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    for step in (["init"], ["add", "."], ["commit", "--message", "Source"]):
        call("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, source)
    return next(folder.glob("*.whl"))


def install(requirement, folder):
    call(sys.executable, "-m", "venv", folder)
    call(folder / "bin" / "pip", "install", "--constraint", ROOT / "constraints.txt", requirement)
    return folder


@pytest.fixture(scope="module")
def venv(wheel, tmp_path_factory):
    """The wheel's install, read-only."""
    folder = install(wheel, tmp_path_factory.mktemp("venv"))
    call("chmod", "-R", "a-w", folder)
    yield folder
    call("chmod", "-R", "u+w", folder)


class User:
    """Runs commands with nothing of this process's environment."""

    def __init__(self, venv, folder):
        self.home, self.project = folder / "home", folder / "project"
        self.environment = {"PATH": f"{venv / 'bin'}:{os.defpath}", "HOME": str(self.home)}
        self.home.mkdir()
        for name in FOLDERS:
            (self.project / name).mkdir(parents=True)
            (self.project / name / "__init__.py").write_text("raise SystemExit('This is not gamelab.')")

    def start(self, *command, **environment):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        words = [*OBEYING_PERMISSIONS, *map(str, command)]
        return subprocess.Popen(words, cwd=self.project, env=self.environment | environment, **pipes)

    def run(self, *command, status=0, **environment):
        return finish(self.start(*command, **environment), status)


def finish(process, status=0):
    output, messages = process.communicate()
    assert process.returncode == status, messages
    return output, messages


@pytest.fixture
def newcomer(venv, tmp_path):
    return User(venv, tmp_path)


@pytest.fixture(scope="module")
def user(venv, tmp_path_factory):
    """One whose cache lasts, and who has some matches."""
    user = User(venv, tmp_path_factory.mktemp("user"))
    user.run("gamelab", "tournament", "kuhn_poker", "random", "random", "--pairs", 5, "--until-done")
    (user.project / "model.zip").touch()
    return user


def test_the_wheel_holds_every_tracked_file_of_the_source_and_nothing_else(source, wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert names == {f"gamelab/{name}" for name in call("git", "ls-files", *FOLDERS, cwd=source).splitlines()}
    assert {"gamelab/lab/web/static/index.html", "gamelab/envs/opponents/external/keeper.py"} <= names


def test_the_readme_runs_without_torch(user):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    assert "mbb/hand" in user.run("python", "-c", example)[0]
    assert "No module named 'torch'" in user.run("python", "-c", "import torch", status=1)[1]


def test_the_commands_work_without_extras(user):
    assert "tournament" in user.run("gamelab", "--help")[0]
    assert "openspiel" in user.run("gamelab", "games")[0]
    user.run("python", "-c", ";".join(f"from gamelab.{name} import *" for name in FOLDERS))

    program = 'program(command="sh bet.sh")'
    (user.project / "bet.sh").write_text("""while read -r request; do echo '"bet"'; done""")
    options = ("--pairs", 5, "--workers", 2, "--until-done", "--html", "report.html", "--db", "two.db", "--json")
    output, _ = user.run("gamelab", "tournament", "kuhn_poker", program, "random", *options)
    assert json.loads(output)["status"] == "completed" and (user.project / "report.html").exists()

    user.run("gamelab", "export", "all.jsonl", "--db", "two.db")
    user.run("gamelab", "import", "all.jsonl", "--db", "three.db")
    listed, _ = user.run("gamelab", "match", "list", "--status", "completed", "--db", "three.db", "--json")
    assert len(listed.splitlines()) == 10


@pytest.mark.parametrize(
    ("extra", "command"),
    [
        ("train", "gamelab train kuhn_poker"),
        ("train", "gamelab evaluate kuhn_poker sb3(path=model.zip)"),
        ("train", "python -c from gamelab.lab import EvaluationCallback"),
        ("train", "python -c from gamelab.wrappers import SparsePolicy"),
        ("train", "python -c from gamelab.wrappers import sb3_env; sb3_env('kuhn_poker', 2)"),
        ("web", "gamelab serve --port 0"),
        ("openspiel", "gamelab games openspiel(game=go)"),
        ("openspiel", "python -c from gamelab.wrappers import to_pyspiel; to_pyspiel('kuhn_poker')"),
        ("cluster", "gamelab tournament kuhn_poker random random --scheduler none --db cluster.db"),
        ("minari", "gamelab dataset kuhn-v0 --minari --game kuhn_poker"),
    ],
)
def test_a_missing_extra_names_the_command_that_adds_it(user, extra, command):
    words = command.split(maxsplit=2 if command.startswith("python") else -1)
    assert f"-m pip install 'gamelab[{extra}]'" in user.run(*words, status=1)[1].splitlines()[-1]


def test_processes_compile_at_once_into_the_home_of_a_read_only_install(newcomer, venv):
    processes = [newcomer.start(*EVALUATE) for _ in range(3)]
    outputs, messages = zip(*map(finish, processes), strict=True)
    assert len(set(outputs)) == 1 and all("compiling" in each for each in messages)
    assert newcomer.run(*EVALUATE) == (outputs[0], "")
    assert any(newcomer.home.rglob("*.nbc")) and not any(venv.rglob("*.nbc"))


def test_with_nowhere_to_keep_a_cache_it_still_plays_and_says_how_to_get_one(newcomer, tmp_path):
    newcomer.home.chmod(0o500)
    output, messages = newcomer.run(*EVALUATE)
    assert "NUMBA_CACHE_DIR" in messages and not any(newcomer.home.iterdir())
    assert newcomer.run(*EVALUATE, NUMBA_CACHE_DIR=str(tmp_path / "cache"))[0] == output
    assert any((tmp_path / "cache").rglob("*.nbc"))


def test_a_git_url_installs_and_the_command_for_an_extra_adds_it(source, tmp_path):
    user = User(install(f"git+file://{source}", tmp_path / "venv"), tmp_path)
    assert json.loads(user.run(*EVALUATE)[0])["completed"] == 100

    message = user.run("gamelab", "serve", "--port", 0, status=1)[1]
    call("sh", "-c", re.search(r"Run: (.*) \(or", message)[1], cwd=user.project)
    with user.start("gamelab", "serve", "--port", 0, "--json") as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            assert httpx.get(url, trust_env=False).text == (ROOT / "lab/web/static/index.html").read_text("utf-8")
        finally:
            server.terminate()
