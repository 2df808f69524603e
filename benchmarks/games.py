"""The games that the grids play: the usual ones, and larger or rarer ones that no tuning has looked at."""

import tempfile
from pathlib import Path

import numpy as np

from gamelab.envs import Game, load_game

SPECS = {
    "chess": "chess",
    "chess, 8 positions": "chess(history=8)",
    "hold'em": "holdem",
    "hold'em, 10,000 blinds, 8 bet sizes": "holdem(stack=1000000,bets=[0.1,0.2,0.33,0.5,0.75,1,1.5,2])",
    "Kuhn": "kuhn_poker",
    "Leduc, 6 players": "leduc_poker(players=6)",
    "Connect Four": "connect_four",
    "Connect Five, 19 by 19": "connect_four(rows=19,columns=19,x_in_row=5)",
    "CartPole": "cartpole",
    "pendulum": "pendulum",
    "snake, 4 players": "snake(players=4)",
    "dilemma, 10,000 rounds": "prisoners_dilemma(rounds=10000)",
    "a table of 200 by 200": "matrix(file={table})",
    "Nim, a formula": f"formula(file='{Path(__file__).parents[1] / 'examples' / 'nim.formula'}')",
    "backgammon, from OpenSpiel": "openspiel(game=backgammon)",
}
UNCOMPILED = ("Nim, a formula", "backgammon, from OpenSpiel")


def game(title: str) -> Game:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.nfg"
        payoffs = " ".join(map(str, np.random.default_rng(0).integers(100, size=2 * 200 * 200)))
        table.write_text(f'NFG 1 R "" {{ "A" "B" }} {{ 200 200 }}\n{payoffs}')
        return load_game(SPECS[title].format(table=f"'{table}'"))
