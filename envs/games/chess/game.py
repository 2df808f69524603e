"""Chess's parameters and states. Move ids are UCI; action strings are SAN."""

from typing import TYPE_CHECKING, Any

import chess
import numpy as np

from ...core.compiled import CompiledGame, CompiledState
from ...core.errors import IllegalAction, SnapshotError, shown, whole
from ...core.parameters import Parameter
from ...core.spec import Spec
from ...core.state import State
from ...core.types import GameType, Information, Move, Utility
from . import actions, board, display, notation, perft, rules

if TYPE_CHECKING:
    from PIL.Image import Image

_FEN_LINE = "FEN:"


class ChessState(CompiledState):
    _game: "Chess"
    _fen = -1, ""  # the history's length when the FEN was last written, and that FEN

    def _load(self, position: Any) -> None:
        super()._load(position)
        self._fen = -1, ""

    def board(self) -> chess.Board:
        """The position as a python-chess board, without the moves that led to it."""
        return chess.Board(str(self))

    def perft(self, depth: int) -> int:
        """How many move sequences of exactly `depth` plies start here. Draw rules do not apply."""
        return perft.count(self._row, whole("depth", depth, 0, perft.MAX_DEPTH))

    def __str__(self) -> str:
        if self._fen[0] != len(self._history):
            self._fen = len(self._history), notation.fen_of(self._row)
        return self._fen[1]

    def move_to_action(self, move: str | Move, amount: int | None = None, seat: int | None = None) -> int:
        """A legal UCI move is converted directly. Anything else takes the search through all moves."""
        if isinstance(move, str) and amount is None and self._player >= 0:
            for action in notation.candidates(self._player, move):
                if self.is_legal(action, seat) and notation.uci_of(self._row, self._player, action) == move:
                    return action
        return super().move_to_action(move, amount, seat)

    def serialize(self) -> str:
        fen = self._game.parameters["fen"]
        return f"{_FEN_LINE} {'' if fen == chess.STARTING_FEN else fen}\n{super().serialize()}"

    def _view(self, seat: int | None) -> Any:
        return {
            "seat": seat,
            "fen": str(self),
            "to_act": self._player if self._player >= 0 else None,
            "check": bool(self._row[board.IN_CHECK]),
            "repetitions": self._row[rules.REPEATS],
        }

    def _action_to_string(self, player: int, action: int) -> str:
        uci = notation.uci_of(self._row, player, action) if player >= 0 else None
        if uci is None:
            raise IllegalAction(f"{shown(action)} is not the id of a chess move.")
        return self.board().san(chess.Move.from_uci(uci)) if self.is_legal(action, player) else uci

    def _move_of(self, seat: int, action: int) -> tuple[str, int | None]:
        return str(notation.uci_of(self._row, seat, action)), None

    def _spell(self, move: str) -> str:
        try:
            return self.board().parse_san(move).uci() if len(move) <= 10 else move
        except chess.AmbiguousMoveError as error:
            raise IllegalAction(f"{shown(move)} fits more than one move in {self}. Name the piece's square.") from error
        except ValueError:
            return move.lower()

    def _place(self, seat: int) -> str:
        return f" in {self}"


class Chess(CompiledGame):
    game_type = GameType(
        "chess",
        "Chess",
        information=Information.PERFECT_INFORMATION,
        utility=Utility.ZERO_SUM,
        provides_information_state_tensor=True,
        parameter_specification={
            "fen": Parameter(str, chess.STARTING_FEN, "The starting position."),
            "auto_draw": Parameter(bool, True, "Draw by threefold repetition, fifty moves and insufficient material."),
            "history": Parameter(int, 1, "How many positions the observation stacks.", 1, 64),
            "chess960": Parameter(bool, False, "Accepted so that OpenSpiel's text loads.", False, False),
        },
        terminal_reasons=("checkmate", "insufficient_material", "stalemate", "fifty_moves", "threefold_repetition"),
    )
    rules, state_class, label, log_dtype, observation_dtype = rules, ChessState, "chess", np.int16, np.int8

    def __init__(self, /, **parameters: Any) -> None:
        super().__init__(**parameters)
        values = self.parameters
        params = [0] * board.PIECES + notation.position_cells(notation.read_fen(values["fen"]))
        values["fen"] = notation.fen_of(params)
        params[rules.AUTO_DRAW], params[rules.HISTORY] = values["auto_draw"], values["history"]
        self._configure(rules.FRAMES + values["history"] * rules.FRAME_SIZE, params)

    def new_initial_state(self, fen: str | None = None) -> ChessState:
        """With a FEN, the first state of the game that starts there and is otherwise this one."""
        return ChessState(self if fen is None else Chess(**{**self.spec.parameters, "fen": fen}))

    def deserialize_state(self, text: str) -> State:
        first, _, rest = str(text).lstrip().partition("\n")
        if not first.startswith(_FEN_LINE):
            return super().deserialize_state(text)
        fen = first.removeprefix(_FEN_LINE).strip() or chess.STARTING_FEN
        if rest.lstrip().startswith(_FEN_LINE):
            raise SnapshotError("A serialized chess state has one FEN line, not several.")
        game = self if fen == self.parameters["fen"] else self.new_initial_state(fen).get_game()
        return game.deserialize_state(rest)

    def openspiel_spec(self) -> Spec:
        return Spec("chess", {key: value for key, value in self.spec.parameters.items() if key == "chess960"})

    def num_distinct_actions(self) -> int:
        return actions.ACTION_COUNT

    def min_utility(self) -> float:
        return -1.0

    def max_utility(self) -> float:
        return 1.0

    def max_game_length(self) -> int:
        """OpenSpiel's figure, which the draw rules keep every game under. Without them it is where episodes are cut."""
        return 17695

    def opening_length(self) -> int:
        return 4 if self.parameters["fen"] == chess.STARTING_FEN else 0

    def observation_tensor_shape(self) -> list[int]:
        return [rules.SEE_FRAMES + self.parameters["history"] * rules.FRAME_PLANES, 8, 8]

    def encoding(self) -> str:
        return str(Spec("chess", {"history": self.parameters["history"]}))

    def diagram(self, view: Any) -> str:
        return display.diagram(view)

    def picture(self, view: Any) -> "Image":
        return display.picture(view)
