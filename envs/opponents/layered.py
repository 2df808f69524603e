"""The base of players that are made of other players."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..core.opponent import Choice, Opponent
from ..core.seeds import units
from ..kernels.streams import draw, unit

if TYPE_CHECKING:
    from ..tables import Indices, Tables

_FIRST_LANE = 2**62  # far from the counters that players draw with


def joint_identity(identities: Iterable[str | None]) -> str | None:
    parts = list(identities)
    return hashlib.sha256(repr(parts).encode()).hexdigest() if any(parts) else None


class Layered(Opponent):
    """Its own draws come from a lane that none of the players inside it uses."""

    def _hold(self, players: Sequence[Opponent]) -> None:
        self.players = [player.standalone() for player in players]
        self.trusted = all(player.trusted for player in players)
        self._lane: int = 1 + max(getattr(player, "_lane", _FIRST_LANE) for player in players)

    def _unit(self, key: int) -> float:
        return unit(draw(key, self._lane))

    def _units(self, tables: "Tables", which: "Indices") -> NDArray[np.float64]:
        return units(tables.keys(which), self._lane, 1)[:, 0]

    def _note(self, tables: "Tables", which: "Indices", actions: "Indices") -> None:
        """For a recorder, replace what the inner players noted: their weights are not this player's."""
        if tables.on_end:
            for index, seat, action in zip(which.tolist(), tables.turn[which].tolist(), actions.tolist(), strict=True):
                tables.note(index, Choice(action, tables.memory(index, seat)))

    def has_spec(self) -> bool:
        return all(player.has_spec() for player in self.players)

    def close(self) -> None:
        for player in self.players:
            player.close()
