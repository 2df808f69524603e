"""`evaluate`, with each kind of player."""

from pathlib import Path

from .. import ours
from ..games import game
from ..timing import Grid, Work

PAIRS = (1, 64, 16_384)
FORMULA = f"formula(file='{Path(__file__).parents[2] / 'examples' / 'pot_odds.formula'}')"


def _first_move(view, legal_moves, *_):
    return legal_moves[0].id


def _model(title: str):
    import torch

    from gamelab.lab import train

    torch.set_num_threads(1)
    return train(game(title), "random", steps=1, num_envs=8, n_steps=2, seed=0)


def games(title: str, player: str, pairs: int) -> Work:
    made = {"a model": lambda: _model(title), "a function": lambda: _first_move, "a formula": lambda: FORMULA}
    return ours.evaluation(game(title), made[player]() if player in made else player, pairs)


GRIDS = [
    Grid(
        "`evaluate` against `random`, in games a second",
        tuple(f"{pairs:,} pair{'s' * (pairs > 1)}" for pairs in PAIRS),
        {
            f"{title}: {player}": [
                ("sizes.evaluation:games", title, player, pairs) if pairs <= most else None for pairs in PAIRS
            ]
            for title, player, most in [
                ("hold'em", "strong", 16_384),
                ("hold'em, 10,000 blinds, 8 bet sizes", "strong", 16_384),
                ("hold'em", "a model", 16_384),
                ("hold'em", "a function", 16_384),
                ("hold'em", "a formula", 16_384),
                ("Kuhn", "nash", 16_384),
                ("Connect Four", "mcts(simulations=20)", 16_384),
                ("chess", "greedy", 16_384),
                ("chess", "a model", 64),
                ("snake, 4 players", "forager", 16_384),
                ("dilemma, 10,000 rounds", "tit_for_tat", 64),
                ("a table of 200 by 200", "random", 16_384),
                ("Nim, a formula", "random", 64),
                ("backgammon, from OpenSpiel", "random", 64),
            ]
        },
    )
]
