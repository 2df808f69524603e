"""Hold'em's parameters and notation."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...core.compiled import CompiledGame, CompiledState
from ...core.errors import IllegalAction, SpecError, shown
from ...core.parameters import Parameter
from ...core.spec import Spec
from ...core.types import ChanceMode, GameType, Move, Utility, move_text
from ...kernels.bits import as_word
from ...kernels.row import CHANCE, FIRST, PLAYER, TERMINAL
from . import display, ranking, rules
from .rules import BETS, CALL, CARDS, DEALT, FOLD, HOLE_CARDS, MAX_RAISE, MIN_RAISE, SHOWING, SPENT, STREET

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_CHIPS = 10**12
CARD_NAMES = [*ranking.NAMES, "??"]
STREETS = ("preflop", "flop", "turn", "river", "showdown")
_PASSIVE = (("fold", "call"), ("muck", "show"))
_SPELLINGS = {"check": "call", "bet": "raise"}


def _deal_text(cards: str) -> str:
    return f"{cards[:4]}|{cards[4:8]}/{cards[8:14]}/{cards[14:16]}/{cards[16:]}".rstrip("/")


class _Story:
    """A hand's cards and betting by name. The row keeps only a street's first actions, so this replays the history."""

    def __init__(self, row: Any) -> None:
        self.row, self.length = row, 0
        self.cards: list[str] = []
        self.streets: list[list[tuple[int, str, int | None]]] = [[]]  # (seat, move, amount)
        self.deal = "|"  # the cards as the researcher sees them
        self.betting = ""  # `r300` raises to 300 on its street


class HoldemState(CompiledState):
    _game: "Holdem"
    _told: _Story | None = None

    def _load(self, position: Any) -> None:
        super()._load(position)
        self._told = None

    def _deals(self, row: Sequence[int]) -> Sequence[int]:
        return row[CARDS : CARDS + row[DEALT]]

    def _named(self, row: Any, action: int) -> tuple[str, int | None]:
        if action <= CALL:
            return _PASSIVE[row[STREET] == SHOWING][action], None
        return "raise", rules.raise_target(row, self._game._params, action)

    def _story(self) -> _Story:
        game = self._game
        story = self._told = self._told or _Story(game._initial[:])
        if story.length == len(self._history):
            return story
        row, known = story.row, len(story.cards)
        for action in self._history[story.length :]:
            if (seat := row[PLAYER]) == CHANCE:
                story.cards.append(CARD_NAMES[action])
            else:
                move, amount = self._named(row, action)
                story.streets[-1].append((seat, move, amount))
                story.betting += f"r{amount}" if amount else move[0]
            game._apply(row, game._params, 2, action)
            if row[STREET] == len(story.streets):
                story.streets.append([])
                story.betting += "/"
        story.length = len(self._history)
        if len(story.cards) > known:
            story.deal = _deal_text("".join(story.cards))
        return story

    def _line(self, seat: int | None) -> str:
        """Hands, board and betting."""
        story = self._story()
        deal = story.deal
        if seat is not None and not rules.is_shown(self._row, 1 - seat):
            cards, first = "".join(story.cards), 4 * (1 - seat)
            deal = _deal_text(cards[:first] + "?" * len(cards[first : first + 4]) + cards[first + 4 :])
        return f"{deal} {story.betting}".rstrip()

    def __str__(self) -> str:
        return self._line(None)

    def _position(self, seat: int) -> str:
        return self._line(seat)

    def _information_state_string(self, seat: int) -> str:
        return f"seat {seat}: {self._line(seat)}"

    def _decision_codes(self) -> list[float]:
        top = max(self._game.stacks) + 2
        moves = itertools.chain.from_iterable(self._story().streets)
        return [(2 + amount if amount else 1 + (move in ("call", "show"))) / top for _, move, amount in moves]

    def _view(self, seat: int | None) -> Any:
        row, game, story, player = self._row, self._game, self._story(), self._player
        hands: list[Any] = [story.cards[:2], story.cards[2:HOLE_CARDS]]
        return {
            "seat": seat,
            "street": STREETS[row[STREET]],
            "hole": None if seat is None else hands[seat],
            "shown": [hands[s] if seat is None or rules.is_shown(row, s) else None for s in (0, 1)],
            "board": story.cards[HOLE_CARDS:],
            "blinds": [game.parameters["small_blind"], game.parameters["big_blind"]],
            "stacks": [game.stacks[0] - row[SPENT], game.stacks[1] - row[SPENT + 1]],
            "bets": [row[BETS], row[BETS + 1]],
            "pot": row[SPENT] + row[SPENT + 1],
            "to_act": player if player >= 0 else None,
            "to_call": rules.to_call(row, game._params, player) if player >= 0 else 0,
            "history": [[*map(list, street)] for street in story.streets],
            "returns": self.returns() if player == TERMINAL else None,
        }

    def _action_to_string(self, player: int, action: int) -> str:
        if player == CHANCE:
            if action >= len(CARD_NAMES):
                raise IllegalAction(f"Cards are numbered from 0 to 51, not {shown(action)}.")
            return CARD_NAMES[action]
        if CALL < action < self.num_distinct_actions() and action not in self.legal_actions(player):
            return self._game.menu()[action]
        return move_text(*self._named(self._row, action))

    def _moves(self, seat: int) -> list[Move]:
        row = self._row
        moves = [Move(name) for name in _PASSIVE[row[STREET] == SHOWING][row[row[FIRST]] != FOLD :]]
        return [*moves, Move("raise", row[MIN_RAISE], row[MAX_RAISE])] if row[MIN_RAISE] <= row[MAX_RAISE] else moves

    def _move_of(self, seat: int, action: int) -> tuple[str, int | None]:
        return self._named(self._row, action)

    def _action_of(self, seat: int, move: str, amount: int | None) -> int:
        return super()._action_of(seat, move, amount) if amount is None else self.num_distinct_actions() + amount

    def _spell(self, move: str) -> str:
        """`check` and `bet` are accepted only where they are true, so that a check never calls a bet."""
        unopened = self._row[BETS] == self._row[BETS + 1]
        return _SPELLINGS.get(move.lower(), move.lower()) if unopened else move.lower()

    def _refusal(self, action: Any, seat: int | None) -> IllegalAction:
        error, row = super()._refusal(action, seat), self._row
        if self._player == CHANCE or row[MIN_RAISE] > row[MAX_RAISE]:
            return error
        menu = self.num_distinct_actions()
        return IllegalAction(f"{error} Also {menu} + n, to raise to any n from {row[MIN_RAISE]} to {row[MAX_RAISE]}.")


class Holdem(CompiledGame):
    game_type = GameType(
        "holdem",
        "Heads-Up No-Limit Texas Hold'em",
        chance_mode=ChanceMode.EXPLICIT_STOCHASTIC,
        utility=Utility.ZERO_SUM,
        provides_information_state_tensor=True,
        parameter_specification={
            "stack": Parameter((int, list), 20000, "Chips for both seats, or [big blind's, button's].", 1, MAX_CHIPS),
            "small_blind": Parameter(int, 50, "Posted by seat 1, the button.", 0, MAX_CHIPS),
            "big_blind": Parameter(int, 100, "Posted by seat 0. Also the smallest bet.", 1, MAX_CHIPS),
            "ante": Parameter(int, 0, "Paid by each seat before the blinds. It is no part of a bet.", 0, MAX_CHIPS),
            "bets": Parameter(list, [0.5, 1.0, 2.0], "The menu's raises, as ascending fractions of the pot."),
            "imported": Parameter(bool, False, "Allow unknown hole cards, and end with each seat showing or mucking."),
        },
        terminal_reasons=("fold", "showdown", "muck"),
        public_moves=True,
    )
    rules, state_class, label, idle_action = rules, HoldemState, "hold'em", CALL

    def __init__(self, /, **parameters: Any) -> None:
        super().__init__(**parameters)
        values = self.parameters
        stacks = values["stack"] if isinstance(values["stack"], list) else [values["stack"]] * 2
        if len(stacks) != 2:
            raise SpecError(f"holdem is heads-up, so stack is one number or a list of two, not {shown(stacks)}.")
        self.stacks = [Parameter(int, low=1, high=MAX_CHIPS).check("holdem's stack", stack) for stack in stacks]
        values["stack"] = self.stacks[0] if self.stacks[0] == self.stacks[1] else self.stacks
        if values["small_blind"] > values["big_blind"]:
            raise SpecError(
                f"holdem's small_blind, {values['small_blind']}, must not exceed big_blind, {values['big_blind']}."
            )
        if values["ante"] >= min(self.stacks):
            raise SpecError(f"holdem's ante, {values['ante']}, must be less than each stack.")
        values["bets"] = bets = [
            Parameter(float, low=0.001, high=1000).check("Each of holdem's bets", b) for b in values["bets"]
        ]
        if len(bets) > rules.MAX_FRACTIONS or bets != sorted(set(bets)):
            raise SpecError(
                f"holdem's bets must be at most {rules.MAX_FRACTIONS} ascending fractions, not {shown(bets)}."
            )
        self._menu_size = len(bets) + 3
        settings = [values["small_blind"], values["big_blind"], values["imported"], self._menu_size, values["ante"]]
        self._configure(rules.ROW_SIZE, [*self.stacks, *settings, *map(as_word, bets)])

    @cached_property
    def identity(self) -> str:
        """An ante of 0 is left out, as it is in the matches and snapshots that were stored before there were antes."""
        return str(Spec("holdem", {key: value for key, value in self.parameters.items() if value or key != "ante"}))

    def menu(self) -> list[str]:
        """What each menu action means."""
        return ["fold", "call", *(f"raise {fraction:g} pot" for fraction in self.parameters["bets"]), "all-in"]

    def num_distinct_actions(self) -> int:
        return self._menu_size

    def max_chance_outcomes(self) -> int:
        return ranking.DECK_SIZE

    def max_chance_nodes_in_history(self) -> int:
        return rules.ALL_CARDS

    def min_utility(self) -> float:
        return -self.max_utility()

    def max_utility(self) -> float:
        return float(min(self.stacks))

    def max_game_length(self) -> int:
        """Each raise but the last adds a big blind or more. A street has two other actions, and so has the showdown."""
        return int(min(self.stacks) // self.parameters["big_blind"] + 12)

    def observation_tensor_shape(self) -> list[int]:
        return [rules.OBSERVATION_SIZE]

    def encoding(self) -> str:
        return str(Spec("holdem", {"bets": self.parameters["bets"]}))

    def diagram(self, view: Any) -> str:
        return display.diagram(view)

    def picture(self, view: Any) -> "Image":
        return display.picture(view)
