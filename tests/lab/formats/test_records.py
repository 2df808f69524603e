import dataclasses
import json
import pickle
import shutil
import weakref

import pytest

from gamelab.envs import SpecError, Unsupported
from gamelab.envs.games.kuhn.game import Kuhn
from gamelab.lab import RulesUnavailable, SeatRefused
from gamelab.lab.matches import draft
from tests.lab.formats.support import cause, counts, exported, only
from tests.lab.matches.helpers import act, counting, finished
from tests.support import ROOT, data


def kept(match):
    return {key: value for key, value in match.to_dict().items() if key not in ("id", "origin")}


def failing(view, moves, memory, limits):
    raise ValueError("no")


def test_json_lines_round_trip_any_match(lab, other, tmp_path):
    formula = shutil.copy(ROOT / "examples" / "kuhn_poker.formula", tmp_path / "gone.formula")
    played = finished(lab, "holdem", [counting, "call"], seed=2**200)
    ready = lab.create("kuhn_poker", ["human", "human"])
    lab.pause(ready.id, revision=ready.revision)
    ready = act(lab, lab.create("chess", ["human", "human"]), "e4")
    lab.stop(ready.id, revision=ready.revision, outcome={"reason": "resignation", "returns": [1, -1]})
    ready = lab.create("matrix(payoffs=[[[1,2],[3,4]],[[5,6],[7.5,8]]],rounds=3)", ["human", "human"])
    lab.act(ready.id, seat=1, action=lab.inspect(ready.id, seat=1).legal_moves[1], revision=ready.revision)
    lab.branch(played.id, revision=played.revision, at=1, seats={0: "random"})
    finished(lab, "prisoners_dilemma(rounds=400)", ["tit_for_tat", "random"], max_decisions=601)
    finished(lab, "kuhn_poker", [failing, "random"])
    finished(lab, "darts")
    finished(lab, "auction", ["random"] * 3)
    finished(lab, f"formula(file={formula})", ["random", "random"])
    finished(lab, "kuhn_poker", ["nash", "nash"])
    cup = lab.tournament("kuhn_poker", ["random", "nash"], pairs=1, seed=0)
    lab.run_tournament(cup.id, revision=cup.revision)
    lab.import_file(b"STATE:0:r300c/cr900f:AsAd|/2c7d9h:-300|300:a|b")
    lab.import_file(b"1. e4 {a comment} e5 1-0")
    formula.unlink()

    count = lab.export_file(path := tmp_path / "all.jsonl")
    done, originals = other.import_file(path), list(reversed(lab.matches()))
    assert [*map(kept, done.matches)] == [*map(kept, originals)]
    assert {match.status for match in originals} == {"ready", "paused", "completed", "truncated", "stopped", "failed"}
    assert any(decision.weights for match in done.matches for decision in match.decisions)
    again = exported(other, "jsonl").encode()
    for place, file in [(lab, path), (other, path), (lab, again), (other, again)]:
        assert counts(place.import_file(file)) == (0, count, 0)
    assert counts(other.import_file(b"1. e4 {a comment} e5 1-0")) == (0, 1, 0)
    fixture = next(match for match in done.matches if match.origin["original"]["kind"] == "fixture")
    other.delete(fixture.id, revision=fixture.revision)


def test_a_match_plays_on_as_it_would_have_at_home(lab, other):
    match = lab.create("prisoners_dilemma(rounds=9)", ["random", "tit_for_tat"], seed=3)
    match = lab.step(match.id, revision=match.revision)
    copy = only(other, exported(lab, "jsonl"))
    assert kept(other.run(copy.id, revision=copy.revision)) == kept(lab.run(match.id, revision=match.revision))


def test_a_running_match_comes_in_paused(lab, other):
    texts, match = [], lab.create("kuhn_poker", [counting, "random"])
    lab.run(match.id, revision=match.revision, progress=lambda _: texts.append(exported(lab, "jsonl")))
    assert (only(other, texts[0]).status, other.get("1").reason) == ("paused", "interrupted")


def test_a_record_runs_no_code_until_the_seat_is_supplied(lab, other):
    lab.create("kuhn_poker", [counting, "random"])
    match = only(other, exported(lab, "jsonl"))
    for each in (match, other.branch(match.id, revision=match.revision)):
        with pytest.raises(SeatRefused):
            other.run(each.id, revision=each.revision)
    assert other.run(match.id, revision=match.revision, seats={0: counting}).status == "completed"


def test_no_record_opens_a_file(lab, other):
    spec = f'formula(file="{ROOT / "examples" / "nim.formula"}")'
    record = json.loads(exported(lab, "jsonl", finished(lab, "kuhn_poker"))) | {"game": spec}
    assert "names a file" in cause(other, json.dumps(record))
    for section in (spec, f"kuhn_poker()\n# gamelab game: {spec}", f"repeated_game(stage_game={spec})"):
        assert "names a file" in cause(other, f"[Meta]\nVersion: 1\n[Game]\n{section}\n[State]\n")


def test_another_rules_version_travels_unverified(lab, other, monkeypatch):
    match = finished(lab, "kuhn_poker")
    monkeypatch.setattr(Kuhn, "game_type", dataclasses.replace(Kuhn.game_type, version=1))
    text = exported(lab, "jsonl")
    copy = only(other, text)
    assert not json.loads(text)["verified"] and not copy.verified and copy.decisions == match.decisions
    with pytest.raises(RulesUnavailable):
        other.branch(copy.id, revision=copy.revision)


def leaves(value, path=()):
    yield path
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield from leaves(value[key], (*path, key))


def test_a_changed_record_is_refused_or_still_replays(lab, other):
    text = exported(lab, "jsonl", finished(lab, "kuhn_poker", seed=1))
    refused = set()
    for *path, last in list(leaves(json.loads(text)))[1:]:
        for value in (-1, 2**70, "x", None, []):
            place = record = json.loads(text)
            for key in path:
                place = place[key]
            place[last] = value
            done = other.import_file(json.dumps(record).encode(), format="jsonl")
            refused |= {(*path, last)} if done.refused else set()
            for match in done.matches:
                other.replay(match.id).to_dict()
                exported(other, "jsonl", match)
    assert {("returns", 0), ("decisions", 0, "action"), ("start", "chance", 0), ("reason",), ("gamelab",)} <= refused
    assert "public" in cause(other, text.replace('"public_returns":true', '"public_returns":false'))
    done = other.import_file(f"{text[:50]}\n\n{text}".encode())
    assert len(done.matches) + done.duplicates == 1 and done.refused[0].line == 1


def test_openspiels_files_give_their_returns_and_it_reads_ours(lab):
    pyspiel = pytest.importorskip("pyspiel")
    for name, expected in json.loads(data("openspiel/expected.json").read_text()).items():
        if not name.startswith("universal_poker"):
            path = data(f"openspiel/serialized/{name}.txt")
            (match,) = lab.import_file(path).matches
            assert (match.status, match.returns) == ("completed", expected["returns"])
            text = exported(lab, "openspiel", match)
            ours, theirs = (pyspiel.deserialize_game_and_state(each)[1] for each in (text, path.read_text()))
            assert (str(ours), ours.returns()) == (str(theirs), expected["returns"])
            assert not lab.import_file(text.encode()).matches
    match = only(lab, "1. f3 e5 2. g4 Qh4# 0-1")
    state = pyspiel.deserialize_game_and_state(exported(lab, "openspiel", match))[1]
    assert (str(state), state.returns()) == (match.position, match.returns[::-1])


def test_openspiels_text_keeps_a_pending_submission_and_the_names(lab, other):
    match = lab.create("prisoners_dilemma(rounds=3)", ["tit_for_tat", "human"])
    match = lab.act(match.id, seat=1, action="defect", revision=match.revision)
    text = exported(lab, "openspiel")
    copy = only(other, text)
    assert (copy.seats, copy.decisions, copy.reason) == (match.seats, match.decisions, "unfinished")
    assert counts(lab.import_file(text.encode())) == (0, 1, 0)


def test_a_failed_export_leaves_the_old_file(lab, other, tmp_path):
    chess, kuhn = finished(lab, "chess", max_decisions=4), finished(lab, "kuhn_poker")
    (path := tmp_path / "old.pgn").write_text("precious")
    for error, words, matches, options in [
        (Unsupported, "only chess", [chess, kuhn], {}),
        (SpecError, "seat's match", lab.inspect(chess.id, seat=0), {}),
        (SpecError, "belongs to the lab", finished(other, "kuhn_poker"), {}),
        (SpecError, "holds one match", None, {"format": "openspiel"}),
        (SpecError, "no holdem matches", None, {"format": "phhs"}),
    ]:
        with pytest.raises(error, match=words):
            lab.export_file(path, matches, **options)
    with pytest.raises(SpecError, match="it is a database"):
        lab.export_file(lab.path, format="jsonl")
    assert path.read_text() == "precious" and not list(tmp_path.glob(".gamelab-*"))


def test_a_game_too_large_to_load_again_is_not_stored(lab, monkeypatch):
    monkeypatch.setattr(draft, "MAX_LENGTH", 20)
    with pytest.raises(Unsupported, match="a stored one may have 20"):
        lab.create("matrix", ["human", "human"])
    assert not lab.matches()


def test_a_dropped_match_frees_its_reader_at_once(lab):
    match = pickle.loads(pickle.dumps(finished(lab, "kuhn_poker")))
    reader = weakref.ref(match._reader)
    del match
    assert reader() is None


def test_openspiels_snake_is_not_ours_and_its_games_open_no_file(lab):
    pyspiel = pytest.importorskip("pyspiel")
    game = pyspiel.load_game("snake")
    theirs = only(lab, pyspiel.serialize_game_and_state(game, game.new_initial_state()))
    assert theirs.game.startswith("openspiel(")
    for spec in ("nfg_game(filename=a.nfg)", "matrix(file=a.nfg)"):
        assert (
            "file" in (words := cause(lab, f"[Meta]\nVersion: 1\n[Game]\n{spec}\n[State]\n")) and "No such" not in words
        )
