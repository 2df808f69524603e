import pytest
from typer.testing import CliRunner

from gamelab.lab import SeatRefused
from gamelab.lab.cli import app
from tests.lab.formats.support import exported, only
from tests.lab.process.conftest import provider  # noqa: F401
from tests.lab.process.provider import KEY, PLAYER
from tests.support import without_notices


def test_a_language_models_match_travels_without_its_evidence_and_calls_nobody(lab, other, provider):  # noqa: F811
    match = lab.create("tic_tac_toe", [PLAYER, PLAYER])
    match = lab.step(match.id, revision=match.revision)
    with pytest.warns(RuntimeWarning, match="not exported"):
        text = exported(lab, "jsonl")
    copy = only(other, text)
    assert KEY not in text and [each.action for each in copy.decisions] == [match.decisions[0].action]
    with pytest.raises(SeatRefused):
        other.step(copy.id, revision=copy.revision)
    assert len(provider.requests) == 1
    result = CliRunner().invoke(app, ["export", "-", "--format", "jsonl", "--db", str(lab.path)])
    assert result.stdout == text and without_notices(result.stderr).startswith("Warning: Language models'")
