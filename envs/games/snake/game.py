"""Snake's parameters and notation. Coordinates and move names are Battlesnake's."""

from typing import TYPE_CHECKING, Any

from ...core.compiled import CompiledGame, CompiledSimultaneousState
from ...core.errors import IllegalAction, shown
from ...core.parameters import Parameter
from ...core.spec import Spec
from ...core.types import INVALID_ACTION, ChanceMode, Dynamics, GameType, Information, RewardModel
from ...kernels.row import CHANCE
from . import board, display, rules

if TYPE_CHECKING:
    from PIL.Image import Image

MOVE_NAMES = ("up", "down", "left", "right")
STEPS = ((0, 1), (0, -1), (-1, 0), (1, 0))
FATES = (None, "wall", "self", "body", "head_on")
MIN_SIDE, MAX_SIDE = 4, 64


def _words(points: list[list[int]]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)


class SnakeState(CompiledSimultaneousState):
    _game: "Snake"

    def _food(self) -> list[list[int]]:
        grid, square, points = self._row[board.GRID :], -1, []
        for _ in range(self._row[board.FOOD_COUNT]):
            square = grid.index(board.FOOD, square + 1)
            points.append(self._game.point(square))
        return points

    def _body(self, seat: int) -> list[list[int]]:
        """A living snake's segments from the head. Those that are stacked on the tail repeat its square."""
        row, game = self._row, self._game
        squares = [row[board.HEAD + seat]]
        for _ in range(1, row[board.SPAN + seat]):
            squares.append(board.behind(row, game._params, squares[-1]))
        squares += squares[-1:] * (row[board.LENGTH + seat] - len(squares))
        return [game.point(square) for square in squares]

    def _snake(self, seat: int) -> dict[str, Any]:
        fate, heading = FATES[self._row[board.FATE + seat]], self._row[board.HEADING + seat]
        return {
            "body": [] if fate else self._body(seat),
            "heading": None if fate or heading == board.NO_HEADING else MOVE_NAMES[heading],
            "death": fate,
        }

    def __str__(self) -> str:
        snakes = map(self._snake, range(self.num_players()))
        words = [f"round {self._rounds}/{self._game.max_rounds}", f"food {_words(self._food()) or '-'}"]
        words += (f"dead ({each['death']})" if each["death"] else f"snake {_words(each['body'])}" for each in snakes)
        return "; ".join([*words, "totals " + " ".join(f"{total:g}" for total in self.returns())])

    def _information_state_string(self, seat: int) -> str:
        """Each round's moves, and the food after each chance node in place of the seed that placed it."""
        walker, words = SnakeState(self._game), [f"seat {seat}"]
        history, at = self._history, 0
        while at < len(history):
            if walker.is_chance_node():
                walker._apply_action(history[at])
                words.append(f"food {_words(walker._food())}")
                at += 1
            else:
                moves = history[at : at + self.num_players()]
                walker._apply_actions(moves)
                words.append(" ".join("-" if move == INVALID_ACTION else MOVE_NAMES[move] for move in moves))
                at += len(moves)
        return "; ".join(words)

    def _legal_actions(self, seat: int) -> list[int]:
        row = self._row
        return [m for m in range(board.MOVES) if rules.may_move(row, seat, m)] if board.is_alive(row, seat) else []

    def _allows(self, seat: int, action: int) -> bool:
        return rules.may_move(self._row, seat, action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player == CHANCE:
            return "food"
        if action >= board.MOVES:
            raise IllegalAction(f"Snake has no action {shown(action)}.")
        return MOVE_NAMES[action]

    def _spell(self, move: str) -> str:
        return move.lower()

    def _view(self, seat: int | None) -> Any:
        game = self._game
        return {
            "seat": seat,
            "round": self._rounds,
            "max_rounds": game.max_rounds,
            "width": game.width,
            "height": game.height,
            "food": self._food(),
            "snakes": [self._snake(other) for other in range(game.num_players())],
            "totals": self.returns(),
            "pending": {
                str(other): MOVE_NAMES[move] for other, move in sorted(self._pending.items()) if seat in (None, other)
            },
        }


class Snake(CompiledGame):
    game_type = GameType(
        "snake",
        "Snake",
        dynamics=Dynamics.SIMULTANEOUS,
        chance_mode=ChanceMode.SAMPLED_STOCHASTIC,
        information=Information.PERFECT_INFORMATION,
        reward_model=RewardModel.REWARDS,
        min_num_players=1,
        max_num_players=board.MAX_SEATS,
        parameter_specification={
            "players": Parameter(int, 2, "How many snakes play.", 1, board.MAX_SEATS),
            "width": Parameter(int, 11, "Squares from left to right.", MIN_SIDE, MAX_SIDE),
            "height": Parameter(int, 11, "Squares from bottom to top.", MIN_SIDE, MAX_SIDE),
            "food": Parameter(int, 3, "How much food is kept on the board, where there is room.", 1, MAX_SIDE**2),
            "max_rounds": Parameter(int, 500, "The game is cut off after this many rounds.", 1, 1_000_000),
        },
        terminal_reasons=("last_survivor", "no_survivor", "board_full", "round_limit"),
        truncations=("round_limit",),
    )
    rules, state_class, label = rules, SnakeState, "snake"
    players_leave, left_cell = True, board.LEFT

    def __init__(self, /, **parameters: Any) -> None:
        super().__init__(**parameters)
        values = self.parameters
        self.width: int = values["width"]
        self.height: int = values["height"]
        self.max_rounds: int = values["max_rounds"]
        self.squares = self.width * self.height
        points = map(self.point, range(self.squares))
        neighbours = [self._square(x + dx, y + dy) for x, y in points for dx, dy in STEPS]
        params = [self.num_players(), self.squares, values["food"], self.max_rounds, *self._starts(), *neighbours]
        self._configure(board.GRID + self.squares, params)

    def point(self, square: int) -> list[int]:
        return [square % self.width, square // self.width]

    def _square(self, x: int, y: int) -> int:
        return y * self.width + x if 0 <= x < self.width and 0 <= y < self.height else board.WALL

    def _starts(self) -> list[int]:
        """One square in from each corner, opposite corners first. A lone snake starts in the middle."""
        right, top = self.width - 2, self.height - 2
        first = (self.width // 2, self.height // 2) if self.num_players() == 1 else (1, 1)
        return [self._square(x, y) for x, y in (first, (right, top), (1, top), (right, 1))]

    def num_players(self) -> int:
        return int(self.parameters["players"])

    def num_distinct_actions(self) -> int:
        return board.MOVES

    def min_utility(self) -> float:
        return float(rules.DEATH)

    def max_utility(self) -> float:
        meals = self.squares - board.START_LENGTH
        return float(rules.MEAL * (meals if self.num_players() > 1 else min(meals, self.max_rounds)))

    def max_game_length(self) -> int:
        return self.max_rounds

    def max_chance_outcomes(self) -> int:
        return 1

    def max_chance_nodes_in_history(self) -> int:
        """At most one before each round. Each places food, which fills a square or lengthens a snake."""
        return min(self.max_rounds, (self.num_players() + 1) * self.squares)

    def observation_tensor_shape(self) -> list[int]:
        return [self.num_players() + 2, self.height, self.width]

    def encoding(self) -> str:
        return str(Spec("snake", {key: self.parameters[key] for key in ("players", "width", "height")}))

    def diagram(self, view: Any) -> str:
        return display.diagram(view)

    def picture(self, view: Any) -> "Image":
        return display.picture(view)
