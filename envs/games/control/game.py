"""The control games' parameters, views and pictures."""

import math
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ...core.box import ActionBox
from ...core.compiled import CompiledGame, CompiledState
from ...core.continuous import ContinuousGame, ContinuousState
from ...core.errors import IllegalAction, SpecError, shown
from ...core.parameters import Parameter
from ...core.types import ChanceMode, GameType, Information, RewardModel
from ...kernels.row import CHANCE
from . import cartpole, episode, pendulum

if TYPE_CHECKING:
    from PIL.Image import Image

MOVE_IDS = ("left", "right")


def _control_type(name: str, title: str, horizon: int, *failures: str) -> GameType:
    return GameType(
        name,
        title,
        chance_mode=ChanceMode.SAMPLED_STOCHASTIC,
        information=Information.PERFECT_INFORMATION,
        reward_model=RewardModel.REWARDS,
        min_num_players=1,
        max_num_players=1,
        parameter_specification={
            "horizon": Parameter(int, horizon, "The most steps in an episode.", 1, 1_000_000),
            "start": Parameter(list, [], "The starting values, in the view's order. Drawn if empty."),
        },
        terminal_reasons=("time_limit", *failures),
        truncations=("time_limit",),
    )


class ControlState(CompiledState):
    _game: "ControlGame"

    def _values(self) -> dict[str, float]:
        return {name: episode.value(self._row, index) for index, name in enumerate(self._game.quantities)}

    def __str__(self) -> str:
        words = (f"{name} {value:.9g}" for name, value in self._values().items())
        return ", ".join([f"step {self._row[episode.STEP]}", *words])

    def _view(self, seat: int | None) -> Any:
        return {**self._values(), "step": self._row[episode.STEP], "horizon": self._game.max_game_length()}

    def _information_state_string(self, seat: int) -> str:
        start = self._game.state_after(self._history[:1])
        return " ".join([f"{start};", *(self._action_to_string(seat, action) for action in self._history[1:])])


class CartPoleState(ControlState):
    def _action_to_string(self, player: int, action: int) -> str:
        if player != CHANCE and action >= len(MOVE_IDS):
            raise IllegalAction(f"cartpole has the actions 0 and 1, not {shown(action)}.")
        return str(action) if player == CHANCE else MOVE_IDS[action]

    def _spell(self, move: str) -> str:
        return move.lower()


class PendulumState(ContinuousState, ControlState):
    pass


class ControlGame(CompiledGame):
    # By name: how far from 0 each is drawn at the start, and how far `start` may put it.
    quantities: ClassVar[dict[str, tuple[float, float]]]

    def __init__(self, /, **parameters: Any) -> None:
        super().__init__(**parameters)
        start, count = self.parameters["start"], len(self.quantities)
        lowest, spread = np.zeros((2, episode.MOST_VALUES))
        if len(start) not in (0, count):
            raise SpecError(f"start must be empty or give {', '.join(self.quantities)}, not {shown(start)}.")
        for index, (name, (drawn, most)) in enumerate(self.quantities.items()):
            if start:
                lowest[index] = Parameter(float, low=-most, high=most).check(f"The starting {name}", start[index])
            else:
                lowest[index], spread[index] = -drawn, 2 * drawn
        self._configure(episode.ROW_SIZE, [self.max_game_length(), *lowest.view(np.int64), *spread.view(np.int64)])

    def max_game_length(self) -> int:
        return int(self.parameters["horizon"])

    def max_chance_outcomes(self) -> int:
        return 1

    def max_chance_nodes_in_history(self) -> int:
        return 1

    def encoding(self) -> str:
        return self.game_type.short_name

    def diagram(self, view: Any) -> str:
        return "  ".join([f"Step {view['step']}", *(f"{name} {view[name]:+.3f}" for name in self.quantities)])

    def _draw(self, view: Any, pivot: tuple[float, float], lean: float, cart: bool) -> "Image":
        from ...core import drawing

        image, draw = drawing.canvas(drawing.PAPER)
        (x, y), length = pivot, 150
        if cart:
            draw.line([(0, y + 18), (drawing.SIZE, y + 18)], drawing.INK, 2)
            draw.rounded_rectangle([x - 30, y - 8, x + 30, y + 17], 5, drawing.FELT)
        draw.line([pivot, (x + length * math.sin(lean), y - length * math.cos(lean))], drawing.RED, 10)
        draw.ellipse([x - 7, y - 7, x + 7, y + 7], drawing.INK)
        drawing.centred(draw, 30, f"Step {view['step']} of {view['horizon']}", drawing.INK)
        return image


class CartPole(ControlGame):
    game_type = _control_type("cartpole", "Cart Pole", 500, "pole_fell", "off_track")
    rules, state_class, label = cartpole, CartPoleState, "cartpole"
    quantities: ClassVar[dict[str, tuple[float, float]]] = {
        "position": (0.05, cartpole.TRACK),
        "velocity": (0.05, 20),
        "angle": (0.05, cartpole.MOST_ANGLE),
        "spin": (0.05, 20),
    }
    observation_bounds = (-100.0, 100.0)

    def num_distinct_actions(self) -> int:
        return 2

    def min_utility(self) -> float:
        return 0.0

    def max_utility(self) -> float:
        return float(self.max_game_length())

    def observation_tensor_shape(self) -> list[int]:
        return [4]

    def picture(self, view: Any) -> "Image":
        return self._draw(view, (240 + 85 * view["position"], 330), view["angle"], cart=True)


class Pendulum(ContinuousGame, ControlGame):
    game_type = _control_type("pendulum", "Pendulum", 200)
    rules, state_class, label = pendulum, PendulumState, "pendulum"
    quantities: ClassVar[dict[str, tuple[float, float]]] = {"angle": (math.pi, 1000), "spin": (1, pendulum.MOST_SPIN)}
    action_box = ActionBox([-pendulum.MOST_TORQUE], [pendulum.MOST_TORQUE])
    observation_bounds = (-pendulum.MOST_SPIN, pendulum.MOST_SPIN)

    def min_utility(self) -> float:
        return -pendulum.MOST_COST * self.max_game_length()

    def max_utility(self) -> float:
        return 0.0

    def observation_tensor_shape(self) -> list[int]:
        return [3]

    def picture(self, view: Any) -> "Image":
        return self._draw(view, (240, 255), -view["angle"], cart=False)
