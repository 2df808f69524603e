"""A `Game` as a `pyspiel.Game`. OpenSpiel's algorithms compare its own enums, so duck typing would fail silently."""

from functools import cached_property
from typing import Any

import numpy as np
import pyspiel

from ...envs import INVALID_ACTION, Game, Information, RewardModel, State, Unsupported

_ENUMS = {
    "dynamics": pyspiel.GameType.Dynamics,
    "chance_mode": pyspiel.GameType.ChanceMode,
    "information": pyspiel.GameType.Information,
    "utility": pyspiel.GameType.Utility,
    "reward_model": pyspiel.GameType.RewardModel,
}


class ExportedGame(pyspiel.Game):  # type: ignore[misc]
    """`game` is the game that it wraps."""

    def __init__(self, game: Game) -> None:
        if game.action_box is not None:
            raise Unsupported(f"{game} has continuous actions, which OpenSpiel does not.")
        kind = game.game_type
        their_type = pyspiel.GameType(
            short_name=f"gamelab_{kind.short_name}",
            long_name=kind.long_name,
            **{field: getattr(enum, getattr(kind, field).name) for field, enum in _ENUMS.items()},
            max_num_players=kind.max_num_players,
            min_num_players=kind.min_num_players,
            provides_information_state_string=kind.provides_information_state_string,
            provides_information_state_tensor=kind.provides_information_state_tensor,
            provides_observation_string=kind.provides_observation_string,
            provides_observation_tensor=game.has_tensor,
        )
        info = pyspiel.GameInfo(
            num_distinct_actions=game.num_distinct_actions(),
            max_chance_outcomes=max(game.max_chance_outcomes(), kind.chance_mode != "deterministic"),
            num_players=game.num_players(),
            min_utility=game.min_utility(),
            max_utility=game.max_utility(),
            utility_sum=game.utility_sum(),
            max_game_length=min(game.max_game_length(), 2**24),  # OpenSpiel multiplies it in 32 bits
        )
        super().__init__(their_type, info, {})
        self.game = game

    def new_initial_state(self) -> "ExportedState":
        return ExportedState(self)

    def max_chance_nodes_in_history(self) -> int:
        return min(self.game.max_chance_nodes_in_history(), 2**24)

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "Observer":
        if isinstance(kind, dict):  # how OpenSpiel's C++ asks for the default
            kind, params = None, kind
        own_seat = kind is None or (kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER)
        secrets = self.game.game_type.information == Information.IMPERFECT_INFORMATION
        if params or not (own_seat or (kind.public_info and not secrets)):
            raise Unsupported(f"{self.game} has only one seat's observation and information state, with no parameters.")
        return Observer(self.game, recall=kind is not None and kind.perfect_recall)

    def deserialize_state(self, text: str) -> "ExportedState":
        """By replaying checked actions. OpenSpiel's own way would load a pickle."""
        state, ours = self.new_initial_state(), self.game.deserialize_state(text)
        state.state._stream = ours._stream
        for step in self.game.new_initial_state().replaying(ours.history()):
            if state.is_simultaneous_node():
                state.apply_actions(step)
            else:
                state.apply_action(step[0])
        return state

    def __reduce__(self) -> tuple[Any, ...]:
        return ExportedGame, (self.game,)

    def __deepcopy__(self, memo: Any) -> "ExportedGame":
        return self


class ExportedState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones a state by making a first one and deep-copying its attributes into that."""

    before: tuple[float, ...] = ()  # the returns before the last decision, in a game that pays along the way

    @cached_property
    def state(self) -> State:
        game: Game = self.get_game().game
        return game.new_initial_state()

    def current_player(self) -> int:
        return self.state.current_player()

    def is_terminal(self) -> bool:
        return self.state.is_terminal()

    def _legal_actions(self, player: int) -> list[int]:
        return self.state.legal_actions(player)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.state.chance_outcomes()

    def _apply_action(self, action: int) -> None:
        if not self.state.is_chance_node():
            self._decide()
        self.state.apply_action(action)

    def _apply_actions(self, actions: list[int]) -> None:
        """OpenSpiel's callers give any action for a seat that sits out."""
        self._decide()
        actors = self.state.actors()
        self.state.apply_actions([a if seat in actors else INVALID_ACTION for seat, a in enumerate(actions)])

    def _decide(self) -> None:
        if self.state.get_game().game_type.reward_model is RewardModel.REWARDS:
            self.before = tuple(self.state.returns())

    def _action_to_string(self, player: int, action: int) -> str:
        return self.state.action_to_string(player, action)

    def returns(self) -> list[float]:
        return self.state.returns()

    def rewards(self) -> list[float]:
        """In OpenSpiel these are all that was paid since the last decision, chance included."""
        returns = self.state.returns()
        return [a - b for a, b in zip(returns, self.before, strict=True)] if self.before else returns

    def resample_from_infostate(self, player: int, sampler: Any) -> "ExportedState":
        twin = self.state.resample_from_infostate(player, sampler)
        state: ExportedState = self.get_game().deserialize_state(twin.serialize())
        return state

    def serialize(self) -> str:
        return self.state.serialize()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.get_game().deserialize_state, (self.serialize(),)

    def __str__(self) -> str:
        return str(self.state)


class Observer:
    """What OpenSpiel asks of `make_py_observer`."""

    def __init__(self, game: Game, recall: bool) -> None:
        self.recall, self.tensor, self.dict = recall, None, {}
        if game.game_type.provides_information_state_tensor if recall else game.has_tensor:
            shape = game.information_state_tensor_shape() if recall else game.observation_tensor_shape()
            self.dict["info_state" if recall else "observation"] = shaped = np.zeros(shape, np.float32)
            self.tensor = shaped.reshape(-1)

    def set_from(self, state: ExportedState, player: int) -> None:
        if self.tensor is not None:
            ours = state.state
            self.tensor[:] = (
                ours.information_state_tensor(player) if self.recall else ours.observation_array(player).ravel()
            )

    def string_from(self, state: ExportedState, player: int) -> str:
        ours = state.state
        return ours.information_state_string(player) if self.recall else ours.observation_string(player)


def _keep_the_gil(bot_type: Any) -> None:
    """These bots' `step` releases the GIL, and then crashes when it clones any state written in Python.

    Their base class reaches the same C++ with the GIL held, so our states take that way. Others go as before.
    """
    releasing = bot_type.step

    def step(bot: Any, state: Any) -> Any:
        return (pyspiel.Bot.step if isinstance(state, ExportedState) else releasing)(bot, state)

    bot_type.step = step


_keep_the_gil(pyspiel.MCTSBot)
_keep_the_gil(pyspiel.ISMCTSBot)
