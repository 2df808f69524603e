import io
import json
import math
import random
import tracemalloc

import chess.pgn
import pytest

from gamelab.envs import SpecError, load_game
from gamelab.envs.games.chess.notation import san_candidates
from gamelab.lab import Lab
from gamelab.lab.formats import importing
from tests.lab.formats.support import HOSTILE, cause, counts, exported, only
from tests.lab.matches.helpers import finished
from tests.support import data, random_states

GAME = '[White "Ann"]\n[Black "Bo"]\n[Result "1-0"]\n[Termination "Time forfeit"]\n\n1. e4 {best} e5 2. Nf3 Nc6 1-0\n\n'
LINE = ["e2e4", "e7e5", "g1f3", "b8c6"]


def theirs(text):
    file = io.StringIO(text)
    games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert not any(game.errors for game in games)
    return games


def moves(match):
    return [decision.action for decision in match.decisions]


def test_real_files_give_their_recorded_answers_and_python_chess_reads_them_back(tmp_path):
    for name, expected in json.loads(data("chess/pgn/expected.json").read_text()).items():
        good = [game for game in expected if not game.keys() & {"null_move", "non_standard", "errors"}]
        with Lab(tmp_path / f"{name.replace('/', '-')}.db") as lab:
            done = lab.import_file(data(f"chess/pgn/{name}"))
            assert counts(done) == (len(good), 0, len(expected) - len(good)), name
            for match, game in zip(done.matches, good, strict=True):
                found = match.seats, match.at, match.position, match.reason == "checkmate"
                assert found == ([game["white"], game["black"]], game["plies"], game["final_fen"], game["checkmate"])
                assert match.returns[0] == {"1-0": 1, "0-1": -1, "1/2-1/2": 0}.get(game["result"], match.returns[0])
            text = exported(lab, "pgn", done.matches[:12])
            for read, game, match in zip(theirs(text), good[:12], done.matches[:12], strict=True):
                assert (read.end().board().fen(), read.headers["Result"]) == (game["final_fen"], game["result"])
                assert dict(read.headers) == match.origin["tags"]
            assert not lab.import_file(text.encode()).matches


def test_an_imported_game_is_an_ordinary_match(lab):
    match = only(lab, GAME)
    assert (match.status, match.reason, match.returns, match.seats) == ("stopped", "time", [1, -1], ["Ann", "Bo"])
    assert match.decisions[0].explanation == "best" and lab.replay(match.id).verified
    assert lab.inspect(match.id, seat=1, at=2).returns == [0, 0]
    assert lab.matches(player="Ann", origin="imported") == [match]
    assert str(lab.env_at(match.id, at=3).game_state()) == match.decisions[2].position
    branch = lab.branch(match.id, revision=match.revision, at=2, seats={1: "random"})
    branch = lab.act(branch.id, seat=0, action="Bc4", revision=branch.revision)
    (read,) = theirs(exported(lab, "pgn", branch))
    assert [move.uci() for move in read.mainline_moves()] == [*LINE[:2], "f1c4"] and read.headers["Result"] == "*"


@pytest.mark.parametrize(
    "text",
    [
        "1.e4 e5 D 2.Nf3 N Nc6",
        "1. e4= 1. ...e5, 2. Nf3+/- 2…Nc6!± *",
        '[Event "a"]\n[Date "?"]\n[Date "2001.??.??"]\n\n1. e4 e5 2. Nf3 Nc6 *',
        "1. e4 1... e5 2. ♘f3!? 2… ♞c6 +- *",
        "1 e2-e4 e7e5 2 Ng1-f3 $1 (2. f4 {a ) b} (2. d4)) Nc6 ± ; 3. Bb5\n% 3. Bc4\n",
        "\ufeff1. e4 {one\r\n\r\n[two] } e5\r\n\r\n2.\xa0Nf3 Nc6\r\n\r\n1\u20130\x1a",
        '[Event "say "hi" \\"] [Site "x"]1. e4 e5 2. Nf3 Nc6 *',
    ],
)
def test_spellings(lab, text):
    assert moves(only(lab, text, format="pgn")) == LINE


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1. e4 e5 2. Sf3 *", "Move 2. Sf3"),
        ("1. e4 e5 2. Ke3 *", "not a legal move"),
        ("1. P-K4 P-K4", "Move 1. P-K4"),
        ("1. e4 -- *", "null move"),
        ("1. Nf3 e5 2. d4 e4 3. Nd2 *", "more than one move"),
        ("1. f3 e5 2. g4 Qh4# 3. a3 *", "game is over"),
        ('[FEN "7k/P7/8/8/8/8/8/K7 w - - 0 1"]\n\n1. a8 *', "not a legal move"),
        ('[Variant "Chess960"]\n\n1. e4 *', "Chess960"),
        ('[FEN "bnrqkrnb/pppppppp/8/8/8/8/PPPPPPPP/BNRQKRNB w KQkq - 0 1"]\n\n1. e4 *', "castling"),
        ("1. e4 (1. d4 e5 *", "parentheses"),
        ("1. e4 e5 ) 2. Nf3 ( 2. f4 *", "parentheses"),
        ("1. e4 {e5 *", "braces"),
        ("[White Ann]\n\n1. e4 *", "tag"),
        ('[Result "1-0"]\n\n1. e4 0-1', "Result tag"),
    ],
)
def test_one_bad_game_is_refused_with_its_place_and_the_rest_come_in(lab, text, words):
    done = lab.import_file(f"{GAME}{text}\n\n{GAME.replace('Bo', 'Cy')}".encode())
    assert [match.seats[1] for match in done.matches] == ["Bo", "Cy"]
    (refusal,) = done.refused
    assert refusal.place == "game 2, line 8" and words in refusal.cause


@pytest.mark.parametrize(
    "text",
    [
        "1. f3 e5 2. g4 Qh4++ 0-1",
        "1. e4 a6 2. e5 d5 3. exd6ep h5 4. a3 h4 5. g4 hxg3 e.p. 6. dxc7 a5 7. cxb8Q a4 8. Nf3 b5 9. Bd3 b4 10. 0-0! *",
        '[FEN "4k3/8/8/8/8/8/8/4K2R w KQkq - 0 1"]\n\n1. O-O Kd7 *',
        '[FEN "4k3/8/8/8/4P3/8/8/4K3 b - e3 0 9"]\n\n9... Kd7 *',
        '[FEN "4k3/8/8/8/3pP3/8/8/4K3 b - e3 0 9"]\n\n9... dxe3 *',
        '[FEN "8/8/8/8/k2pP2R/8/8/4K3 b - e3 0 9"]\n\n*',
        '[Event "a"]\n[White "b"]\n[Event "c"]\n\n1. e4 { [%clk 0:03:00] } 1... c5 $2 ( 1... e5 ( 1... d5 ) ) *',
    ],
)
def test_awkward_games_end_where_python_chess_ends_them(lab, text):
    board, done = theirs(text)[-1].end().board(), lab.import_file(text.encode())
    assert not done.refused and done.matches[-1].position == board.fen()
    assert load_game(done.matches[-1].game).parameters["fen"] == board.root().fen()
    assert theirs(exported(lab, "pgn"))[-1].end().board() == board


def test_games_are_told_apart_without_blank_lines_or_results(lab):
    done = lab.import_file(f"{GAME.strip()}\ufeff{GAME.replace('Bo', 'Cy')}1. d4 d5\n\n1. c4 c5\n".encode())
    assert [match.at for match in done.matches] == [4, 4, 2, 2]
    assert "cut short" in cause(lab, GAME[: GAME.index(" Nc6")])


def test_titles_are_no_games_and_a_last_forfeit_is_whole(lab):
    assert counts(
        lab.import_file(f'My games\n\n{GAME}Round 2\n{GAME}[Result "+/-"]\n\n+/-\n'.encode(), format="pgn")
    ) == (3, 0, 0)


@pytest.mark.parametrize("stop", [" Nc6", "[Result", "1. e4"])
def test_a_file_that_is_cut_at_the_end_of_a_line_loses_only_its_last_game(lab, stop):
    done = lab.import_file(f"{GAME}{GAME[: GAME.index(stop)]}\n".encode())
    assert counts(done) == (1, 0, 1) and "cut short" in done.refused[0].cause


@pytest.mark.parametrize(
    ("result", "returns"), [("0-0", None), ("1/2-0", None), ("+/-", [1, -1]), ("0:1", [-1, 1]), ("0.5-0.5", [0, 0])]
)
def test_an_unusual_result_is_no_move(lab, result, returns):
    match = only(lab, f'[Result "{result}"]\n\n1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 {result}\n')
    assert (match.at, match.reason, match.returns) == (6, "recorded" if returns else "unfinished", returns or [0, 0])


def test_a_comment_that_was_cut_to_size_and_any_spelling_of_utf8_give_the_same_game(lab):
    text = f'[White "Müller"]\n\n1. e4 {{{"word " * 3000}}} *\n'
    only(lab, text)
    assert counts(lab.import_file(exported(lab, "pgn").encode())) == (0, 1, 0)
    assert counts(lab.import_file(text.encode("latin-1"), encoding="UTF8")) == (0, 1, 0)


def test_a_recorded_result_outlives_the_rules(lab):
    match = only(lab, '[Result "1-0"]\n\n1. f3 e5 2. g4 Qh4# 1-0')
    assert (match.status, match.reason, match.returns) == ("completed", "checkmate", [1, -1])
    assert only(lab, "1. e4 *").reason == "unfinished"
    assert only(lab, "1. e4 0 - 1").returns == [-1, 1]


def test_importing_twice_adds_nothing_and_loses_nothing(lab):
    assert counts(lab.import_file(GAME.encode())) == (1, 0, 0)
    three = GAME + GAME + GAME.replace("Time forfeit", "Normal")
    assert counts(lab.import_file(three.encode())) == (2, 1, 0)
    assert counts(lab.import_file(three.replace("\n", "\r\n").encode("utf-8-sig"))) == (0, 3, 0)
    assert counts(lab.import_file(io.StringIO(three))) == (0, 3, 0)
    assert counts(lab.import_file(three.encode("utf-16"), encoding="utf-16")) == (0, 3, 0)
    lab.delete("1", revision=lab.get("1").revision)
    assert counts(lab.import_file(three.encode())) == (1, 2, 0)
    with Lab(lab.path, principal="another") as another:
        assert counts(another.import_file(three.encode())) == (3, 0, 0)


def test_our_games_are_read_back_by_python_chess_and_by_us(lab, other):
    games = ["chess", "chess(fen=r3k2r/1P6/8/8/8/8/6p1/R3K2R b KQkq - 0 7)"]
    played = [finished(lab, game, seed=seed, max_decisions=150) for game in games for seed in (0, 0, 1)]
    text = exported(lab, "pgn")
    assert [game.end().board().fen() for game in theirs(text)] == [match.position for match in played]
    assert counts(lab.import_file(text.encode())) == (0, 6, 0)
    assert [*map(moves, other.import_file(text.encode()).matches)] == [*map(moves, played)]


def test_hostile_names_and_explanations_stay_text(lab, other):
    record = json.loads(exported(lab, "jsonl", finished(lab, "chess", max_decisions=2)))
    record["seats"] = [{"name": name, "kind": "external"} for name in HOSTILE]
    record["decisions"][0]["explanation"] = '} 0-1\n\n[Event "x"]\n%'
    (game,) = theirs(exported(other, "pgn", only(other, json.dumps(record))))
    assert (game.headers["White"], game.headers["Result"]) == ('a"] [Result "0-1', "*")
    assert len(list(game.mainline_moves())) == 2


def test_san_is_resolved_as_python_chess_resolves_it():
    game = load_game("chess(fen=r3k2r/1P1p2P1/n4n2/2P5/5p2/N3N3/1p2P1p1/R3K2R w KQkq - 0 1)")
    for seed in range(12):
        for _, state in zip(range(25), random_states(game, random.Random(seed)), strict=False):
            board = state.board()
            for move in () if state.is_terminal() else board.legal_moves:
                fits = san_candidates(state._row, state.current_player(), board.san(move))
                assert [state.action_to_move(a)[0] for a in fits if state.is_legal(a)] == [move.uci()]


def test_a_game_of_the_greatest_length_comes_in_and_a_longer_one_does_not(lab):
    moves = ["Nf3", "Nf6", "Ng1", "Ng8"] * 4424
    match = only(lab, f"1. {' '.join(moves[:-1])} 1/2-1/2", format="pgn")
    assert (match.status, match.reason, match.at, match.returns) == ("stopped", "recorded", 17_695, [0, 0])
    assert "17,696 plies" in cause(lab, f"1. {' '.join(moves)} *", format="pgn")


def test_memory_does_not_grow_with_the_file(lab, monkeypatch):
    def peak(first, count):
        file = io.BytesIO("".join(f'[Round "{n}"]\n1. e4 *\n1. e5 *\n' for n in range(first, first + count)).encode())
        tracemalloc.start()
        done = lab.import_file(file)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert counts(done) == (count, 0, count)
        return most

    monkeypatch.setattr(importing, "GROUP_SECONDS", math.inf)  # or a busy machine would hold fewer games at a time
    peak(0, 1)
    assert peak(1000, 1200) < 1.2 * peak(1, 300)


def test_what_is_no_file_of_games_is_named(lab, tmp_path):
    for file, words in [
        (tmp_path / "no.pgn", "No such"),
        (b"hello", "none of these"),
        (GAME.encode("utf-16"), "utf-16"),
    ]:
        with pytest.raises(SpecError, match=words):
            lab.import_file(file)
    assert counts(lab.import_file(b"")) == (0, 0, 0) and not lab.path.exists()
