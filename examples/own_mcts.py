"""A Monte Carlo tree search of your own, which needs only an AEC environment's `clone_state` and `restore_state`.

A snapshot holds hidden cards too, so this suits games of perfect information. Nodes assume that there is no chance.
"""

import math
import random
from collections import Counter

from gamelab.envs import aec_env

GAME, GAMES, SIMULATIONS, EXPLORATION = "connect_four", 10, 100, 1.4


class Node:
    def __init__(self):
        self.children, self.visits, self.totals = {}, 0, Counter()  # totals: each agent's summed returns


def legal_actions(env):
    """Those of the agent to act. The list is empty once the game is over."""
    return env.last()[0]["action_mask"].nonzero()[0].tolist()


def upper_bound(parent, child, agent):
    return child.totals[agent] / child.visits + EXPLORATION * math.sqrt(math.log(parent.visits) / child.visits)


def simulate(env, root, rng):
    """Descend the tree, add a leaf, play on at random, and credit the result to the nodes on the way."""
    path, returns = [root], Counter()
    while legal := legal_actions(env):
        node, agent = path[-1], env.agent_selection
        if node.visits == 0:
            action = rng.choice(legal)
        elif untried := [each for each in legal if each not in node.children]:
            action = rng.choice(untried)
            path.append(node.children.setdefault(action, Node()))
        else:
            action = max(legal, key=lambda each: upper_bound(node, node.children[each], agent))
            path.append(node.children[action])
        env.step(action)
        returns.update(env.rewards)
    for node in path:
        node.visits += 1
        node.totals.update(returns)


def search(env, rng):
    """The most visited action. The environment is left as it was."""
    snapshot, root = env.clone_state(), Node()
    for _ in range(SIMULATIONS):
        simulate(env, root, rng)
        env.restore_state(snapshot)
    return max(root.children, key=lambda action: root.children[action].visits)


if __name__ == "__main__":
    env, rng, wins = aec_env(GAME), random.Random(0), 0
    for number in range(GAMES):
        env.reset(seed=number)
        searcher = env.possible_agents[number % 2]
        while legal := legal_actions(env):
            env.step(search(env, rng) if env.agent_selection == searcher else rng.choice(legal))
        wins += env.rewards[searcher] > 0
    print(f"The search won {wins} of {GAMES} games against random moves.")
