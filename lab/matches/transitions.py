"""What each command may do to a match: pure functions from one standing or head to the next.

A revision rises by one for each accepted decision and each change of status, however they are grouped into commits.
"""

from typing import Any

from ...envs.core.errors import is_integer, shown
from ...envs.core.types import RULES_FAULT
from .errors import Conflict
from .records import MAX_STEP_BYTES, Checkpoint, Head, Limits, Outcome, Standing

INTERRUPTED, BY_REQUEST = "interrupted", "requested"
DECISION_LIMIT, TIME_LIMIT, BYTE_LIMIT = "decision_limit", "time_limit", "byte_limit"
OPEN = ("ready", "running", "paused")
_ADVICE = {"paused": "resume it", "running": "pause it", "ready": "run it"}
_TOURNAMENT_ADVICE = _ADVICE | {"paused": "run it"}


def require(standing: Standing, command: str, revision: Any, *statuses: str, what: str = "match") -> None:
    """The command needs exactly the current revision, and one of these statuses if any are named."""
    if not is_integer(revision) or revision != standing.revision:
        raise Conflict(
            f"Cannot {command} at revision {shown(revision)}: the {what} is at revision {standing.revision}. "
            "Inspect it again."
        )
    if statuses and standing.status not in statuses:
        advice, ended = (_ADVICE, "branch it to play on") if what == "match" else (_TOURNAMENT_ADVICE, "start another")
        raise Conflict(f"Cannot {command} a {what} that is {standing.status}: {advice.get(standing.status, ended)}.")


def require_own(controller: int | None, command: str) -> None:
    if controller is not None:
        raise Conflict(
            f"Cannot {command} a fixture of tournament {controller}, which alone controls it. To experiment, branch it."
        )


def is_fault(ending: str | None) -> bool:
    return ending is not None and ending.startswith(f"{RULES_FAULT}:")


def _ended(ending: str) -> Any:
    return "stopped" if is_fault(ending) else "completed"


def born(start: Checkpoint, ending: str | None) -> Head:
    return Head(Standing(0, "ready" if ending is None else _ended(ending), ending, 0), start, 0)


def accept(head: Head, after: Checkpoint, size: int, ending: str | None, limits: Limits) -> Head:
    """Add a decision of `size` bytes, unless it does not fit. `ending` is the rules' terminal reason."""
    before = head.standing
    if head.size + head.evidence + size > limits.bytes or size > MAX_STEP_BYTES:
        return head.but(standing=become(before, "truncated", BYTE_LIMIT))
    status, count = before.status, before.decisions + 1
    if ending is not None:
        status = _ended(ending)
    elif count >= limits.decisions:
        status, ending = "truncated", DECISION_LIMIT
    standing = Standing(before.revision + 1, status, ending, count, before.run if before.status == "running" else None)
    return Head(standing, after, head.size + size, head.seals, head.worker, head.clock, head.evidence)


def become(standing: Standing, status: Any, reason: str | None = None, blame: int | None = None) -> Standing:
    """A change of status that a worker or a seat brings about."""
    run = standing.run if standing.status == "running" else None
    return Standing(standing.revision + 1, status, reason, standing.decisions, run, blame)


def admit(standing: Standing) -> Standing:
    return Standing(standing.revision + 1, "running", None, standing.decisions, standing.revision + 1)


def interrupted(standing: Standing) -> Standing:
    """How a run whose worker died is shown. Nothing is written, so the revision stays."""
    return standing.but(status="paused", reason=INTERRUPTED)


def halt(
    standing: Standing, command: str, revision: Any, run_revision: Any, outcome: Outcome | None, what: str = "match"
) -> Standing:
    """Pause or stop. Naming the run lets an older revision pass, if only that run's worker has changed the match."""
    if run_revision is not None and run_revision == standing.run:
        if revision is None or (is_integer(revision) and run_revision <= revision <= standing.revision):
            revision = standing.revision
    elif run_revision is not None and (standing.status == "running" or revision is None):
        raise Conflict(
            f"Cannot {command} run {shown(run_revision)}: it is not the current run. Inspect the {what} again."
        )
    require(standing, command, revision, *(OPEN if command == "stop" else OPEN[:2]), what=what)
    reason = outcome.reason if outcome else BY_REQUEST
    return Standing(
        standing.revision + 1, "stopped" if command == "stop" else "paused", reason, standing.decisions, outcome=outcome
    )
