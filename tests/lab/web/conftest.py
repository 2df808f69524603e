import contextlib
import json
import subprocess
import sys
import uuid

import httpx
import pytest


class Client(httpx.Client):
    def read(self, path, **query):
        return _answer(self.get(f"/api{path}", params={k: v for k, v in query.items() if v is not None}))

    def attempt(self, path, **body):
        """The response to a change, which gets a new attempt key unless it has one."""
        return self.post(f"/api{path}", json={"attempt_key": uuid.uuid4().hex, **body})

    def change(self, path, **body):
        return _answer(self.attempt(path, **body))

    def until(self, path, *statuses):
        """Follow a match or a tournament until it has one of these statuses."""
        found = self.read(path)
        while found["status"] not in statuses:
            before, found = found, self.read(path, after=found["revision"], wait=60)
            assert (before["revision"], before["status"]) != (found["revision"], found["status"]), found
        return found


def _answer(response):
    assert response.status_code == 200, response.text
    return response.json()


class Served:
    """`gamelab serve` in a process of its own, on a free port of 127.0.0.1."""

    def __init__(self, db, *options):
        self.db, self.options, self.port = db, [*map(str, options)], 0
        self.log = db.with_suffix(".log")
        self._clients = contextlib.ExitStack()
        self.start()

    def start(self):
        """Also after `kill`, on the same port."""
        command = [sys.executable, "-m", "gamelab.lab.cli", "serve", "--json", "--db", str(self.db)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--port", str(self.port), *self.options], stdout=subprocess.PIPE, stderr=log
            )
        line = self.process.stdout.readline()
        assert line, self.log.read_text()
        self.url, self.links = json.loads(line).values()
        self.port, self.link = int(self.url.rpartition(":")[2]), next(iter(self.links.values()))
        self.api = self.client(self.link)

    def client(self, link):
        """One that sends this link's token."""
        headers = {"Authorization": f"Bearer {link.partition('#token=')[2]}"}
        return self._clients.enter_context(Client(base_url=self.url, headers=headers, timeout=300, trust_env=False))

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def close(self):
        self._clients.close()
        self.kill()


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """`serve(*options)` starts a server on a new database. It lasts until the module's tests are over."""
    with contextlib.ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "configuration"))

        def start(*options):
            served = Served(tmp_path_factory.mktemp("served") / "lab.db", *options)
            return stack.enter_context(contextlib.closing(served))

        yield start


@pytest.fixture(scope="module")
def server(serve):
    return serve()
