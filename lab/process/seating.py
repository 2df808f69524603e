"""A Process within a run: when it may start, and what becomes of one that an earlier run left."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from ...envs import Opponent, SpecError, State
from ...envs.core.opponent import Choice
from ...envs.core.seeds import one_way
from ..matches import lease, transitions
from ..matches.draft import Draft, Halt
from ..matches.errors import Damaged, NotFound
from ..matches.ledger import Ledger, Request
from ..matches.records import as_stored
from . import prompts, replies, store, wire
from .commands import ABANDONED
from .connections import configuration
from .journal import Journal, Superseded
from .player import Process
from .slots import slot
from .store import Intent
from .workflow import RECONCILE, REFUSED, UNKNOWN, Workflow

BUSY = "process_busy"
Read = Callable[[str], Choice]


class Seated(Opponent):
    """A Process with the run that it plays in. It is asked only when all earlier decisions are durable."""

    name, sequential = Process.name, True

    def __init__(self, process: Process, ledger: Ledger, request: Request, draft: Draft) -> None:
        self.game, self.parameters, self._definition = process.game, process.parameters, process.definition
        self._ledger, self._request, self._draft = ledger, request, draft

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        definition, told = self._definition, {**limits, "key": one_way(key)}
        kept = None if memory is None else json.loads(memory)
        arguments = prompts.Arguments(as_stored(state.view(seat)), state.legal_moves(seat), kept, told)
        journal = Journal(self._ledger, self._request, self._draft, seat, arguments.encode())

        def read(text: str) -> Choice:
            check = partial(state.move_to_action, seat=seat)
            return replies.decision(text, arguments.legal_moves, check, memory, definition.memory)

        previous = journal.previous
        if previous and previous.at == journal.intent.at and (choice := self._left_over(previous, read)):
            return choice
        values = prompts.values(definition, state.get_game(), seat, arguments)
        return self._start(journal, values, prompts.schema(definition, arguments.legal_moves), read)

    def ask(self, *arguments: Any) -> Choice:
        """Its choice is already checked, and a failure to store must not be taken for the player's."""
        return self.decide(*arguments)

    def _left_over(self, intent: Intent, read: Read) -> Choice | None:
        """The move of an earlier Process for this decision. None if a new one may start."""
        match intent.status:
            case "late" | "refused" | "retried":
                return None
            case "abandoned":
                raise Halt("stopped", ABANDONED)
            case "stopped" | "truncated":  # its worker died before it could end the match
                blame = None if intent.reason == transitions.BYTE_LIMIT else intent.seat
                raise Halt(intent.status, intent.reason, blame)
            case "answered" if self._draft.standing.run == intent.revision + 1:  # nothing came between it and this run
                return self._recorded(intent, read)
            case "open" if lease.is_held(self._ledger.reader.path, intent.lease):
                raise Halt("paused", f"{BUSY}: seat {intent.seat}'s earlier call is still under way.")
        raise Halt("paused", f"{UNKNOWN}: seat {intent.seat} has a call that is not settled. {RECONCILE}")

    def _recorded(self, intent: Intent, read: Read) -> Choice:
        with self._ledger.store.reading() as queries:
            parts = store.evidence(queries, intent.id)
        try:
            response = parts[store.RESPONSE.format(len(intent.calls))]
            return read(replies.contribution(wire.completion(intent.calls[-1].api, response)))
        except (LookupError, replies.Invalid) as error:
            raise Damaged(f"Process {intent.id} is damaged: its answer is not a move.") from error

    def _start(self, journal: Journal, values: Mapping[str, str], schema: Any, read: Read) -> Choice:
        try:
            known = configuration()
            workflow = Workflow(self._definition, self.parameters["endpoints"], known, journal)
        except SpecError as error:
            raise Halt("paused", f"{REFUSED}: {error}".encode(errors="replace").decode()) from None
        with slot(known.slots) as held:
            if not held:
                raise Halt("paused", f"{BUSY}: all {known.slots} slots stayed taken.")
            try:
                choice = workflow.run(values, schema, read)
            except Halt as halt:
                paused: store.Status = "unknown" if (halt.reason or "").startswith(UNKNOWN) else "refused"
                journal.close(paused if halt.status == "paused" else halt.status, halt.reason)
                raise
            except (Superseded, NotFound):
                journal.close("late")
                raise Halt("paused", transitions.BY_REQUEST) from None  # which this run can no longer publish
            journal.close("answered")
        return choice


def seated(players: Sequence[Opponent | None], ledger: Ledger, request: Request, draft: Draft) -> list[Opponent | None]:
    return [Seated(each, ledger, request, draft) if isinstance(each, Process) else each for each in players]
