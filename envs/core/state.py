"""The base class of every state: OpenSpiel's tree API with every action checked, plus named moves and views."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..kernels.row import CHANCE, SIMULTANEOUS, TERMINAL
from ..kernels.streams import below, draw, unit
from .errors import IllegalAction, SpecError, Unsupported, is_integer, listing, shown, whole
from .game import PENDING, STREAM, Game
from .seeds import Randomness, as_key, one_way, sample_chance_outcome
from .types import INVALID_ACTION, ChanceMode, Information, Move, PlayerAction, StateType

MAX_CHANCE_OUTCOMES = 100_000
_BOOKKEEPING = ("_game", "_history", "_pending", "_rounds", "_stream", "_trail")


class State(ABC):
    """A position, and the actions that led to it.

    A game writes the abstract methods, and those of the others in the first section that it needs. They are only ever
    given legal actions and real seats. The rest is written once, here.
    """

    _rounds = 0  # how many of the history's steps were simultaneous
    _trail: list[tuple[int, int, Any]] | None = None  # for undo: (history length, rounds, position) of ancestors
    _stream: int | None = None  # under sampled chance, the key that the placeholder outcome draws from

    def __init__(self, game: Game) -> None:
        self._game = game
        self._history: list[int] = []
        self._pending: dict[int, int] = {}

    # What a game writes.

    @abstractmethod
    def current_player(self) -> int:
        """A seat, or CHANCE, SIMULTANEOUS or TERMINAL."""

    @abstractmethod
    def _legal_actions(self, seat: int) -> list[int]:
        """The ascending actions of the seat to act. At a simultaneous node: of any seat, empty if it sits out."""

    @abstractmethod
    def returns(self) -> list[float]:
        """Each seat's rewards so far, summed."""

    @abstractmethod
    def __str__(self) -> str:
        """The whole position, hidden parts included."""

    def _apply_action(self, action: int) -> None:
        """Play an action or a chance outcome. Under sampled chance the outcome is a seed for the game to draw from."""
        raise Unsupported(f"{type(self).__name__} must define _apply_action().")

    def _apply_actions(self, actions: list[int]) -> None:
        """Play a simultaneous round. A seat that sits out has INVALID_ACTION."""
        raise Unsupported(f"{type(self).__name__} must define _apply_actions().")

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """At a chance node, the ascending outcomes with their probabilities."""
        if self._game.game_type.chance_mode == ChanceMode.SAMPLED_STOCHASTIC:
            return [(0, 1.0)]
        raise Unsupported(f"{type(self).__name__} has no chance_outcomes().")

    def rewards(self) -> list[float]:
        """What the last action paid. A game that pays along the way overrides this."""
        return self.returns() if self.is_terminal() else [0.0] * self.num_players()

    def terminal_reason(self) -> str | None:
        """One of the game type's `terminal_reasons`, or None while the game goes on."""
        return self._game.game_type.terminal_reasons[0] if self.is_terminal() else None

    def has_left(self, seat: int) -> bool:
        """Whether a seat is out: it will neither act nor be paid again. The game must set `players_leave`."""
        return False

    def _action_to_string(self, player: int, action: int) -> str:
        return str(action)

    def _information_state_string(self, seat: int) -> str:
        """All that a seat has seen and done. Only a game without hidden information has a default."""
        self._needs_no_secrets("_information_state_string")
        return self.history_str()

    def _observation_string(self, seat: int) -> str:
        return self.information_state_string(seat) if self._has_secrets() else str(self)

    def _information_state_tensor(self, seat: int) -> Any:
        raise Unsupported(f"{self._game.game_type.short_name} has no information-state tensor.")

    def _observation_tensor(self, seat: int) -> Any:
        return self.information_state_tensor(seat)

    def _view(self, seat: int | None) -> Any:
        return str(self) if seat is None else self.information_state_string(seat)

    def _position(self, seat: int) -> str:
        return self.information_state_string(seat) if self._has_secrets() else str(self)

    def _resample(self, seat: int, key: int) -> Self:
        """A state that looks the same to a seat, with the hidden parts drawn from 63 random bits."""
        self._needs_no_secrets("_resample")
        return self.clone()

    def _allows(self, seat: int, action: int) -> bool:
        """Whether an action is legal. A game with amounts also allows ids that it does not list."""
        return action in self._legal_actions(seat)

    def _moves(self, seat: int) -> list[Move]:
        return [Move(self._move_of(seat, action)[0]) for action in self._legal_actions(seat)]

    def _move_of(self, seat: int, action: int) -> tuple[str, int | None]:
        """The move id and amount of a legal action."""
        return self.action_to_string(seat, action), None

    def _action_of(self, seat: int, move: str, amount: int | None) -> int:
        """The action of a legal move, with an amount in its bounds."""
        return next(action for action in self._legal_actions(seat) if self._move_of(seat, action)[0] == move)

    def _spell(self, move: str) -> str:
        """The move id for another accepted spelling."""
        return move

    def _save(self) -> Any:
        """An independent copy of the position."""
        return copy.deepcopy({key: value for key, value in vars(self).items() if key not in _BOOKKEEPING})

    def _load(self, position: Any) -> None:
        """Take over what `_save` returned."""
        for key in vars(self).keys() - _BOOKKEEPING:
            delattr(self, key)
        vars(self).update(position)

    # The node.

    def get_game(self) -> Game:
        return self._game

    def num_players(self) -> int:
        return self._game.num_players()

    def num_distinct_actions(self) -> int:
        return self._game.num_distinct_actions()

    def is_terminal(self) -> bool:
        return self.current_player() == TERMINAL

    def is_chance_node(self) -> bool:
        return self.current_player() == CHANCE

    def is_simultaneous_node(self) -> bool:
        return self.current_player() == SIMULTANEOUS

    def is_initial_state(self) -> bool:
        return not self._history and not self._pending

    def is_player_node(self) -> bool:
        return self.current_player() >= 0

    def get_type(self) -> StateType:
        return {TERMINAL: StateType.TERMINAL, CHANCE: StateType.CHANCE}.get(self.current_player(), StateType.DECISION)

    def actors(self) -> list[int]:
        """The seats that must act now. In a simultaneous round, those that have not submitted yet."""
        player = self.current_player()
        if player == SIMULTANEOUS:
            return [s for s in range(self.num_players()) if s not in self._pending and self._legal_actions(s)]
        return [player] if player >= 0 else []

    def player_return(self, player: int) -> float:
        return self.returns()[self._seat(player)]

    def player_reward(self, player: int) -> float:
        return self.rewards()[self._seat(player)]

    # Actions.

    def legal_actions(self, player: int | None = None) -> list[int]:
        """Ascending action ids. With no player: chance outcomes at a chance node, joint ids at a simultaneous one."""
        current = self.current_player()
        if player is None or (is_integer(player) and player == current):
            if current == CHANCE:
                return [outcome for outcome, _ in self.chance_outcomes()]
            if current == SIMULTANEOUS:
                return list(range(math.prod(map(len, self._joint_choices()))))
            return [] if current == TERMINAL else list(self._legal_actions(current))
        if player in (CHANCE, SIMULTANEOUS, TERMINAL):
            return []
        seat = self._seat(player)
        return list(self._legal_actions(seat)) if current == SIMULTANEOUS and seat not in self._pending else []

    def legal_chance_outcomes(self) -> list[int]:
        return self.legal_actions(CHANCE)

    def legal_actions_mask(self, player: int | None = None) -> list[int]:
        if player is None and self.is_simultaneous_node():
            raise SpecError("At a simultaneous node, say whose mask you want: legal_actions_mask(player).")
        chance = self.is_chance_node() and player in (None, CHANCE)
        mask = [0] * (max(1, self._game.max_chance_outcomes()) if chance else self.num_distinct_actions())
        for action in self.legal_actions(player):
            mask[action] = 1
        return mask

    def is_legal(self, action: Any, seat: int | None = None) -> bool:
        """Whether `submit` would accept an action."""
        if not is_integer(action) or not 0 <= action < 2**63:
            return False
        if self.is_chance_node():
            return seat in (None, CHANCE) and self._allows_outcome(int(action))
        actors = self.actors()
        seat = actors[0] if seat is None and actors else seat
        return is_integer(seat) and seat in actors and self._allows(int(seat), int(action))

    def random_action(self, seat: int, key: int) -> int:
        """The listed action of an acting seat that 63 random bits select, each equally often."""
        actions = self._legal_actions(seat)
        return actions[below(key, len(actions))]

    def apply_action(self, action: int) -> None:
        """Play an action, a chance outcome, or at a simultaneous node a joint id."""
        if not self.is_simultaneous_node():
            self.submit(action)
        elif self._pending:
            raise IllegalAction("A joint action needs a simultaneous node at which no seat has submitted yet.")
        else:
            self._play_round(self._split(action))

    def apply_actions(self, actions: Sequence[int]) -> None:
        """Play a simultaneous round: one action for each seat, INVALID_ACTION for a seat that sits out."""
        if not self.is_simultaneous_node() or self._pending:
            raise IllegalAction("apply_actions needs a simultaneous node at which no seat has submitted yet.")
        if not hasattr(actions, "__len__") or len(actions) != self.num_players():
            raise IllegalAction(f"Give {self.num_players()} actions, one for each seat, not {shown(actions)}.")
        actors = self.actors()
        for seat, action in enumerate(actions):
            if not is_integer(action) or not (
                0 <= action < 2**63 and self._allows(seat, int(action)) if seat in actors else action == INVALID_ACTION
            ):
                raise self._refusal(action, seat)
        self._play_round([int(action) for action in actions])

    def submit(self, action: int, seat: int | None = None) -> None:
        """Play one seat's action (by default the first actor's), or a chance outcome.

        In a simultaneous round the action stays private until the last seat has submitted.
        """
        if not self.is_legal(action, seat):
            raise self._refusal(action, seat)
        action = int(action)
        if self.is_simultaneous_node():
            actors = self.actors()
            pending = self._pending | {actors[0] if seat is None else int(seat): action}
            if len(actors) == 1:
                self._play_round([pending.get(s, INVALID_ACTION) for s in range(self.num_players())])
            else:
                self._pending = pending
            return
        if action == 0 and self.is_chance_node() and self._is_sampled():
            action = self.chance_outcome(draw(self._own_stream(), len(self._history)))
        self._apply_action(action)
        self._history.append(action)

    def apply_action_with_legality_check(self, action: int) -> None:
        self.apply_action(action)

    def child(self, action: int) -> Self:
        child = self.clone()
        child.apply_action(action)
        return child

    def action_to_string(self, player: int, action: int | None = None) -> str:
        """`action_to_string(player, action)`, or `action_to_string(action)` for whoever acts now."""
        if action is None:
            player, action = self.current_player(), player
        if player == SIMULTANEOUS:
            names = (self.action_to_string(s, a) for s, a in enumerate(self._split(action)) if a != INVALID_ACTION)
            return f"[{', '.join(names)}]"
        if not is_integer(action) or action < 0:
            raise self._refusal(action, None)
        return self._action_to_string(CHANCE if player == CHANCE else self._seat(player), int(action))

    def string_to_action(self, player: Any, text: str | None = None) -> int:
        """`string_to_action(player, text)`, or `string_to_action(text)` for whoever acts now."""
        if text is None:
            player, text = self.current_player(), player
        names = {self.action_to_string(player, action): action for action in self.legal_actions(player)}
        if not isinstance(text, str) or text not in names:
            raise IllegalAction(f"No legal action is written {shown(text)}. Legal: {listing(names)}.")
        return names[text]

    # Chance.

    def chance_outcome(self, key: int) -> int:
        """The outcome of this chance node that 63 random bits select."""
        self._needs_chance(key)
        if self._is_sampled():
            return one_way(key) or 1  # a view may show it; 0 is the placeholder that asks for a draw
        outcomes = self.chance_outcomes()
        distinct = len({outcome for outcome, _ in outcomes}) == len(outcomes)
        if not distinct or len(outcomes) > MAX_CHANCE_OUTCOMES or not all(0 < p < math.inf for _, p in outcomes):
            raise SpecError(
                f"A chance node needs at most {MAX_CHANCE_OUTCOMES:,} distinct outcomes with positive, finite "
                f"probabilities, not {shown(outcomes)}."
            )
        return sample_chance_outcome(outcomes, unit(key))

    def sample_chance(self, rng: Randomness = None) -> None:
        """Play random outcomes until the node is no longer a chance node."""
        key = as_key(rng)
        while self.is_chance_node():
            self.submit(self.chance_outcome(draw(key, len(self._history))))

    def resample_from_infostate(self, player: int, rng: Randomness = None) -> Self:
        """A state that `player` cannot tell from this one, with everything hidden from it drawn again."""
        seat, key = self._seat(player), draw(as_key(rng), 0)
        state = self._resample(seat, key)
        state._pending = {}
        if self._is_sampled():
            state._stream = draw(key, self.num_players())
        for other in self._pending:
            redrawn = state.random_action(other, draw(key, ~other))
            state._pending[other] = self._pending[seat] if other == seat else redrawn
        return state

    # Named moves.

    def legal_moves(self, seat: int | None = None) -> list[Move]:
        """The named moves of a seat, by default the first actor. At a chance node, the outcomes."""
        if self.is_chance_node() and seat in (None, CHANCE):
            return [Move(self.action_to_string(CHANCE, outcome)) for outcome in self.legal_actions()]
        actors = self.actors()
        if seat is None:
            return self._moves(actors[0]) if actors else []
        return self._moves(seat) if self._seat(seat) in actors else []

    def move_to_action(self, move: str | Move, amount: int | None = None, seat: int | None = None) -> int:
        """The action id of a legal move."""
        name = move.id if isinstance(move, Move) else move
        if self.is_chance_node() and seat in (None, CHANCE) and amount is None:
            return self.string_to_action(name)
        seat = self._actor(seat, f"the move {shown(name)}")
        moves = {legal.id: legal for legal in self._moves(seat)}
        found = (moves.get(name) or moves.get(self._spell(name))) if isinstance(name, str) else None
        if found is None:
            cause = "" if isinstance(name, str) else " A move id is text."
            raise IllegalAction(
                f"{shown(name)} is not a legal move{self._place(seat)}.{cause} Legal: {listing(moves.values())}."
            )
        if isinstance(amount, float | np.floating) and amount.is_integer():
            amount = int(amount)
        if found.min is None or found.max is None:
            if amount is not None:
                raise IllegalAction(f"{found.id!r} takes no amount, but got {shown(amount)}.")
        elif amount is None or not is_integer(amount) or not found.min <= amount <= found.max:
            raise IllegalAction(
                f"{found.id!r} needs a whole amount from {found.min} to {found.max}, not {shown(amount)}."
            )
        return self._action_of(seat, found.id, None if amount is None else int(amount))

    def action_to_move(self, action: int, seat: int | None = None) -> tuple[str, int | None]:
        """The move id and amount of a legal action."""
        if not self.is_legal(action, seat):
            raise self._refusal(action, seat)
        if self.is_chance_node():
            return self.action_to_string(CHANCE, action), None
        return self._move_of(self.actors()[0] if seat is None else seat, int(action))

    def apply_move(self, move: str | Move, amount: int | None = None, *, seat: int | None = None) -> None:
        """`submit` by name."""
        self.submit(self.move_to_action(move, amount, seat), seat)

    # What a seat sees.

    def information_state_string(self, player: int | None = None) -> str:
        return self._information_state_string(self._seat(player))

    def observation_string(self, player: int | None = None) -> str:
        return self._observation_string(self._seat(player))

    def information_state_tensor(self, player: int | None = None) -> list[float]:
        return list(np.ravel(self._information_state_tensor(self._seat(player))).astype(float).tolist())

    def observation_tensor(self, player: int | None = None) -> list[float]:
        """The observation as a flat list, as in OpenSpiel."""
        return list(np.ravel(self._observation_tensor(self._seat(player))).astype(float).tolist())

    def observation_array(self, player: int | None = None) -> NDArray[Any]:
        """The observation with the shape and dtype that environments give it."""
        game, seat = self._game, self._seat(player)
        own = type(self).observation_tensor is not State.observation_tensor  # as a game ported from OpenSpiel may have
        given = self.observation_tensor(seat) if own else self._observation_tensor(seat)
        values, shape = np.asarray(given).astype(game.observation_dtype, "C"), game.observation_tensor_shape()
        if values.size != game.observation_tensor_size():
            raise SpecError(f"{game}'s observation has {values.size} numbers, not its shape, {shape}.")
        return values.reshape(shape)

    def view(self, seat: int | None) -> Any:
        """What a seat knows, as JSON values. None gives the researcher's view, which hides nothing."""
        return self._view(None if seat is None else self._seat(seat))

    def position(self, seat: int | None = None) -> str:
        """`str(state)`, less what a seat cannot see."""
        return str(self) if seat is None else self._position(self._seat(seat))

    # History and copies.

    def history(self) -> list[int]:
        """Every action and chance outcome. A simultaneous round adds one for each seat once it is complete."""
        return self._history.copy()

    def history_str(self) -> str:
        return ", ".join(map(str, self._history))

    def full_history(self) -> list[PlayerAction]:
        walker = self._game.new_initial_state()
        return [
            PlayerAction(seat if walker.is_simultaneous_node() else walker.current_player(), action)
            for step in walker.replaying(self._history)
            for seat, action in enumerate(step)
        ]

    def turns(self) -> list[int]:
        """What `submit` takes, one by one, to get here. Submissions made out of seat order are left out."""
        waiting = min(self.actors(), default=0)
        pending = [action for seat, action in sorted(self._pending.items()) if seat < waiting]
        return [action for action in self._history if action != INVALID_ACTION] + pending

    def move_number(self) -> int:
        return len(self._history) - self._rounds * (self.num_players() - 1)

    def pending_actions(self) -> dict[int, int]:
        """The private submissions to an unfinished simultaneous round, by seat."""
        return self._pending.copy()

    def replaying(self, history: Sequence[int]) -> Iterator[Sequence[int]]:
        """Play a stretch of history, yielding each step's actions just before they are applied."""
        at = 0
        while at < len(history):
            joint = self.is_simultaneous_node()
            step = history[at : at + (self.num_players() if joint else 1)]
            yield step
            if joint:
                self.apply_actions(step)
            else:
                self.apply_action(step[0])
            at += len(step)

    def undo_action(self, player: int | None = None, action: int | None = None) -> None:
        """Take back the last action, round or private submission. `player` and `action`, if given, must match it."""
        if self._pending:
            last = next(reversed(self._pending.items()))
            if player not in (None, last[0]) or action not in (None, last[1]):
                raise IllegalAction(
                    f"Cannot undo {shown(action)} of player {shown(player)}: it was not the last action."
                )
            del self._pending[last[0]]
            return
        if not self._history:
            raise IllegalAction("There is no action to undo.")
        step = self._rewind()
        joint = self.is_simultaneous_node()
        played = self._join(step) if joint else step[0]
        if player not in (None, self.current_player()) or action not in (None, played):
            mover = self.current_player()
            self.apply_action(played)
            raise IllegalAction(
                f"Cannot undo {shown(action)} of player {shown(player)}: player {mover} played {played}."
            )

    def clone(self) -> Self:
        twin = object.__new__(type(self))
        twin._game, twin._history, twin._pending = self._game, self._history.copy(), self._pending.copy()
        twin._rounds, twin._stream = self._rounds, self._own_stream()
        twin._load(self._save())
        return twin

    def serialize(self) -> str:
        """One action on each line, as in OpenSpiel, then any private submissions, and the stream of sampled chance."""
        pending = (f"{PENDING} {seat} {action}" for seat, action in self._pending.items())
        stream = [f"{STREAM} {self._own_stream()}"] if self._is_sampled() else []
        return "\n".join([*map(str, self._history), *pending, *stream]) + "\n"

    def to_string(self) -> str:
        return str(self)

    def __copy__(self) -> Self:
        return self.clone()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._game.state_after, (self._history, list(self._pending.items()), self._own_stream())

    def __repr__(self) -> str:
        return f"<{self._game.game_type.short_name} state {str(self)!r}>"

    # Shared by the methods above.

    def _rewind(self) -> Sequence[int]:
        """Go to the parent and return the step that left it.

        Playing keeps no copies. Undoing replays from the nearest kept ancestor and keeps the positions on the way, so
        each action is replayed at most once.
        """
        trail = self._trail = self._trail or [(0, 0, self._game.new_initial_state()._save())]
        while trail[-1][0] >= len(self._history):
            trail.pop()
        length, self._rounds, position = trail[-1]
        end, rest = len(self._history), self._history[length:]
        del self._history[length:]
        self._load(copy.deepcopy(position))
        for step in self.replaying(rest):
            if len(self._history) > length:
                trail.append((len(self._history), self._rounds, self._save()))
            if len(self._history) + len(step) == end:
                break
        return step

    def _play_round(self, actions: list[int]) -> None:
        self._apply_actions(actions)
        self._history += actions
        self._pending, self._rounds = {}, self._rounds + 1

    def _joint_choices(self) -> list[list[int]]:
        return [self._legal_actions(seat) or [INVALID_ACTION] for seat in range(self.num_players())]

    def _split(self, joint: int) -> list[int]:
        """Each seat's part of a joint id. Seat 0's varies fastest."""
        choices = self._joint_choices() if self.is_simultaneous_node() else [[]]
        count = math.prod(map(len, choices))
        if not is_integer(joint) or not 0 <= joint < count:
            raise IllegalAction(f"{shown(joint)} is not a joint action: this node has {count}, numbered from 0.")
        actions = []
        for options in choices:
            joint, index = divmod(joint, len(options))
            actions.append(options[index])
        return actions

    def _join(self, actions: Sequence[int]) -> int:
        joint = 0
        for options, action in zip(reversed(self._joint_choices()), reversed(actions), strict=True):
            joint = joint * len(options) + options.index(action)
        return joint

    def _allows_outcome(self, outcome: int) -> bool:
        return self._is_sampled() or outcome in self.legal_actions()

    def _is_sampled(self) -> bool:
        return self._game.game_type.chance_mode == ChanceMode.SAMPLED_STOCHASTIC

    def _own_stream(self) -> Any:
        """The first sampled outcome, so that equal histories have equal futures. Before there is one, fresh bits."""
        if self._stream is None and self._is_sampled():
            first = next((action for player, action in self.full_history() if player == CHANCE), None)
            self._stream = as_key(None) if first is None else first
        return self._stream

    def _has_secrets(self) -> bool:
        return self._game.game_type.information == Information.IMPERFECT_INFORMATION

    def _needs_no_secrets(self, method: str) -> None:
        if self._has_secrets():
            raise Unsupported(
                f"{self._game.game_type.short_name} has hidden information, so it must define {method}()."
            )

    def _needs_chance(self, key: int = 0) -> None:
        if not self.is_chance_node():
            raise IllegalAction("This is not a chance node.")
        whole("A random key", key, 0, 2**63 - 1)

    def _seat(self, player: int | None) -> int:
        if player is None and (player := self.current_player()) < 0:
            raise SpecError(f"No single seat acts at this node, so name one, from 0 to {self.num_players() - 1}.")
        return whole("The seat", player, 0, self.num_players() - 1)

    def _actor(self, seat: int | None, what: str) -> int:
        actors = self.actors()
        if actors and (seat is None or (is_integer(seat) and seat in actors)):
            return actors[0] if seat is None else int(seat)
        if self.is_terminal():
            raise IllegalAction(f"Cannot play {what}: the game is over ({self.terminal_reason()}).")
        waiting = f"seat {listing(actors)}" if actors else "chance"
        raise IllegalAction(f"Seat {shown(seat)} cannot play {what}: the game is waiting for {waiting}.")

    def _place(self, seat: int) -> str:
        """Where an error happened, in words that the seat may see."""
        return f" for seat {seat}"

    def _refusal(self, action: Any, seat: int | None) -> IllegalAction:
        if self.is_chance_node() and seat in (None, CHANCE):
            return IllegalAction(
                f"{shown(action)} is not a chance outcome here. Legal: {listing(self.legal_actions())}."
            )
        seat = self._actor(seat, f"action {shown(action)}")
        legal = (f"{a} ({self.action_to_string(seat, a)})" for a in self._legal_actions(seat))
        return IllegalAction(f"Action {shown(action)} is not legal{self._place(seat)}. Legal: {listing(legal)}.")
