"""The classic strategies for the repeated Prisoner's Dilemma."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from ...core.errors import SpecError, shown
from ...core.parameters import Parameter
from ...games.matrix import rules
from ...kernels.bits import as_word
from ...kernels.jit import rule
from ...kernels.row import COUNT, PLAYER, Row
from ...kernels.streams import unit
from .base import MatrixOpponent
from .cooperation import Stakes, cooperation, stakes

# Settings start with the action with which each seat cooperates. After two of those, a memory-one strategy has each
# seat's chance of cooperating after each cell of the table.
CHANCES, CELLS = 2, 4
# The summary: how many times in a row the other seat has just defected, and whether it ever has.
STREAK, BETRAYED, SUMMARY_SIZE = range(3)


@rule
def copy_last(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    if row[rules.ROUND] == 0:
        return 0, 0.0
    following = row[PLAYER] + 1
    action = rules.action_in(params, row[rules.LAST], following if following < params[rules.SEATS] else 0)
    return action if action < row[COUNT] else 0, 0.0


@rule
def _unless(defects: bool, row: Row, settings: Any) -> tuple[int, float]:
    """The choice to cooperate, unless it `defects`."""
    return int(settings[row[PLAYER]]) ^ defects, 0.0


@rule
def cooperate(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    return _unless(False, row, settings)


@rule
def defect(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    return _unless(True, row, settings)


@rule
def by_last_round(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    seat = row[PLAYER]
    chance = settings[CHANCES + seat * CELLS + row[rules.LAST]] if row[rules.ROUND] else 1.0
    nice = int(settings[seat])
    scratch[nice], scratch[1 - nice] = as_word(chance), as_word(1 - chance)
    return _unless(unit(key) >= chance, row, settings)


@rule
def count_defections(summary: Row, params: Row, settings: Any, seat: int, step: Row) -> None:
    defected = step[1 - seat] != settings[1 - seat]
    summary[STREAK] = (summary[STREAK] + 1) * defected
    summary[BETRAYED] |= defected


@rule
def punish_two(row: Row, params: Row, settings: Any, summary: Row, key: int) -> tuple[int, float]:
    return _unless(summary[STREAK] >= 2, row, settings)


@rule
def punish_for_ever(row: Row, params: Row, settings: Any, summary: Row, key: int) -> tuple[int, float]:
    return _unless(summary[BETRAYED] != 0, row, settings)


class TitForTat(MatrixOpponent):
    """Plays its first action, then whatever the next seat played last round."""

    name, chooser = "tit_for_tat", copy_last


class DilemmaOpponent(MatrixOpponent):
    def settings(self) -> Sequence[float]:
        return cooperation(self.game.table, self.name)


class AlwaysCooperate(DilemmaOpponent):
    """Always cooperates."""

    name, chooser = "always_cooperate", cooperate


class AlwaysDefect(DilemmaOpponent):
    """Always defects."""

    name, chooser = "always_defect", defect


class Punisher(DilemmaOpponent):
    learner, needs_two_seats = count_defections, True

    def summary_size(self) -> int:
        return SUMMARY_SIZE


class TitForTwoTats(Punisher):
    """Defects only after two defections in a row."""

    name, chooser = "tit_for_two_tats", punish_two


class Grim(Punisher):
    """Cooperates until the other seat defects, and never again."""

    name, chooser = "grim", punish_for_ever


class MemoryOne(MatrixOpponent):
    """Cooperates at first, and then with a chance that depends only on the last round."""

    chooser, needs_two_seats = by_last_round, True

    def chances(self, own: Stakes, other: Stakes) -> Sequence[float]:
        """The chance of cooperating after each of its own payoffs: reward, sucker, temptation and punishment."""
        raise NotImplementedError

    def settings(self) -> Sequence[float]:
        nice = cooperation(self.game.table, self.name)
        both, settings = stakes(self.game.table, nice), list[float](nice)
        for seat in range(2):
            chances = self.chances(both[seat], both[1 - seat])
            for cell in range(CELLS):
                defected = cell // 2 != nice[0], cell % 2 != nice[1]
                settings.append(chances[2 * defected[seat] + defected[1 - seat]])
        return settings


class WinStayLoseShift(MemoryOne):
    """Cooperates at first, then repeats its move if the other seat cooperated, and changes it if not."""

    name = "win_stay_lose_shift"

    def chances(self, own: Stakes, other: Stakes) -> Sequence[float]:
        return 1, 0, 0, 1


class GenerousTitForTat(MemoryOne):
    """Tit for tat that forgives a share of defections."""

    name, mixes = "generous_tit_for_tat", True
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {
        "generosity": Parameter(
            (float, str), "auto", "That share. `auto` is the most at which defecting does not pay the other seat.", 0, 1
        )
    }

    def chances(self, own: Stakes, other: Stakes) -> Sequence[float]:
        generosity = self.parameters["generosity"]
        if generosity == "auto":
            reward, sucker, temptation, punishment = other
            if not temptation > reward > max(sucker, punishment):
                raise SpecError(
                    f"{self.name} derives its generosity from payoffs with temptation > reward > sucker and "
                    f"punishment, unlike {other}. Give it one: {self.name}(generosity=0.3)."
                )
            deters_taking_turns = 1 - (temptation - reward) / (reward - sucker)
            generosity = max(0.0, min(deters_taking_turns, (reward - punishment) / (temptation - punishment)))
        elif isinstance(generosity, str):
            raise SpecError(f"{self.name}'s generosity must be auto or a number from 0 to 1, not {shown(generosity)}.")
        return 1, generosity, 1, generosity


class Extortioner(MemoryOne):
    """A zero-determinant strategy: its gain over mutual defection is a multiple of the other seat's."""

    name, mixes = "extortioner", True
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {
        "factor": Parameter(float, 2.0, "That multiple.", 1, 1_000_000)
    }

    def chances(self, own: Stakes, other: Stakes) -> Sequence[float]:
        for seat in (own, other):
            if not seat.temptation > seat.reward > seat.punishment > seat.sucker:
                raise SpecError(
                    f"{self.name} needs a Prisoner's Dilemma, with temptation > reward > punishment > sucker, "
                    f"not {seat}."
                )
        factor, least = self.parameters["factor"], (own.reward - own.punishment) / (other.reward - other.punishment)
        if factor < least * (1 - 1e-12):
            raise SpecError(f"{self.name} needs a factor of at least {least:.15g} in this table, not {factor:g}.")
        # Changing its chance of cooperating in proportion to these makes their long-run mean zero.
        theirs = other.reward, other.temptation, other.sucker, other.punishment
        gaps = [
            mine - own.punishment - factor * (paid - other.punishment) for mine, paid in zip(own, theirs, strict=True)
        ]
        scale = 0.5 / max(map(abs, gaps))  # the middle of the range that gives probabilities
        return [min(1.0, last + scale * gap) for last, gap in zip((1, 1, 0, 0), gaps, strict=True)]
