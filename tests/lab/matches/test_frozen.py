"""A file of format 3 with one of everything that it stores. Every later release must read it whole."""

import json
import shutil
from pathlib import Path

import pytest

from gamelab.lab import Lab

from .helpers import sql

FROZEN = Path(__file__).parent / "fixtures" / "version-3.sqlite"
PGN = '[White "A"]\n[Black "B"]\n[Result "1-0"]\n\n1. e4 e5 2. Qh5 {a threat} Nc6 1-0\n'  # which it has imported


def contents(lab):
    ids = [match.id for match in lab.matches()]
    ids += [fixture.id for each in lab.tournaments() for fixture in each.fixtures() if fixture.id not in ids]
    found = {f"match {id}": lab.replay(id).to_dict() for id in ids}
    found |= {f"process {each.id}": lab.inspect_process(each.id).to_dict() for each in lab.processes()}
    for each in lab.tournaments():
        means = {standing.name: standing.mean for standing in each.standings}
        found[f"tournament {each.id}"] = {"status": each.status, "played": each.played, "means": means}
    return json.loads(json.dumps(found))


@pytest.mark.parametrize("version", [2, 3])
def test_the_frozen_file_is_read_whole_and_goes_on(path, version):
    shutil.copyfile(FROZEN, path)
    if version == 2:
        sql(path, "DROP INDEX matches_of_setup; DROP INDEX matches_of_controller; PRAGMA user_version = 2")
    expected = json.loads(FROZEN.with_suffix(".json").read_text())
    with Lab(path) as lab:
        found = contents(lab)
        assert {name: {key: found[name][key] for key in expected[name]} for name in found} == expected
        (pgn := path.with_suffix(".pgn")).write_text(PGN)
        count = len(lab.matches())
        assert not lab.import_file(pgn).refused and len(lab.matches()) == count
        paused = lab.inspect_tournament("2")
        assert paused.status == "paused"
        assert lab.run_tournament(paused.id, revision=paused.revision).played == 6
    assert sql(path, "PRAGMA user_version") == [(3,)]
