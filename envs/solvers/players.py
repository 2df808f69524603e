"""The policy that a player follows over a whole tree: exact where the player can give it, and otherwise sampled."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.errors import PlayerError, SpecError, whole
from ..core.opponent import Choice, Opponent, load_opponent
from ..core.state import State
from ..core.types import move_text
from ..kernels.streams import draw
from ..opponents.mixture import Mixture
from ..opponents.nash import Nash
from ..opponents.noise import Noisy
from ..opponents.policy import NetworkPlayer
from ..opponents.table import TablePlayer
from ..opponents.uniform import Uniform
from .passes import Floats
from .table import is_table, read_rows, read_table
from .tree import Tree

# By default, about DECISIONS decisions are shared among the information states.
DECISIONS, FEWEST_SAMPLES, MOST_SAMPLES = 200_000, 16, 2000
CHECKS = 8  # keys on which a player's own probabilities must agree before they are believed, if it leaves the key alone
BATCH = 4096  # observations in one call of a network

Memory = str | None
Outcomes = dict[tuple[int, Memory], float]  # the probability of each action together with what is then remembered


class Reader:
    """Turns players into policies. Afterwards, `estimated` says whether any of them had to be sampled."""

    def __init__(self, tree: Tree, samples: int | None) -> None:
        default = min(max(DECISIONS // (len(tree.texts) or 1), FEWEST_SAMPLES), MOST_SAMPLES)
        self.samples = default if samples is None else whole("samples", samples, 2, 1_000_000)
        self.tree, self.estimated = tree, False

    def profile(self, players: Any, seats: Sequence[int]) -> Floats:
        """The policy of these seats, from one player for all or a list with one for each seat of the game."""
        tree = self.tree
        if not isinstance(players, list | tuple):
            return self._policy(players, seats, 0.0)
        if len(players) != tree.seats:
            raise SpecError(f"Give one player, or a list of {tree.seats}, one for each seat, not {len(players)}.")
        policy = tree.normalised(tree.zeros())
        for seat in seats:
            own = np.append(False, tree.infosets.seat[tree.owner] == seat)
            policy[own] = self._policy(players[seat], [seat], 0.0)[own]
        return policy

    def _policy(self, player: Any, seats: Sequence[int], noise: float) -> Floats:
        """`noise` is the probability that a random action replaces the player's."""
        tree = self.tree
        if is_table(player):
            policy = read_table(tree, player, seats)
            return (1 - noise) * policy + noise * tree.normalised(tree.zeros()) if noise else policy
        match load_opponent(player, tree.game):
            case Nash(player=inner):
                return self._policy(inner, seats, noise)
            case TablePlayer(table=table):
                return self._policy(table, seats, noise)
            case Noisy(player=inner, epsilon=epsilon):
                return self._policy(inner, seats, 1 - (1 - noise) * (1 - epsilon))
            case Mixture(players=players, weights=weights):  # drawn once an episode, so plans mix, and policies do not
                plans = (w * tree.plan(self._policy(p, seats, noise)) for p, w in zip(players, weights, strict=True))
                return tree.normalised(sum(plans, tree.zeros()))
            case Uniform():
                return tree.normalised(tree.zeros())
            case NetworkPlayer() as network:
                return (1 - noise) * self._infer(network, seats) + noise * tree.normalised(tree.zeros())
            case opponent:
                try:
                    return self._interview(opponent, seats, noise)
                finally:
                    if opponent is not player:
                        opponent.close()

    def _infer(self, player: NetworkPlayer, seats: Sequence[int]) -> Floats:
        tree, infosets = self.tree, self.tree.of(seats)
        rows: dict[int, Floats] = {}
        for at in range(0, len(infosets), BATCH):
            batch = infosets[at : at + BATCH]
            observations = np.stack([tree.state(i).observation_array(tree.infosets.seat.item(i)) for i in batch])
            masks = np.zeros((len(batch), tree.game.num_distinct_actions()), np.int8)
            for mask, infoset in zip(masks, batch, strict=True):
                mask[tree.legal[infoset]] = 1
            rows.update(zip(batch, player.distributions(observations, masks), strict=True))
        return read_rows(tree, infosets, lambda infoset: rows[infoset].tolist())

    def _interview(self, player: Opponent, seats: Sequence[int], noise: float) -> Floats:
        """Ask wherever the player's own play can lead, with each memory that it may have there."""
        tree, rows = self.tree, {}
        memories: dict[int, dict[Memory, float]] = {0: {None: 1.0}}  # by the sequence just played
        for infoset in tree.of(seats):
            if (held := memories.get(tree.infosets.before.item(infoset))) is None:
                continue
            state, legal, total = tree.state(infoset), tree.legal[infoset], sum(held.values())
            kept: dict[int, dict[Memory, float]] = defaultdict(lambda: defaultdict(float))
            for memory, weight in held.items():
                try:
                    outcomes = self._outcomes(player, state, infoset, memory, weight / total)
                except PlayerError as error:
                    raise PlayerError(f"At {tree.where(infoset)}: {error}") from error
                for (action, after), probability in outcomes.items():
                    kept[action][after] += weight / total * probability * (1 - noise)
                    for slip in legal if noise else ():
                        kept[slip][after] += weight / total * probability * noise / len(legal)
            rows[infoset] = {action: sum(kept[action].values()) for action in [*legal, *kept]}
            for sequence, action in enumerate(legal, tree.span(infoset).start):
                if rows[infoset][action] > 0:
                    memories[sequence] = kept[action]
        return read_rows(tree, rows, rows.get)

    def _outcomes(self, player: Opponent, state: State, infoset: int, memory: Memory, share: float) -> Outcomes:
        """`share` is how likely this memory is, and so its part of the samples."""
        seat = self.tree.infosets.seat.item(infoset)
        known = player.probabilities(state, seat, memory)

        def ask(count: int) -> list[Choice]:
            # One key from each equal slice of the range, which makes most players' frequencies far more accurate.
            keys = (((at << 63) + draw(draw(infoset, count), at)) // count for at in range(count))
            return [player.ask(state, seat, key, memory) for key in keys]

        def odds(choice: Choice) -> dict[int, float]:
            if known is not None or choice.weights is None:
                return known or {choice.action: 1.0}
            actions = {move_text(*state._move_of(seat, action)): action for action in self.tree.legal[infoset]}
            if choice.weights.keys() - actions.keys():
                raise PlayerError(f"{player} gave weight to a move that is not listed as legal.")
            return {actions[move]: weight for move, weight in choice.weights.items()}

        count = max(round(self.samples * share), 1 if self.estimated else min(CHECKS, self.samples))
        choices = ask(min(count, CHECKS))
        first = choices[0]
        given = known or (None if player.uses_key else first.weights)
        if count > CHECKS and not (_alike(choices, known) and _settled(choices, given)):
            choices = ask(count)
            first = choices[0]
        if _alike(choices, known):
            return {(action, first.memory): p for action, p in odds(first).items() if p}
        self.estimated = True
        outcomes: Outcomes = defaultdict(float)
        one_memory = all(choice.memory == first.memory for choice in choices)  # if not, it may go with the action
        for choice in choices:
            for action, p in (odds(choice) if one_memory else {choice.action: 1.0}).items():
                if p:
                    outcomes[action, choice.memory] += p / len(choices)
        return outcomes


def _alike(choices: list[Choice], known: dict[int, float] | None) -> bool:
    """Whether every key gave the same memory, and the same probabilities or, without any, the same action."""
    answers = [(known or choice.weights or choice.action, choice.memory) for choice in choices]
    return answers.count(answers[0]) == len(answers)


def _settled(choices: list[Choice], probabilities: dict[Any, float] | None) -> bool:
    """Whether a few alike choices are enough: they have probabilities, and the memory does not follow the draw."""
    if probabilities is None:
        return False
    possible = sum(p > 0 for p in probabilities.values())
    return choices[0].memory is None or len({choice.action for choice in choices}) >= min(possible, 2)
