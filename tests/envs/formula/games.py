"""The examples, and variations on them."""

from gamelab.envs.core.spec import Spec
from tests.support import ROOT


def example(name, **constants):
    return str(Spec("formula", {"file": str(ROOT / "examples" / f"{name}.formula"), **constants}))


def inline(source):
    return str(Spec("formula", {"source": source}))


def strategy(result):
    return inline(f"def decide(view, legal_moves, memory, limits): return {result}")


def counting(**changes):
    """Seat 0 moves, a coin is tossed, and seat 1 moves. It declares no actions."""
    definitions = {
        "start": "lambda: 0",
        "actors": "lambda n: [] if n == 1 else [n // 2]",
        "chance": "lambda n: {'heads': 1, 'tails': 3}",
        "legal": "lambda n, seat: ['a', 'b']",
        "transition": "lambda n, move: n + 1",
        "terminal": "lambda n: n == 3",
        "rewards": "lambda n: [1, -1]",
    }
    return "".join(f"{name} = {value}\n" for name, value in (definitions | changes).items())


_BURN = "len([0 for a in range(100) for b in range(100) if a + b < 0])"  # 0, for about half of a call's fuel

# The changes, the definition that is blamed, the cause, and how many decisions come before the fault.
FAULTS = [
    ({"start": "lambda: 1 // 0"}, "start", "by zero", 0),
    ({"legal": "lambda n, seat: []"}, "legal", "no legal action", 0),
    ({"start": "1", "transition": "lambda n, move: n"}, "chance", "1,024 chance events", 0),
    ({"chance": "lambda n: {'heads': 1, 'tails': -1}"}, "chance", "positive number", 1),
    ({"chance": "lambda n: ['x', 'x']"}, "chance", "'x' twice", 1),
    ({"chance": "lambda n: {}"}, "chance", "outcomes", 1),
    ({"legal": "lambda n, seat: ['a'] if n == 0 else []"}, "legal", "no legal action", 1),
    ({"legal": "lambda n, seat: [{'id': 'a', 'min': 1, 'max': 3.5 if n else 3.0}]"}, "legal", "whole number", 1),
    ({"actors": "lambda n: [0, 1] if n else 0"}, "actors", "simultaneous", 1),
    ({"actors": "lambda n: 2 * n"}, "actors", "a seat must be", 1),
    ({"observation": "lambda n, seat: 1 / (2 - n)"}, "observation", "by zero", 1),
    ({"transition": "lambda n, move: range(10**9)"}, "transition", "out of fuel", 1),
    ({"transition": f"lambda n, move: 1 + {_BURN}"}, "transition", "between two decisions", 1),
    ({"transition": "lambda n, move: 1", "chance": "lambda n: range(9999)"}, "chance", "between two decisions", 1),
    ({"rewards": "lambda n: [1]"}, "rewards", "list of 2 numbers", 2),
    ({"rewards": "lambda n: [5, -5]"}, "rewards", "outside `bounds`", 2),
    ({"rewards": "lambda n: [1, 1]", "zero_sum": "True"}, "rewards", "sum to 0", 2),
    ({"terminal": "lambda n: 'end' if n == 3 else '' if n else None"}, "terminal", "not None or one of end", 1),
    ({"terminal": "lambda n: n == 3 and n"}, "terminal", "`reasons`", 2),
]
