"""The rules, and the functions of `rows`, over a game written in Python."""

from typing import Any

import numpy as np

from ..core.state import State
from ..kernels.adapter import STATE, Adapter


class PythonRows(Adapter):
    def row_for(self, state: State, seat: int) -> Any:
        """A row in which an acting seat is to move. Earlier seats have stand-ins, never their real submissions."""
        row = np.zeros(self.row_size, object)
        row[STATE] = state = state.clone()
        state._pending = {}
        while (first := state.actors()[0]) != seat:
            state.submit(state.legal_actions(first)[0])
        self._write_header(row)
        return row

    def resample(self, row: Any, params: Any, seat: int, key: int) -> None:
        row[STATE] = row[STATE].resample_from_infostate(seat, key)
        self._write_header(row)

    def observe(self, row: Any, params: Any, seat: int, out: Any) -> None:
        """Search only tells observations apart, so a game needs no tensor."""
        state = row[STATE]
        has_recall = self.game.game_type.provides_information_state_string
        out[0] = hash(state.information_state_string(seat) if has_recall else state.observation_string(seat)) % 2**53

    def copy(self, source: Any, target: Any) -> None:
        target[:] = source
        target[STATE] = source[STATE].clone()

    def position(self, row: Any, path: int) -> int:
        return path

    def outcomes(self, row: Any) -> int:
        return len(row[STATE].chance_outcomes())

    def outcome(self, row: Any, index: int) -> tuple[int, float]:
        shares = [share for _, share in row[STATE].chance_outcomes()]
        return int((sum(shares[:index]) + shares[index] / 2) * 2.0**63), shares[index]
