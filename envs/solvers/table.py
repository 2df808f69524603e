"""Policies written out: probabilities by information state."""

import hashlib
import json
import os
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from ..core.errors import GamelabError, SpecError, is_integer, listing, shown
from ..core.files import as_path, write_file
from ..core.game import Game
from ..core.opponent import Opponent
from ..core.registry import load_game
from ..opponents.strategy import is_strategy
from .passes import Floats
from .tree import Tree, flatten

TOLERANCE = 1e-6  # how far from 1 an information state's probabilities may sum
MAX_FILE = 2**29  # bytes


class PolicyTable(Mapping[str, dict[int, float]]):
    """A policy for every seat: `table[information_state_string]` is `{action id: probability}`. It is also a player.

    `policy` is a table in any of the forms that `exploitability` takes.
    """

    def __init__(self, game: Game | str, policy: Any) -> None:
        self.tree = flatten(game)
        self.game = self.tree.game
        if not is_table(policy):
            raise SpecError(f"A policy table maps information-state strings to probabilities, unlike {shown(policy)}.")
        self.policy = read_table(self.tree, policy, range(self.tree.seats))

    @classmethod
    def of(cls, tree: Tree, policy: Floats) -> Self:
        """The table of a policy that is known to be valid."""
        table = object.__new__(cls)
        table.tree, table.game, table.policy = tree, tree.game, policy
        return table

    def row(self, infoset: int) -> dict[int, float]:
        return dict(zip(self.tree.legal[infoset], self.policy[self.tree.span(infoset)].tolist(), strict=True))

    def __getitem__(self, key: str) -> dict[int, float]:
        return self.row(self.tree.keys[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self.tree.keys)

    def __len__(self) -> int:
        return len(self.tree.texts)

    def __repr__(self) -> str:
        return f"<policy table of {self.game} with {len(self):,} information states>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _revive, (type(self), {name: value for name, value in vars(self).items() if name != "tree"})

    def digest(self) -> str:
        return hashlib.sha256(self.policy.tobytes()).hexdigest()

    def require_game(self, game: Game) -> None:
        if game != self.game:
            raise SpecError(f"The policy table is for {shown(str(self.game))}, not for {shown(str(game))}.")

    def for_game(self, game: Game) -> Opponent:
        from ..opponents.table import TablePlayer

        return TablePlayer(game, self)

    def to_json(self) -> str:
        return json.dumps({"game": str(self.game), "policy": dict(self)})

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(path, self.to_json().encode())

    @staticmethod
    def load(path: str | os.PathLike[str], game: Game | str | None = None) -> "PolicyTable":
        """A saved table. With `game`, the file may also hold just the mapping."""
        return parse_table(read_file(path), path, game)


def _revive(kind: type[PolicyTable], attributes: dict[str, Any]) -> PolicyTable:
    table = object.__new__(kind)
    vars(table).update(attributes, tree=flatten(attributes["game"]))
    return table


def read_file(path: str | os.PathLike[str]) -> bytes:
    file = as_path(path)
    try:
        if file.stat().st_size > MAX_FILE or not file.is_file():
            raise OSError(0, f"it must be a file of at most {MAX_FILE >> 20} MiB")
        return file.read_bytes()
    except OSError as error:
        raise SpecError(f"Cannot read the policy table {os.fspath(path)!r}: {error.strerror}.") from error


def parse_table(content: bytes, path: str | os.PathLike[str], game: Game | str | None) -> PolicyTable:
    try:
        data = json.loads(content)
        if isinstance(data, dict) and isinstance(data.get("game"), str):
            rows = {key: {int(action): p for action, p in row.items()} for key, row in data["policy"].items()}
            table = PolicyTable(data["game"], rows)
            table.require_game(load_game(game or table.game))
            return table
        if game is None:
            raise SpecError("It does not name its game, so give one.")
        return PolicyTable(game, data)
    except (KeyError, AttributeError) as error:
        raise SpecError(f'{os.fspath(path)!r} needs a "policy": probabilities by state, then action id.') from error
    except (GamelabError, ValueError, RecursionError) as error:
        raise SpecError(f"Cannot load the policy table {os.fspath(path)!r}: {error}") from error


def is_table(policy: Any) -> bool:
    """Whether it is a mapping or an OpenSpiel policy, and not a strategy that happens to look like one."""
    return (isinstance(policy, Mapping) or hasattr(policy, "action_probabilities")) and not is_strategy(policy)


def read_table(tree: Tree, table: Any, seats: Sequence[int]) -> Floats:
    """The checked policy of some seats, from a mapping or an OpenSpiel policy. The other seats play uniformly."""
    if isinstance(table, PolicyTable):
        table.require_game(tree.game)
        return table.policy

    def look_up(infoset: int) -> Any:
        own = table.get(tree.marked_texts[infoset])
        return table.get(tree.texts[infoset]) if own is None else own

    def ask(infoset: int) -> Any:
        seat, text = tree.infosets.seat.item(infoset), tree.texts[infoset]
        try:
            if hasattr(table, "get_state_policy"):  # OpenSpiel's C++ policies take strings, but not our states
                return table.get_state_policy(text)
            return table.action_probabilities(tree.state(infoset), seat)
        except (LookupError, RuntimeError, TypeError) as error:
            raise SpecError(f"The policy has no answer at {tree.where(infoset)}: {error!r}.") from error

    return read_rows(tree, tree.of(seats), look_up if isinstance(table, Mapping) else ask)


def read_rows(tree: Tree, infosets: Iterable[int], row_of: Callable[[int], Any]) -> Floats:
    """The policy with these rows, if each is a distribution over its legal actions. Other rows are uniform."""
    cells, starts, given = array("d", tree.zeros().tobytes()), tree.infosets.start.tolist(), list(infosets)
    for infoset in given:
        row, legal = row_of(infoset), tree.legal[infoset]
        if row is None:
            raise SpecError(f"The policy has nothing for {tree.where(infoset)}.")
        try:  # a dict or a list of pairs that has just the legal actions, in order, needs no sorting out
            usual = dict(row) if type(row) is list and len(row) == len(legal) and type(row[0]) is tuple else row
            values = usual.values() if type(usual) is dict and list(usual) == legal else _by_action(tree, infoset, row)
            cells[starts[infoset] : starts[infoset + 1]] = array("d", values)
        except (TypeError, ValueError, OverflowError) as error:
            raise SpecError(f"The policy has {shown(row)} at {tree.where(infoset)}: {error}") from error
    weights = np.array(cells)
    valid = (np.abs(tree.sums(weights) - 1) <= TOLERANCE) & (tree.sums(np.minimum(weights, 0)) == 0)
    if not valid[given].all():
        infoset = given[int(valid[given].argmin())]
        raise SpecError(
            f"Probabilities must be at least 0 and sum to 1, but at {tree.where(infoset)} they are "
            f"{listing(weights[tree.span(infoset)].tolist())}."
        )
    return tree.normalised(weights)


def _by_action(tree: Tree, infoset: int, row: Any) -> Iterable[Any]:
    """The legal actions' probabilities, from a mapping, a list of pairs, or a list over all actions."""
    if isinstance(row, Mapping):
        pairs = list(row.items())
    elif all(isinstance(entry, list | tuple) for entry in row):
        pairs = list(row)
    elif len(row) == tree.game.num_distinct_actions():
        pairs = list(enumerate(row))
    else:
        raise ValueError(f"a list needs a probability for each of the {tree.game.num_distinct_actions()} actions.")
    found = dict.fromkeys(tree.legal[infoset], 0.0)
    names = {} if all(is_integer(name) for name, _ in pairs) else _names(tree, infoset)
    seen = set()
    for name, probability in pairs:
        action = names.get(name, name)
        if action in seen:
            raise ValueError(f"it names action {shown(action)} twice.")
        seen.add(action)
        if action in found:
            found[action] = probability
        elif probability != 0:
            raise ValueError(f"{shown(name)} is not legal there. Legal: {listing(found)}.")
    return found.values()


def _names(tree: Tree, infoset: int) -> dict[Any, int]:
    """Actions by their id as text, which is what JSON makes of it, and by move id, which wins a clash."""
    state, seat, legal = tree.state(infoset), tree.infosets.seat.item(infoset), tree.legal[infoset]
    return {str(action): action for action in legal} | {state._move_of(seat, action)[0]: action for action in legal}
