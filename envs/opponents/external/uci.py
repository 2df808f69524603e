"""Any UCI chess engine as a player. python-chess speaks the protocol, over a process that is ours to bound and end."""

import asyncio
from collections.abc import Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar, TypeVar, cast

import chess
import chess.engine

from ...core.errors import SpecError, shown
from ...core.game import Game
from ...core.opponent import Choice
from ...core.parameters import Parameter
from ...core.state import State
from ...games.chess.game import Chess
from .player import MAX_SECONDS, External
from .process import Fault, Process

T = TypeVar("T")
Options = Mapping[str, chess.engine.ConfigValue]
DEFAULT_NODES = 20_000
MAX_LINE = 16_384  # bytes; python-chess takes quadratic time over a line
MAX_PLIES_SHOWN = 100
# The words that may start a line at each stage.
_GREETING, _PREPARING, _SEARCHING = {b"id", b"option", b"uciok"}, {b"readyok"}, {b"info", b"bestmove"}


class _Outbox:
    """As much of an asyncio transport as python-chess uses. It collects what is to be sent."""

    def __init__(self) -> None:
        self.data = b""

    def get_pipe_transport(self, pipe: int) -> "_Outbox":
        return self

    def get_pid(self) -> None:
        return None

    def write(self, data: bytes) -> None:
        self.data += data


class Engine(Process):
    def __init__(self, command: list[str], folder: str) -> None:
        super().__init__(command, folder)
        self._outbox = _Outbox()
        self._protocol: chess.engine.UciProtocol | None = None

    def play(self, board: chess.Board, limit: chess.engine.Limit, options: Options) -> chess.engine.PlayResult:
        # The caller's thread may have an event loop running already, as in a notebook.
        with ThreadPoolExecutor(1, "gamelab-uci") as pool:
            try:
                return pool.submit(asyncio.run, self._play(board, limit, options)).result()
            except chess.engine.EngineError as error:
                raise Fault(f"failed: {str(error)[:1500]}.") from error
            except BaseException:
                self.kill()  # which ends the thread, after Ctrl-C
                raise

    async def _play(self, board: chess.Board, limit: chess.engine.Limit, options: Options) -> chess.engine.PlayResult:
        if (protocol := self._protocol) is None:
            protocol = self._protocol = chess.engine.UciProtocol()
            protocol.connection_made(cast(asyncio.BaseTransport, self._outbox))
            await self._serve(protocol, protocol.initialize(), _GREETING)
            if "Threads" in protocol.options:
                await protocol.configure({"Threads": 1})
            await protocol.configure(options)
        # Each decision is a new game, which clears the search tables.
        info = chess.engine.INFO_BASIC | chess.engine.INFO_SCORE | chess.engine.INFO_PV
        return await self._serve(protocol, protocol.play(board, limit, game=object(), info=info), _PREPARING)

    async def _serve(self, protocol: chess.engine.UciProtocol, call: Coroutine[Any, Any, T], words: set[bytes]) -> T:
        """Carry lines both ways until a call is over. As UCI asks, those that start with other words are ignored."""
        task = asyncio.create_task(call)
        await asyncio.sleep(0)  # lets the call begin
        while protocol.command and not protocol.command.result.done():
            data, self._outbox.data = self._outbox.data, b""
            self.write(data)
            if len(line := self.read_line()) > MAX_LINE:
                raise Fault(f"wrote a line of more than the size limit of {MAX_LINE:,} bytes.")
            word = next(iter(line.split(maxsplit=1)), b"")
            if word in words:
                protocol.pipe_data_received(1, line.decode(errors="replace").encode())
                words = _SEARCHING if word == b"readyok" else words
            elif word == b"bestmove":
                raise Fault(f"wrote an extra line, {shown(line.decode(errors='replace'))}, before it was asked to go.")
        return await task


def _options(pairs: list[Any], elo: int) -> Options:
    for pair in pairs:
        if not (isinstance(pair, list) and len(pair) == 2 and isinstance(pair[0], str)):
            raise SpecError(f"uci's options are pairs, as in options=[[Hash,64],[Skill Level,3]], not {shown(pair)}.")
    return {**({"UCI_LimitStrength": True, "UCI_Elo": elo} if elo else {}), **dict(pairs)}


def _board(state: State) -> chess.Board:
    """The game with all its moves, from which an engine knows repetitions."""
    walker = state.get_game().new_initial_state()
    board = chess.Board(str(walker))
    for action in state.history():
        board.push(chess.Move.from_uci(walker.action_to_move(action)[0]))
        walker.apply_action(action)
    return board


def _explanation(info: chess.engine.InfoDict) -> str | None:
    """As much as the engine reported. The score is in centipawns for the mover, or #n for a mate in n."""
    facts = {
        "depth": info.get("depth"),
        "score": info["score"].relative if "score" in info else None,
        "nodes": info.get("nodes"),
        "line": " ".join(move.uci() for move in info.get("pv", [])[:MAX_PLIES_SHOWN]) or None,
    }
    return ", ".join(f"{name} {value}" for name, value in facts.items() if value is not None) or None


class Uci(External[Engine]):
    """A chess engine that speaks UCI, such as Stockfish."""

    name, process_class = "uci", Engine
    path_hint = "Give its full path. Debian and Ubuntu put engines in /usr/games, as in command=/usr/games/stockfish."
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {
        **External.parameter_specification,
        "nodes": Parameter(int, 0, f"Nodes for each decision; {DEFAULT_NODES:,} if no limit is set.", 0, 10**15),
        "depth": Parameter(int, 0, "Plies to search; 0 sets no limit.", 0, 1000),
        "seconds": Parameter(float, 0.0, "Time to search; 0 sets no limit.", 0, MAX_SECONDS),
        "elo": Parameter(int, 0, "The rating to which the engine limits itself; 0 is full strength.", 0, 10_000),
        "options": Parameter(list, [], "The engine's own options, as `[name,value]` pairs."),
    }

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        if not isinstance(game, Chess):
            raise SpecError(f"uci plays only chess, not {shown(str(game))}.")
        super().__init__(game, **parameters)
        nodes, depth, seconds, deadline = (self.parameters[key] for key in ("nodes", "depth", "seconds", "deadline"))
        if seconds >= deadline:
            raise SpecError(f"uci's deadline ({deadline:g}) must be longer than the seconds it searches ({seconds:g}).")
        nodes = nodes if nodes or depth or seconds else DEFAULT_NODES
        self._limit = chess.engine.Limit(nodes=nodes or None, depth=depth or None, time=seconds or None)
        self._options = _options(self.parameters["options"], self.parameters["elo"])

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        board = _board(state)
        result = self._running().play(board, self._limit, self._options)
        if not result.move:
            raise Fault(f"answered with a null move, or none, in {state}.")
        return Choice(state.move_to_action(result.move.uci(), None, seat), explanation=_explanation(result.info))
