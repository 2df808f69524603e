"""A bounded subset of Python, and the games and strategies that are written in it."""

from ..core.labels import shortened
from .errors import FormulaError, RulesError
from .program import Formula, load_formula

__all__ = ["Formula", "FormulaError", "RulesError", "load_formula", "shortened"]
