"""A definition's steps, from the frozen arguments to one decision."""

import time
from collections.abc import Callable, Mapping
from string import Template
from typing import Any

from ...envs import SpecError
from ...envs.core.opponent import Choice
from ..matches import transitions
from ..matches.draft import Halt
from . import transport, wire
from .connections import Configuration
from .definition import Definition, Prices, Step
from .journal import MAX_RESPONSE, Journal
from .redaction import Redactor
from .replies import Invalid, contribution
from .store import Call

UNKNOWN, REFUSED, INVALID_REPLY, DECISION_TIME = "process_unknown", "process_refused", "invalid_reply", "decision_time"
RECONCILE = "Settle it with `gamelab process reconcile`."
MAX_DETAIL, MAX_ECHO = 200, 2000  # characters
_OVERLOADED = 529


def _cost(prices: Prices | None, read: int | None, written: int | None) -> float | None:
    if prices is None or read is None or written is None:
        return None
    return (read * prices.input + written * prices.output) / 1e6


def _is_refusal(status: int | None) -> bool:
    """A time-out or a fault of the server, even a gateway's 503, may come after the model has run, and been billed."""
    return status is not None and ((300 <= status < 500 and status != 408) or status == _OVERLOADED)


def _unknown(seat: int, got: str) -> Halt:
    return Halt("paused", f"{UNKNOWN}: seat {seat}'s call got {got}, and may have been billed. {RECONCILE}")


class Workflow:
    def __init__(self, definition: Definition, endpoints: list[str], known: Configuration, journal: Journal) -> None:
        """Raises SpecError unless every connection is as the match froze it, and has its key."""
        self._definition, self._journal = definition, journal
        self._connections = {name: known.connection(name) for name in definition.connections}
        for name, connection in self._connections.items():
            if connection.endpoint(name) not in endpoints:
                raise SpecError(
                    f"The connection {name!r} no longer has the address and API that this match froze. "
                    "Restore them, or branch the match with a new player."
                )
        self._keys = {name: connection.key() for name, connection in self._connections.items()}
        self._redactor = Redactor(self._keys.values())

    def run(self, values: Mapping[str, str], schema: Any, read: Callable[[str], Choice]) -> Choice:
        definition, values = self._definition, dict(values)
        self._deadline = time.monotonic() + definition.limits.milliseconds / 1000
        self._retries = min(definition.retries, definition.calls - len(definition.steps))
        for step in definition.steps[:-1]:
            values[step.name] = self._step(step, values, None, str)
        choice: Choice = self._step(definition.steps[-1], values, schema, read)
        return choice

    def _step(self, step: Step, values: Mapping[str, str], schema: Any, read: Callable[[str], Any]) -> Any:
        system, prompt = (Template(text).substitute(values) for text in (step.system, self._definition.prompt(step)))
        messages = [{"role": "user", "content": prompt}]
        while True:
            completion = wire.Completion(None)
            try:
                completion = self._call(step, system, messages, schema)
                return read(contribution(completion))
            except Invalid as invalid:
                self._journal.note(invalid=invalid.flaw, detail=str(invalid)[:MAX_DETAIL])
                if not self._retries:
                    raise Halt("stopped", f"{INVALID_REPLY}: {invalid.flaw}", self._journal.intent.seat) from None
                self._retries -= 1
                again = f"\nYour legal moves: {values['legal_moves']}\n{values['format']}" if schema else ""
                messages += (
                    {"role": "assistant", "content": (completion.text or "").strip()[:MAX_ECHO] or "(nothing)"},
                    {
                        "role": "user",
                        "content": f"That reply is invalid ({invalid.flaw}): {invalid}. Try again.{again}",
                    },
                )

    def _call(self, step: Step, system: str, messages: list[wire.Message], schema: Any) -> wire.Completion:
        journal, profile = self._journal, self._definition.profiles[step.profile]
        name, seat = profile.connection, journal.intent.seat
        connection = self._connections[name]
        if time.monotonic() >= self._deadline:
            raise Halt("truncated", DECISION_TIME, seat)
        request = self._redactor.data(wire.request(connection, profile, system, messages, schema))
        call = Call(step.name, name, connection.api, profile.model)
        cap = journal.reserve(call, request, self._definition.limits.match_calls)
        headers = wire.headers(connection.api, self._keys[name])
        response = transport.post(wire.address(connection), headers, request, self._deadline, cap, self._redactor)
        status, trouble = response.status, response.trouble and response.trouble[:MAX_DETAIL]
        journal.note(response.body, http_status=status, detail=trouble, seconds=response.seconds)

        # Every seat can read a reason, so none quotes the provider, who may quote the prompt.
        if not response.sent or _is_refusal(status):
            outcome = "refused" if response.sent else "unsent"
            journal.note(outcome=outcome, input_tokens=0, output_tokens=0, cost=_cost(profile.prices, 0, 0))
            cause = f"answered HTTP {status}" if response.sent else "cannot be reached"
            raise Halt("paused", f"{REFUSED}: seat {seat}'s connection {name!r} {cause}.")
        if trouble or not 200 <= (status or 0) < 300:
            raise _unknown(seat, "no answer that can be read" if trouble else f"HTTP {status}")
        if response.oversized:
            journal.note(outcome="answered")
            if cap < MAX_RESPONSE:
                raise Halt("truncated", transitions.BYTE_LIMIT)
            raise Invalid("truncated", "the response is longer than 128 KiB")
        found = wire.completion(connection.api, response.body)
        cost = _cost(profile.prices, found.input_tokens, found.output_tokens)
        journal.note(input_tokens=found.input_tokens, output_tokens=found.output_tokens, cost=cost)
        if found.text is None:  # such as a proxy's page, or an error with HTTP 200: not the model's fault
            raise _unknown(seat, "a response without a model's reply")
        journal.note(outcome="answered")
        return found
