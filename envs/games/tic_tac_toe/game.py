"""Tic-tac-toe's notation. Ids and strings are OpenSpiel's."""

from typing import TYPE_CHECKING, Any

from ..lines.game import EMPTY, LineGame, line_game_type, status
from . import rules

if TYPE_CHECKING:
    from PIL.Image import Image

FILES, RANKS = "abc", "321"


class TicTacToe(LineGame):
    game_type = line_game_type("tic_tac_toe", "Tic Tac Toe")
    rules, label = rules, "tic-tac-toe"

    def __init__(self, /, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.rows = self.columns = rules.SIDE
        self.move_ids = [file + rank for rank in RANKS for file in FILES]
        self._configure(rules.ROW_SIZE, [0])

    def place(self, action: int) -> str:
        return "({},{})".format(*divmod(action, rules.SIDE))

    def diagram(self, view: Any) -> str:
        lines = (" ".join(rank + marks) for rank, marks in zip(RANKS, view["board"], strict=True))
        return "\n".join([*lines, " ".join(" " + FILES), status(view)])

    def picture(self, view: Any) -> "Image":
        from ...core.drawing import INK, PAPER, RED, board_cells, canvas, centred, font

        image, draw = canvas(PAPER)
        for cell, (mark, (x, y, half)) in enumerate(board_cells(view["board"])):
            draw.rectangle([x - half, y - half, x + half, y + half], outline=INK, width=2)
            arm = half * 0.55
            if mark == EMPTY:
                draw.text((x, y), self.move_ids[cell], "#a9a69c", font(18), anchor="mm")
            elif mark == "o":
                draw.ellipse([x - arm, y - arm, x + arm, y + arm], outline=INK, width=11)
            else:
                for slope in (-arm, arm):
                    draw.line([x - arm, y - slope, x + arm, y + slope], RED, 12)
        centred(draw, 22, status(view), INK)
        return image
