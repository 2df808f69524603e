"""Connect Four's parameters and notation. Ids and strings are OpenSpiel's."""

from typing import TYPE_CHECKING, Any

from ...core.parameters import Parameter
from ...kernels.bits import i64
from ..lines.game import EMPTY, LineGame, line_game_type, status
from ..lines.rules import STONES
from . import rules

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE = 32


def _word(cells: list[int]) -> int:
    return i64(sum(1 << cell for cell in cells))


def _params(rows: int, columns: int, length: int) -> list[int]:
    """The array that `rules` describes."""
    cells, reach = rows * columns, length - 1
    ways, weights = [], [0] * cells
    for down, right in rules.DIRECTIONS:
        starts = [
            cell
            for cell in range(cells)
            if cell // columns + down * reach < rows and 0 <= cell % columns + right * reach < columns
        ]
        step = down * columns + right if starts else 0  # where no line fits, a shift could be wider than a word
        runs = [min(length, 2**doubling) for doubling in range(rules.DOUBLINGS + 1)]
        ways += [_word(starts), step, *(step * (runs[at + 1] - runs[at]) for at in range(rules.DOUBLINGS))]
        for first in starts:
            for place in range(length):
                weights[first + place * step] += 1
    drops, compact = STONES + 2 * -(-cells // 64), cells <= 64 and length <= 2**rules.DOUBLINGS
    odd_rows = _word([cell for cell in range(cells) if (rows - cell // columns) % 2])
    return [columns, cells, length, drops, compact, odd_rows, *ways, *weights]


class ConnectFour(LineGame):
    game_type = line_game_type(
        "connect_four",
        "Connect Four",
        rows=Parameter(int, 6, "The board's height.", 1, MAX_SIDE),
        columns=Parameter(int, 7, "The board's width.", 1, MAX_SIDE),
        x_in_row=Parameter(int, 4, "How many stones in a line win.", 1, MAX_SIDE),
        egocentric_obs_tensor=Parameter(bool, False, "Accepted so that OpenSpiel's text loads. Ours always is."),
    )
    rules, label, text_end = rules, "Connect Four", "\n"

    def __init__(self, /, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.rows, self.columns = self.parameters["rows"], self.parameters["columns"]
        self.move_ids = [str(column) for column in range(self.columns)]
        params = _params(self.rows, self.columns, self.parameters["x_in_row"])
        self._configure(params[rules.DROPS] + 2 * self.columns, params)

    def place(self, action: int) -> str:
        return str(action)

    def encoding(self) -> str:
        return f"connect_four(columns={self.columns},rows={self.rows},x_in_row={self.parameters['x_in_row']})"

    def diagram(self, view: Any) -> str:
        width = len(self.move_ids[-1])
        lines = (" ".join(cell.rjust(width) for cell in line) for line in [*view["board"], self.move_ids])
        return "\n".join([*lines, status(view)])

    def picture(self, view: Any) -> "Image":
        from ...core.drawing import GOLD, PAPER, RED, board_cells, canvas, centred, font

        image, draw = canvas("#24479c")
        cells = board_cells(view["board"])
        for mark, (x, y, half) in cells:
            radius = half * 0.84
            draw.ellipse([x - radius, y - radius, x + radius, y + radius], {"x": RED, "o": GOLD, EMPTY: PAPER}[mark])
        for move_id, (_, (x, y, half)) in zip(self.move_ids, cells[-self.columns :], strict=True):
            draw.text((x, y + half + 14), move_id, PAPER, font(int(min(18, half * 1.4))), anchor="mm")
        centred(draw, 22, status(view).replace("(x)", "(red)").replace("(o)", "(yellow)"))
        return image
