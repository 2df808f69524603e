"""Search. Both sides run UCT from the same positions, with as many simulations, and one random playout in each."""

import itertools
import random

from ..timing import Case, Work

SIMULATIONS = 1000


def _positions(game) -> list:
    """The start, and the next few positions of a random game. Both sides have the same ids, and so the same games."""
    rng, states = random.Random(0), [game.new_initial_state()]
    for _ in range(5):
        states.append(states[-1].child(rng.choice(states[-1].legal_actions())))
    return states


def mcts(name: str) -> Work:
    from gamelab.envs import load_game, load_opponent

    player = load_opponent(f"mcts(simulations={SIMULATIONS})", name)
    states, seeds = itertools.cycle(_positions(load_game(name))), itertools.count()

    def work() -> int:
        player.choose(next(states), seed=next(seeds))
        return SIMULATIONS

    return work


def openspiel_mcts(name: str) -> Work:
    """Its solver is off, so that it runs every simulation. UCT's constant is our default, the range of the returns."""
    import pyspiel

    game = pyspiel.load_game(name)
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, SIMULATIONS, 1000, False, 0, False)
    states = itertools.cycle(_positions(game))

    def work() -> int:
        bot.step(next(states))
        return SIMULATIONS

    return work


def alphabeta(name: str, depth: int) -> Work:
    from gamelab.envs import load_game, load_opponent

    player, states = load_opponent(f"alphabeta(depth={depth})", name), _positions(load_game(name))
    return lambda: sum(player.analyse(state).nodes for state in states)


CASES = [
    *(
        Case(
            f"MCTS simulations, {title}",
            ("features.search:mcts", name),
            {"OpenSpiel": ("features.search:openspiel_mcts", name)},
            target,
        )
        for name, title, target in (("connect_four", "Connect Four", 5), ("chess", "chess", 20))
    ),
    Case("alphabeta nodes, Connect Four at depth 10", ("features.search:alphabeta", "connect_four", 10), {}),
]
