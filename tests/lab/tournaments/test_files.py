"""Opening books and spec files."""

import chess
import chess.pgn
import pytest

from gamelab.envs import SpecError, load_game, load_opponent
from gamelab.envs.opponents.alphabeta import AlphaBeta
from gamelab.lab import Experiment
from gamelab.lab.tournaments.books import read_book
from tests.lab.tournaments.running import everything, finished, run
from tests.support import ROOT, data

AFTER_NF3 = "rnbqkbnr/pppppppp/8/8/8/5N2/PPPPPPPP/RNBQKB1R b KQkq - 1 1"
ENDGAME = "8/8/4k3/8/8/4K3/4P3/8 w - - 0 1"


def positions(book):
    game = load_game("chess")
    return sorted(str(each.state(game)).split()[0] for each in read_book(book, game, 0, 10_000))


def test_real_books_give_the_positions_that_python_chess_reads():
    epd, pgn = data("chess/book/openings.epd"), data("chess/book/openings.pgn")
    assert positions(epd) == sorted(line.split()[0] for line in epd.read_text().splitlines())
    with pgn.open() as file:
        games = iter(lambda: chess.pgn.read_game(file), None)
        assert positions(pgn) == sorted(game.end().board().board_fen() for game in games)
    assert len(read_book(data("chess/book/lichess-openings-a.tsv"), load_game("chess"), 0, 30)) == 30


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        '[White "Réti"]\n\n1. Nf3 {a note} (1. e4 e5)\n\n1... d5 $1\n\n*\n[Event "?"]\n1. e4 *\n\n[Event "mate"]\n\n'
        "1. f3 e5 2. g4 Qh4# 0-1",
        "1. Nf3\nd5 ½-½\n1.\xa0e4\n",
        '# Réti\nrnbqkbnr/ppp1pppp/8/3p4/8/5N2/PPPPPPPP/RNBQKB1R w KQkq d6 id "a; b";\n\n'
        "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 0\n",
    ],
)
def test_books_are_read_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "book").write_text(text, encoding, newline="\r\n")
    assert positions(tmp_path / "book") == positions(["g1f3 d7d5", "1. e4"])


@pytest.mark.parametrize(
    "text",
    [
        '[Event "?"]\n\n1. ♘f3 d5 *\n\n1. e4 *\n',
        '1. e4 *\n\n\ufeff[Event "?"] ; a note\n\n[Result "*"]\n\n1. Nf3 d5 *\n',
        'My book\n[Event "a"] [Result "*"] 1. Nf3 d5 *\n[Event "b"] [Result "*"] 1. e4 *\n',
        '[Event "a"]\n1. e4 *[Event "forfeit"]\n0-1\nRound 2\n[Event "b"]\n1. Nf3 d5 ½-½',
        f'[FEN "{AFTER_NF3}"]\n% a note\n[Time-Control "40/5"]\n[Result "*"]\n\n1... d5\n\n[Event "b"]\n1. e4\n',
        '[Event "a"]\n1. e4 *\n[Event "b"]\n1. Nf3 d5 *\nThe end',
        "My openings\nB00 1. e4\nstartpos moves g1f3 d7d5",
        "{Réti} 1. Nf3\n1... d5 *\n\n{Open} 1. e4 *",
        "1. e4\n1. Nf3 d5\n1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 5. e4\n",
        "eco\tpgn\tuci\nA06\t1. Nf3 d5\tg1f3 d7d5\nB00\t1. e4\te2e4\n",
        f"{chess.STARTING_FEN} moves g1f3 d7d5\ne2e4\n",
    ],
)
def test_a_book_is_read_as_an_import_is(tmp_path, text):
    (tmp_path / "book").write_text(text, "utf-8")
    assert positions(tmp_path / "book") == positions(["g1f3 d7d5", "1. e4"])


@pytest.mark.parametrize(
    ("book", "words"),
    [
        (["1. e4", "1. e4 e4"], "Opening 2 .*not a legal move"),
        (["8/8/8/8/8/8/8/8 w - -"], "Opening 1"),
        (["1. Sf3"], "'Sf3' is not a legal move"),
        (['[Event "a"] *'], "no opening"),
        ([], "no opening"),
        ("missing.epd", "Cannot read the book"),
    ],
)
def test_a_bad_book_is_refused(book, words):
    with pytest.raises(SpecError, match=words):
        positions(book)


def test_a_pair_shares_its_opening_and_the_spec_plays_it_again_without_the_file(lab, tmp_path):
    (book := tmp_path / "book.pgn").write_text(f'[Event "?"]\n\n1. d4 d5 *\n\n[FEN "{ENDGAME}"]\n\n1. Kd4 Kd6 *\n')
    field = {'"é\\ <b>': "alphabeta(depth=1)", "b": "random"}
    ready = lab.tournament("chess", field, pairs=3, book=book, max_decisions=6, sprt={"elo1": 9}, analyses=["style"])
    book.unlink()
    tournament = run(lab, ready)
    openings = [[step.action for step in lab.replay(each.id).decisions[:2]] for each in tournament.fixtures()]
    assert openings[0] == openings[1] == openings[4] != openings[2] == openings[3]
    assert sorted(openings[1:3]) == [["d2d4", "d7d5"], ["e3d4", "e6d6"]]
    spec = Experiment.parse(tournament.spec.to_toml())
    assert spec == tournament.spec
    assert everything(lab, run(lab, lab.tournament(**spec.for_tournament()))) == everything(lab, tournament)
    assert "Style" in str(tournament) and "Unfinished" in str(tournament) and "Cross-table" not in str(tournament)


def test_chess_openings_vary_by_default(lab):
    tournament = finished(lab, "chess", ["random", "random"], max_decisions=4)
    starts = [lab.get(each.id).position for each in tournament.fixtures()]
    assert starts[::2] == starts[1::2] and len(set(starts)) == 5


def test_a_spec_makes_a_tournament_or_a_match(lab):
    assert lab.tournament(**Experiment.read(ROOT / "examples/tournament.toml").for_tournament()).total == 3000
    text = 'version = 1\ngame = "kuhn_poker"\ncompetitors = ["human", "nash"]\nseed = 3\nlimits.max_decisions = 2'
    match = lab.create(**Experiment.parse(text).for_match())
    assert (match.humans, match.seed, match.limits["decisions"]) == ([0], 3, 2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no version"),
        ("version = 2", "version 2"),
        ("version = ", "line 1|end of document"),
        ("version = 1", "`game`"),
        ("{head}[tournament]\npair = 3", "key 'pair'. Did you mean 'pairs'"),
        ('{head}[tournament]\npairs = "3"', "`tournament.pairs`"),
        ('{head}seed = "x"', "seed must be"),
    ],
)
def test_a_bad_spec_is_refused_by_its_key(text, words):
    with pytest.raises(SpecError, match=words):
        Experiment.parse(text.format(head='version = 1\ngame = "chess"\ncompetitors = ["a", "b"]\n'))


def test_a_spec_binds_analyses_of_positions_and_keeps_their_formulas(lab, tmp_path):
    (file := tmp_path / "my: own.formula").write_text("k = 2\ndef twice(view): return k * view.pot\nunused = 3\n")
    text = (
        'version = 1\ngame = "holdem"\ncompetitors = ["call", "call"]\nanalyses = ["equity", "my: own.formula:twice"]'
    )
    (tmp_path / "spec.toml").write_text(text)
    tournament = lab.tournament(**Experiment.read(tmp_path / "spec.toml").for_tournament())
    file.unlink()
    (tmp_path / "spec.toml").write_text(tournament.spec.to_toml())
    again = lab.tournament(**Experiment.read(tmp_path / "spec.toml").for_tournament())
    twice = lab.inspect_tournament(again.id).analyses["twice"]
    assert (list(again.analyses), twice({"pot": 4}), twice.closure) == (["equity", "twice"], 8, ["k", "twice"])
    assert "Standings" in str(again)


def test_reports_name_a_formula_game_by_its_label(lab, tmp_path):
    tournament = lab.tournament(load_game("formula", file=str(ROOT / "examples/nim.formula")), ["random"] * 2)
    tournament.write_html(tmp_path / "report.html")
    for text in str(tournament), (tmp_path / "report.html").read_text():
        assert "formula(nim, " in text and "def " not in text


def test_epd_counters_are_kept():
    (opening,) = read_book([f'{ENDGAME[:-4]} hmvc 90; fmvn 60; id "a";'], load_game("chess"), 0, 1)
    assert opening.fen == f"{ENDGAME[:-4]} 90 60"


def test_players_without_a_spec_play_a_books_positions(lab):
    class Mine(AlphaBeta):
        pass

    def results(player):
        field = {"a": player, "b": "random"}
        return finished(lab, game, field, pairs=2, book=[ENDGAME, "8/8/4k3/8/8/4K3/3P4/8 w - - 90 60"]).results

    game = load_game("chess")
    mine, expected = Mine(game, depth=1), results("alphabeta(depth=1)")
    mixed = load_opponent("mixture", game, players=[mine, lambda *given: None], weights=[1, 0], epsilon=0)
    assert expected.completed == 4 and results(mine) == results(mixed) == expected
