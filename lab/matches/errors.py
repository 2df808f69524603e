"""The lab's errors."""

from ...envs import GamelabError


class LabError(GamelabError):
    pass


class NotFound(LabError, LookupError):
    """This principal has no such match."""


class Conflict(LabError):
    """The revision is not the current one, or the match's status does not allow the command. Nothing has changed."""


class AttemptReused(LabError):
    """The attempt key was already used for a different request. Nothing has changed."""


class SeatRefused(LabError):
    """A seat's player may not run here, cannot be found, or is no longer the recorded one. Nothing has changed."""


class RulesUnavailable(LabError):
    """The rules that made the match are not installed, so it can be shown but not continued."""


class Damaged(LabError):
    """The record is corrupt, or differs from what the rules give. `step` is the first bad decision, if one is known."""

    def __init__(self, message: str, step: int | None = None) -> None:
        super().__init__(message)
        self.step = step


class StorageError(LabError):
    """The file cannot be read or written. Repeating a change with `attempt_key` settles whether it was stored."""

    attempt_key: str | None = None
