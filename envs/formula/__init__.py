"""A bounded subset of Python, and the games and strategies that are written in it."""

from .errors import FormulaError, RulesError
from .label import shortened
from .program import Formula, load_formula

__all__ = ["Formula", "FormulaError", "RulesError", "load_formula", "shortened"]
