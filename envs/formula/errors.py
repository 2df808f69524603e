"""What goes wrong in a formula, and where."""

from typing import NamedTuple

from ..core.errors import SpecError


class FormulaError(SpecError):
    """A formula was refused, or failed while it ran. `fuel` is what the failed call had spent."""

    fuel = 0


class RulesError(FormulaError):
    """A formula game's rules failed, or gave something that the game cannot use."""


class Fault(ValueError):
    """A cause that has no place yet."""


# Python's own errors are causes too: its words for `1 + "a"` are the ones that a reader expects.
FAULTS = (ValueError, TypeError, ArithmeticError, LookupError, RecursionError)


class Place(NamedTuple):
    file: str
    line: int
    name: str  # of the top-level definition

    def error(self, cause: Exception | str) -> FormulaError:
        """The cause at this place, unless it already has a more exact one."""
        if isinstance(cause, FormulaError):
            return cause
        if isinstance(cause, OverflowError):
            cause = "a number is too large"
        within = f", in {self.name[:60]}" if self.name else ""
        return FormulaError(f"{self.file}, line {self.line}{within}: {str(cause)[:500].rstrip('.')}.")
