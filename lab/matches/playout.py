"""A match's game in memory: making steps, and following recorded ones."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Raw

from ...envs import Game, IllegalAction, Unsupported
from ...envs.core.errors import shown
from ...envs.core.opponent import Choice
from ...envs.core.seeds import seed_words
from ...envs.kernels import streams
from ...envs.kernels.jit import kernel
from ...envs.tables import MAX_CHANCE_RUN
from .errors import Damaged
from .records import Checkpoint, Record, Step, as_stored, encode

_episode_key = kernel(streams.episode_key, "random streams", nogil=False)
_chance_key = kernel(streams.chance_key, "random streams", nogil=False)
_seat_key = kernel(streams.seat_key, "random streams", nogil=False)


class Playout:
    """It draws from the streams that an environment with the same seed and episode would."""

    latest: Checkpoint
    foretold: tuple[int, ...] = ()  # see `Birth.deals`

    def __init__(self, game: Game, seed: int, episode: int) -> None:
        self.game, self.state = game, game.new_match_state()
        self.decisions = self._deals = 0
        self.memories: dict[int, str | None] = {}
        self.chains: dict[int, bytes] = {}  # by seat: a hash of all its memories. Replaced, never changed.
        self.reseed(seed, episode)

    def forget(self, seats: list[int]) -> None:
        self.memories = {seat: memory for seat, memory in self.memories.items() if seat not in seats}
        self.chains = {seat: chain for seat, chain in self.chains.items() if seat not in seats}

    def reseed(self, seed: int, episode: int) -> None:
        self._key = _episode_key(*seed_words(seed), episode)

    def key(self, seat: int) -> int:
        return _seat_key(self._key, seat, self.decisions)

    def opening_key(self, seat: int) -> int:
        """The bits for one of the random decisions that open a pair's games."""
        return _seat_key(streams.draw(self._key, streams.OPENING_LANE), seat, self.decisions)

    def settle(self, script: Iterator[int] | None = None) -> Checkpoint:
        """Play chance, from `script` while it lasts and then from the stream, and describe where that leads."""
        state, chance = self.state, []
        while state.is_chance_node():
            outcome = None if script is None else next(script, None)
            if outcome is None and self._deals < len(self.foretold) and state.is_legal(self.foretold[self._deals]):
                outcome = self.foretold[self._deals]
            chance.append(state.chance_outcome(_chance_key(self._key, self._deals)) if outcome is None else outcome)
            state.apply_action(chance[-1])
            self._deals += 1
            if len(chance) > MAX_CHANCE_RUN:
                raise Unsupported(
                    f"The game had more than {MAX_CHANCE_RUN} chance events in a row, which is the limit."
                )
        return self._describe(chance)

    def _describe(self, chance: list[int]) -> Checkpoint:
        state = self.state
        self.latest = Checkpoint(
            chance, str(state), list(state.returns()), state.actors(), bool(state.pending_actions())
        )
        return self.latest

    def _submit(self, seat: int, action: Any, memory: str | None) -> None:
        self.state.submit(action, seat)
        self.memories[seat] = memory
        self.decisions += 1
        if memory is not None:
            self.chains = _linked(self.chains, seat, self.decisions, memory)

    def play(self, seat: int, choice: Choice, script: Iterator[int] | None = None) -> Step:
        move, observation = self.state.action_to_move(choice.action, seat), Raw(encode(self.state.view(seat)))
        self._submit(seat, choice.action, choice.memory)
        action, memory, explanation, weights = choice
        box = self.game.action_box
        return Step(
            seat,
            box.vector(action) if box else action,
            *move,
            observation,
            self.settle(script),
            memory,
            explanation,
            weights,
        )

    # Following a record. Nothing here samples, and the state checks every action.

    def begin(self, record: Record) -> None:
        self.foretold = record.birth.deals
        try:
            _compare("number of seats", len(record.setup.seats), self.game.num_players())
            self._reach(record.birth.start)
        except IllegalAction as error:
            raise Damaged(f"Match {record.id} differs from its record at the start: {error}", 0) from error

    def follow(self, record: Record, step: Step) -> None:
        """Apply a recorded step, and compare all that it recorded with what the rules give."""
        number, state = self.decisions + 1, self.state
        action: Any = step.action
        try:
            _compare("move", (step.move, step.amount), state.action_to_move(action, step.seat))
            if step.observation != Raw(encode(view := state.view(step.seat))):  # equal values can be spelled apart
                _compare("observation", step.view(), as_stored(view))
            self._submit(step.seat, action, step.memory if number > record.birth.since[step.seat] else None)
            self._reach(step.after)
        except IllegalAction as error:
            raise Damaged(f"Match {record.id} differs from its record at decision {number}: {error}", number) from error

    def chains_after(self, record: Record, steps: Iterable[Step]) -> dict[int, bytes]:
        """What `chains` would be after following these steps, which takes no rules."""
        chains, since = self.chains, dict(enumerate(record.birth.since))
        for number, step in enumerate(steps, self.decisions + 1):
            if step.memory is not None and number > since.get(step.seat, 0):
                chains = _linked(chains, step.seat, number, step.memory)
        return chains

    def _reach(self, checkpoint: Checkpoint) -> None:
        state = self.state
        for outcome in checkpoint.chance:
            if not state.is_chance_node():
                raise IllegalAction("the record has a chance outcome where the rules have none.")
            state.apply_action(outcome)
        if state.is_chance_node():
            raise IllegalAction("the record lacks a chance outcome.")
        self._deals += len(checkpoint.chance)
        if self._describe(checkpoint.chance) != checkpoint:
            for field in Checkpoint.__struct_fields__:
                _compare(field, getattr(checkpoint, field), getattr(self.latest, field))


def _linked(chains: dict[int, bytes], seat: int, number: int, memory: str) -> dict[int, bytes]:
    link = chains.get(seat, b"") + f"{number} {memory}".encode(errors="replace")
    return chains | {seat: hashlib.blake2b(link, digest_size=16).digest()}


def _compare(what: str, recorded: Any, found: Any) -> None:
    if recorded != found:
        raise IllegalAction(f"the recorded {what} is {shown(recorded)}, but the rules give {shown(found)}.")
