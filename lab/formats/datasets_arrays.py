"""A dataset's arrays, and filling them from matches."""

import dataclasses
import functools
from collections import Counter
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs import CHANCE, Game
from ...envs.core.compiled import CompiledGame
from ...envs.core.files import as_path, replacing
from ...envs.games.holdem import rules as holdem
from ...envs.games.holdem.game import Holdem
from ...envs.kernels.adapter import GONE, Adapter
from ...envs.kernels.jit import Kernels
from ...envs.spaces import encoding_of
from ..matches.errors import Damaged
from ..matches.match import Match
from ..matches.records import Step
from . import datasets_kernel

NO_PARAMS = np.zeros(1, np.int64)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """One row for each decision. An episode is one seat's decisions in one match, and its rows are consecutive."""

    game: Game  # the first match's; all have its encoding
    observations: NDArray[Any]  # [rows, *shape]: the actor's, before it acts
    masks: NDArray[np.bool_]  # [rows, actions], or [rows, 0] in a continuous game
    actions: NDArray[Any]  # [rows] ids that the masks allow, or [rows, size] vectors
    exact_actions: NDArray[Any]  # as played, which differs for a hold'em raise by amount
    rewards: NDArray[np.float64]  # [rows]: the actor's, up to its next decision
    returns: NDArray[np.float64]  # [rows]: the actor's, over the whole match
    terminations: NDArray[np.bool_]  # [rows]: an episode's last, if it has a result
    truncations: NDArray[np.bool_]  # [rows]: an episode's last, if it was cut short
    matches: NDArray[np.int64]  # [rows]: the match's id
    seats: NDArray[np.int64]  # [rows]
    checkpoints: NDArray[np.int64]  # [rows]: how many of the match's decisions came before
    episode_starts: NDArray[np.int64]  # [episodes + 1]: each one's first row, then the number of rows
    final_observations: NDArray[Any]  # [episodes, *shape]
    left_out: dict[str, int]  # how many episodes, by cause

    def __len__(self) -> int:
        return len(self.actions)

    def __repr__(self) -> str:
        return (
            f"<Dataset of {self.game.encoding()}: {len(self):,} decisions, {len(self.episode_starts) - 1:,} episodes>"
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def write(self, file: BinaryIO) -> None:
        arrays: dict[str, Any] = self.arrays()
        np.savez_compressed(file, encoding=encoding_of(self.game), **arrays)

    def save(self, path: Any) -> None:
        """Write the arrays and the game's `encoding` as a compressed .npz file."""
        with replacing(as_path(path)) as file:
            self.write(file)


class Chosen(NamedTuple):
    """A match, and what to take from it."""

    match: Match
    game: Game
    since: dict[int, int]  # by seat: the checkpoint of the first decision to take


@functools.cache
def _compiled(rules: Any, label: str) -> Kernels:
    return Kernels(datasets_kernel, f"datasets of {label}", rules=rules)


def _in_turn_order(match: Match) -> Iterator[tuple[int, Step, list[int]]]:
    """Each decision's checkpoint, step and the chance after it. Rounds go by seat, and an unfinished one is dropped."""
    submitted: list[tuple[int, Step]] = []
    for at, step in enumerate(match._reader.steps(match._record.id, 0, match.at)):
        if not (submitted or step.after.mid_round):
            yield at, step, step.after.chance
            continue
        submitted.append((at, step))
        if not step.after.mid_round:
            *others, last = sorted(submitted, key=lambda each: each[1].seat)
            yield from ((*each, []) for each in others)
            yield *last, step.after.chance
            submitted = []


def _onto_menu(actions: NDArray[np.int64], masks: NDArray[np.bool_], targets: NDArray[np.int64]) -> NDArray[np.int64]:
    """Hold'em actions, with each raise by amount replaced by the legal menu raise whose total is nearest in ratio."""
    menu, actions = masks.shape[1], actions.copy()
    off = actions >= menu
    ratios = np.maximum(targets[off], 1) / (actions[off, None] - menu)
    distances = np.where(masks[off], np.abs(np.log(ratios)), np.inf)
    actions[off] = holdem.FIRST_RAISE + distances[:, holdem.FIRST_RAISE :].argmin(axis=1)
    return actions


class _Filler:
    """Arrays with room for every decision of some matches."""

    def __init__(self, game: Game, rows: int, episodes: int) -> None:
        self.game, self.is_holdem = game, isinstance(game, Holdem)
        size, dtype = game.observation_tensor_size(), game.observation_dtype
        self.observations, self.finals = np.zeros((rows, size), dtype), np.zeros((episodes, size), dtype)
        self.masks, self.rewards = np.zeros((rows, game.mask_size), bool), np.zeros(rows)
        self.targets = np.zeros((rows, game.mask_size * self.is_holdem), np.int64)
        self.actions: NDArray[Any] = np.zeros(rows, game.action_box.id_dtype if game.action_box else np.int64)
        self.checkpoints = np.zeros(rows, np.int64)
        self.starts = [0]
        self.episodes: list[tuple[int, int, float, bool]] = []  # match, seat, return, whether it has a result

    def add(self, chosen: Chosen) -> None:
        match, game, since = chosen
        record, box = match._record, game.action_box
        actions: list[Any] = list(record.birth.start.chance)
        actors = [CHANCE] * len(actions)
        taken: dict[int, list[tuple[int, int]]] = {seat: [] for seat in since}  # (event, checkpoint)
        for at, step, chance in _in_turn_order(match):
            if step.seat in since and at >= since[step.seat] and not (self.is_holdem and step.move in ("show", "muck")):
                taken[step.seat].append((len(actions), at))
            actions += [box.id(step.action) if box else step.action, *chance]
            actors += [step.seat, *[CHANCE] * len(chance)]
        taken = {seat: events for seat, events in taken.items() if events}
        places, latest, episodes = [-1] * len(actions), [-1] * game.num_players(), [-1] * game.num_players()
        for seat, events in taken.items():
            latest[seat], episodes[seat] = self.starts[-1], len(self.starts) - 1
            for place, (event, at) in enumerate(events, self.starts[-1]):
                places[event], self.actions[place], self.checkpoints[place] = place, actions[event], at
            self.starts.append(self.starts[-1] + len(events))
        script = np.array(actors, np.int64), np.array(actions, self.actions.dtype), np.array(places, np.int64)
        left = self._replay(chosen, script, np.array(latest), np.array(episodes))
        self._conclude(chosen, {seat: self.starts[episodes[seat] + 1] - 1 for seat in taken}, left)

    def _replay(self, chosen: Chosen, *arguments: Any) -> int:
        """Returns a bit for each seat that has left the game."""
        game = chosen.game
        row: NDArray[Any]
        if isinstance(game, CompiledGame):
            kernels, left_cell = _compiled(game.rules, game.label), game.left_cell
            params = np.frombuffer(game._params, np.int64)  # not a copy, since a payoff table may be large
            row = np.zeros(game.row_size, np.int64)
        else:
            adapter = Adapter(game)
            kernels, params, left_cell = Kernels(datasets_kernel, "", compiled=False, rules=adapter), NO_PARAMS, GONE
            row = np.zeros(adapter.row_size, object)
        arrays = self.observations, self.masks, self.rewards, self.finals, self.targets
        if kernels.replay(row, params, *arguments, arrays, holdem.TARGETS) >= 0:
            raise Damaged(f"Match {chosen.match.id} is damaged: the rules refuse one of its steps. Replay it to see.")
        return int(row[left_cell]) if game.players_leave else 0

    def _conclude(self, chosen: Chosen, last_rows: dict[int, int], left: int) -> None:
        match = chosen.match
        outcome = None if match.status == "failed" else match.outcome
        ended = match.status == "completed" and match.reason not in chosen.game.game_type.truncations
        for seat, last in last_rows.items():
            earned = match._checkpoint.returns[seat]
            result = outcome["returns"][seat] if outcome else earned
            self.rewards[last] += result - earned
            self.episodes.append((match._record.id, seat, result, bool(ended or outcome or left >> seat & 1)))

    def finish(self, left_out: Counter[str]) -> Dataset:
        game, rows, starts = self.game, self.starts[-1], np.array(self.starts, np.int64)
        shape, masks, box = game.observation_tensor_shape(), self.masks[:rows], game.action_box
        exact = box.vectors(self.actions[:rows]) if box else self.actions[:rows]
        episodes = np.array(self.episodes, [("match", "i8"), ("seat", "i8"), ("result", "f8"), ("ended", "?")])
        terminations, truncations = np.zeros(rows, bool), np.zeros(rows, bool)
        terminations[starts[1:] - 1], truncations[starts[1:] - 1] = episodes["ended"], ~episodes["ended"]
        return Dataset(
            game,
            observations=self.observations[:rows].reshape(rows, *shape),
            masks=masks,
            actions=_onto_menu(self.actions[:rows], masks, self.targets[:rows]) if self.is_holdem else exact.copy(),
            exact_actions=exact,
            rewards=self.rewards[:rows],
            returns=episodes["result"].repeat(np.diff(starts)),
            terminations=terminations,
            truncations=truncations,
            matches=episodes["match"].repeat(np.diff(starts)),
            seats=episodes["seat"].repeat(np.diff(starts)),
            checkpoints=self.checkpoints[:rows],
            episode_starts=starts,
            final_observations=self.finals[: len(episodes)].reshape(len(episodes), *shape),
            left_out=dict(left_out),
        )


def fill(group: list[Chosen], left_out: Counter[str]) -> Dataset:
    filler = _Filler(group[0].game, sum(each.match.at for each in group), sum(len(each.since) for each in group))
    for chosen in group:
        filler.add(chosen)
    return filler.finish(left_out)
