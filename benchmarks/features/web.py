"""`gamelab serve`, as a browser meets it. A round's rate is that of its slowest answer, so 20 a second is 50 ms."""

import atexit
import itertools
import json
import random
import subprocess
import sys
import time
import uuid
from pathlib import Path

from ..stock import HUMANS, scratch
from ..timing import Case, Work

PLIES, ALLOWED = 300, 0.05
TOURNAMENTS = {"holdem": ["random", "call", "equity"], "chess": ["alphabeta(depth=3)", "alphabeta(depth=2)"]}


class Server:
    def __init__(self, path: Path | None = None) -> None:
        import httpx

        options = ["--json", "--port", "0", "--db", str(path or scratch())]
        child = subprocess.Popen([sys.executable, "-m", "gamelab.lab.cli", "serve", *options], stdout=subprocess.PIPE)
        atexit.register(child.kill)
        url, _, token = json.loads(child.stdout.readline())["links"]["local"].partition("#token=")
        headers = {"Authorization": f"Bearer {token}"}
        self._client = httpx.Client(base_url=f"{url}api", headers=headers, timeout=300, trust_env=False)

    def get(self, path: str, **query) -> bytes:
        return self._client.get(path, params=query).raise_for_status().content

    def read(self, path: str, **query) -> dict:
        return json.loads(self.get(path, **query))

    def change(self, path: str, **body) -> dict:
        return self._client.post(path, json={"attempt_key": uuid.uuid4().hex, **body}).raise_for_status().json()

    def start_tournament(self, game: str) -> None:
        made = self.change("/tournaments", game=game, competitors=TOURNAMENTS[game], pairs=1_000_000, seed=0)
        path = f"/tournaments/{made['id']}"
        found = self.change(f"{path}/run", revision=0, until_done=True)
        while not found["played"]:
            found = self.read(path, after=found["revision"])

    def play(self, rng: random.Random) -> tuple[dict, list[float]]:
        """A game of chess between two people, and how long each move took."""
        match, times = self.change("/matches", game="chess(auto_draw=false)", seats=HUMANS), []
        path = f"/matches/{match['id']}"
        while match["status"] == "ready" and match["at"] < PLIES:
            seat = match["actors"][0]
            move = rng.choice(self.read(path, seat=seat)["legal_moves"])["id"]
            began = time.perf_counter()
            match = self.change(f"{path}/act", seat=seat, action=move, revision=match["revision"])
            times.append(time.perf_counter() - began)
        return match, times


def _slowest(times: list[float]) -> tuple[float, float]:
    """Steps and seconds whose ratio is the rate of the slowest answer."""
    return sum(times) / max(times), sum(times)


def moves(tournament: str) -> Work:
    server, rng = Server(), random.Random(0)
    server.start_tournament(tournament)
    return lambda: _slowest(server.play(rng)[1])


def positions(tournament: str) -> Work:
    server, rng = Server(), random.Random(0)
    match = next(match for match, _ in map(server.play, itertools.repeat(rng)) if match["at"] == PLIES)
    server.start_tournament(tournament)

    def seconds(at: int) -> float:
        began = time.perf_counter()
        server.read(f"/matches/{match['id']}", at=at)
        return time.perf_counter() - began

    return lambda: _slowest([seconds(at) for at in rng.sample(range(PLIES + 1), PLIES + 1)])


def allowed() -> Work:
    return lambda: (1, ALLOWED)


CASES = [
    Case(
        f"Web, the slowest of 300 {what} during a {game} tournament",
        (f"features.web:{work}", game),
        {"50 ms": ("features.web:allowed",)},
        1.0,
        cores=2,
        rounds=3,
    )
    for work, what in (("moves", "moves"), ("positions", "replay positions"))
    for game in TOURNAMENTS
]
