"""What `clone_state` returns."""

from dataclasses import dataclass, field
from typing import Any

from .core.errors import SnapshotError, shown


@dataclass(frozen=True)
class Snapshot:
    """An environment's exact state. It holds actions, not rows: restoring replays them, and checks each one."""

    owner: dict[str, Any] = field(hash=False)
    seed: int = field(repr=False)
    books: bytes = field(repr=False)
    actions: bytes = field(repr=False)
    owed: bytes = field(repr=False)
    notes: str = field(repr=False)

    def require_owner(self, owner: dict[str, Any]) -> None:
        for key, ours in owner.items():
            theirs = self.owner.get(key) if isinstance(self.owner, dict) else None
            if theirs != ours:
                raise SnapshotError(
                    f"The snapshot's {key} is {shown(theirs)}, but this environment's is {shown(ours)}. "
                    "A snapshot fits only environments that were made like its own."
                )
