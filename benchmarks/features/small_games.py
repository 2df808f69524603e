"""Leduc poker, Connect Four and tic-tac-toe."""

from ..timing import Case
from .solvers import cases as solver_cases

GAMES = [  # our name, the title, Pgx's name, and a batch's target
    ("leduc_poker", "Leduc", "leduc_holdem", 10),
    ("connect_four", "Connect Four", "connect_four", 10),
    ("tic_tac_toe", "tic-tac-toe", "tic_tac_toe", 5),
]
CASES = [
    *(
        Case(f"Batch of 1,024, {title}", ("ours:batch", name), {"Pgx": ("peers:pgx_batch", theirs)}, target)
        for name, title, theirs, target in GAMES
    ),
    Case(
        "AEC loop, Connect Four",
        ("ours:aec", "connect_four"),
        {"PettingZoo": ("peers:pettingzoo_aec", "connect_four")},
        12,
    ),
    *(
        Case(f"State loop, {title}", ("ours:state", name), {"OpenSpiel": ("peers:openspiel_state", name)}, 1)
        for name, title, *_ in GAMES
    ),
    *solver_cases("leduc_poker", "Leduc", 20),
]
