"""Duplicate, stale and interleaved commands from two connections, against a model that is a list of moves."""

import dataclasses
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from gamelab.envs import IllegalAction
from gamelab.lab import AttemptReused, Conflict, Lab, NotFound

ROUNDS, PAY = (
    3,
    {
        ("cooperate", "cooperate"): (3, 3),
        ("cooperate", "defect"): (0, 5),
        ("defect", "cooperate"): (5, 0),
        ("defect", "defect"): (1, 1),
    },
)
NEEDS = {
    "act": {"ready"},
    "step": {"ready"},
    "run": {"ready"},
    "resume": {"paused"},
    "pause": {"ready"},
    "stop": {"ready", "paused"},
}


@dataclasses.dataclass(frozen=True)
class Model:
    """Seat 0 is a human, and seat 1 plays tit for tat."""

    moves: tuple = ()
    status: str = "ready"
    revision: int = 0

    def of(self, seat):
        return [move for mover, move in self.moves if mover == seat]

    def waits_for(self, seat):
        return self.status == "ready" and len(self.of(seat)) <= len(self.of(1 - seat))

    def add(self, seat, move=None):
        moves = (*self.moves, (seat, move or ["cooperate", *self.of(0)][len(self.of(1))]))
        return Model(moves, "completed" if len(moves) == 2 * ROUNDS else "ready", self.revision + 1)

    def after(self, command, revision, argument):
        if revision != self.revision or self.status not in NEEDS.get(command, {self.status}):
            raise Conflict
        if command in ("act", "step"):
            if not self.waits_for(int(command == "step")):
                raise IllegalAction if command == "act" else Conflict
            return self.add(0, argument) if command == "act" else self.add(1)
        if command == "branch":
            model = Model()
            for seat, move in self.moves[:argument]:
                model = model.add(seat, move)
            return model
        model = Model(self.moves, {"pause": "paused", "stop": "stopped"}.get(command, "ready"), self.revision + 1)
        while command in ("run", "resume") and model.waits_for(1):
            model = model.add(1)
        return dataclasses.replace(model, revision=model.revision + (model.status == "ready"))

    def check(self, match):
        assert (match.status, match.revision) == (self.status, self.revision)
        assert tuple((decision.seat, decision.action) for decision in match.decisions) == self.moves
        assert match.returns == [
            sum(PAY[pair][seat] for pair in zip(self.of(0), self.of(1), strict=False)) for seat in (0, 1)
        ]


class Commands(RuleBasedStateMachine):
    @initialize()
    def open(self):
        self.folder = tempfile.TemporaryDirectory()
        self.labs = [Lab(Path(self.folder.name) / "lab.db") for _ in range(2)]
        self.models = {self.labs[0].create(f"prisoners_dilemma(rounds={ROUNDS})", ["human", "tit_for_tat"]).id: Model()}
        self.attempts, self.made = {}, list(self.models)

    def send(self, lab, key, request):
        command, id, revision, argument = request
        options = {"act": {"seat": 0, "action": argument}, "branch": {"at": argument}}.get(command, {})

        def call():
            return getattr(self.labs[lab], command)(id, revision=revision, attempt_key=key, **options)

        try:
            if key in self.attempts:
                earlier, subject, model = self.attempts[key]
                if earlier != request:
                    raise AttemptReused
                if command != "delete" and subject not in self.models:
                    raise NotFound
            elif id not in self.models:
                raise NotFound
            else:
                subject, model = None, self.models[id].after(command, revision, argument)
        except (AttemptReused, NotFound, Conflict, IllegalAction) as expected:
            with pytest.raises(type(expected)):
                call()
            return
        receipt = call()
        if command == "delete":
            self.models.pop(id, None)
            self.attempts[key] = request, id, None
            return
        model.check(receipt)
        assert subject in (None, receipt.id)
        if subject is None:
            self.models[receipt.id], self.attempts[key] = model, (request, receipt.id, model)
            self.made.append(receipt.id)

    @rule(
        lab=st.integers(0, 1),
        command=st.sampled_from(
            [*["act", "step", "run", "resume"] * 4, "pause", "pause", "branch", "branch", "stop", "delete"]
        ),
        skew=st.sampled_from([0] * 8 + [-1, -2, 1]),
        reuse=st.sampled_from([False] * 9 + [True]),
        data=st.data(),
    )
    def command(self, lab, command, skew, reuse, data):
        id = data.draw(st.sampled_from(self.made[::-1]))
        model = self.models.get(id, Model())
        choices = {"act": ["cooperate", "defect"], "branch": range(len(model.moves) + 1)}.get(command, [None])
        key = (
            data.draw(st.sampled_from(sorted(self.attempts)))
            if reuse and self.attempts
            else f"key {len(self.attempts)}"
        )
        self.send(lab, key, (command, id, model.revision + skew, data.draw(st.sampled_from(choices))))

    @rule(lab=st.integers(0, 1), data=st.data())
    def duplicate(self, lab, data):
        if self.attempts:
            key = data.draw(st.sampled_from(sorted(self.attempts)))
            self.send(lab, key, self.attempts[key][0])

    @invariant()
    def the_file_agrees_with_the_model(self):
        assert {match.id for match in self.labs[0].matches()} == set(self.models)
        for id, model in self.models.items():
            model.check(self.labs[1].replay(id))

    def teardown(self):
        for lab in getattr(self, "labs", ()):
            lab.close()
        if hasattr(self, "folder"):
            self.folder.cleanup()


TestCommands = Commands.TestCase
TestCommands.settings = settings(max_examples=80, stateful_step_count=50)
