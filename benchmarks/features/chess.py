"""Chess: perft beside Stockfish's, and the engine's search."""

import os
import shutil
import subprocess

import chess

from gamelab.envs import load_game, load_opponent

from ..timing import Case, Work

POSITIONS = {  # each with a perft depth that takes a few tenths of a second
    "opening": (chess.STARTING_FEN, 6),
    "middlegame": ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", 5),
    "endgame": ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 7),
}


def perft(fen: str, depth: int) -> Work:
    state = load_game("chess", fen=fen).new_initial_state()
    return lambda: state.perft(depth)


def stockfish_perft(fen: str, depth: int) -> Work:
    """One process serves every round, and exits when its input closes."""
    program = shutil.which("stockfish", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))
    process = subprocess.Popen([program or "stockfish"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def work() -> int:
        print(f"position fen {fen}\ngo perft {depth}", file=process.stdin, flush=True)
        return next(int(line.split()[-1]) for line in process.stdout if line.startswith("Nodes searched"))

    return work


def search(nodes: int) -> Work:
    games = [load_game("chess", fen=fen) for fen, _ in POSITIONS.values()]
    players = [load_opponent(f"alphabeta(nodes={nodes})", game) for game in games]
    return lambda: sum(player.analyse(player.game.new_initial_state()).nodes for player in players)


CASES = [
    Case(
        f"Chess perft, {name} (leaves)",
        ("features.chess:perft", *position),
        {"Stockfish": ("features.chess:stockfish_perft", *position)},
        1.5,
    )
    for name, position in POSITIONS.items()
]
CASES.append(Case("Chess engine (nodes)", ("features.chess:search", 100_000), {}))
