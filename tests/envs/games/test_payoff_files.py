import csv
import json
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from gamelab.envs import SpecError, load_game
from gamelab.envs.core.registry import load_stored_game
from gamelab.envs.games.matrix import files
from gamelab.lab import Lab
from tests.support import data

TABLE = [[[3, 2], [0, -1]], [[1, 0], [2, 3]]]
NAMES = [["Up", "Down"], ["Left", "Right"]]
GRID = ",Left,Right\nUp,3 2,0 -1\nDown,1 0,2 3\n"
LONG = "row,column,u1,u2\nUp,Left,3,2\nDown,Left,1,0\nUp,Right,0,-1\nDown,Right,2,3\n"
NFG = 'NFG 1 R "A \\"title\\"" { "A" "B" } { { "Up" "Down" } { "Left" "Right" } }\n'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table (1).csv"


@pytest.fixture
def read(path):
    def read(text, **options):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_game("matrix", file=path, **options)

    return read


def test_gambits_files_pay_what_they_record():
    for name, answer in json.loads(data("matrix/nfg/expected.json").read_text()).items():
        game = load_game("matrix", file=data(f"matrix/nfg/{name}"))
        assert list(game.table.payoffs.shape[:-1]) == answer["shape"]
        for profile, payoffs in answer["payoffs"].items():
            state = game.new_initial_state()
            state.apply_actions([*map(int, profile.split(","))])
            assert state.returns() == [float(Fraction(payoff)) for payoff in payoffs], (name, profile)


def test_real_tables():
    def load(name, **options):
        return load_game("matrix", file=data(f"matrix/tables/{name}"), **options).table

    dilemma = load("prisoners_dilemma.csv")
    assert dilemma.payoffs.tolist() == [[[-1, -1], [-3, 0]], [[0, -3], [-2, -2]]]
    assert dilemma.moves == [["Confess", "Snitch"]] * 2
    assert (load("rock_paper_scissors.csv").payoffs == load_game("matrix_rps").table.payoffs).all()

    for name in ("soccer.txt", "tournament_full_matrix.csv"):
        with pytest.raises(SpecError, match=r"one number a cell.*second=symmetric"):
            load(name)
    rates = np.loadtxt(data("matrix/tables/soccer.txt"))
    assert (load("soccer.txt", second="complement").payoffs == np.dstack([rates, 1 - rates])).all()
    scores = np.loadtxt(data("matrix/tables/tournament_full_matrix.csv"), str, delimiter=",")[1:, 1:].astype(float)
    assert (load("tournament_full_matrix.csv", second="symmetric").payoffs == np.dstack([scores, scores.T])).all()

    with pytest.raises(SpecError, match=r"payoff_columns.*NPV_A, NPV_B"):
        load("long_payoff_matrix.csv")
    table = load("long_payoff_matrix.csv", payoff_columns=["NPV_A", "NPV_B"])
    assert table.payoffs.shape == (4, 4, 2)
    for a, b, first, second, *_ in list(csv.reader(data("matrix/tables/long_payoff_matrix.csv").read_text().split()))[
        1:
    ]:
        assert table.payoffs[int(a) - 1, int(b) - 1].tolist() == [float(first), float(second)]


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        "\ufeff" + GRID.replace("\n", "\r\n"),
        GRID.replace("\n", ",\r"),
        "My little game,,\n,,\n,Player 2,\n" + GRID + ",,\n\n",
        "```csv\nsep=,\n# Source: a, b, c\n" + GRID + "```",
        'Game,Left,Right\nUp,"3,2","0,-1"\nDown,"1,0","2,3"',
        ',Left,Right\nUp,"(3, 2)","(0, \u22121)"\nDown,"(1, 0)","(4/2, 3.0)"',
        "Game, Left, Right\nUp, (3, 2), (0,-1)\nDown, (1, 0), ( 2 , 3 )",
        ";Left;Right\nUp;3,2;0,-1\nDown;1,0;2,3",
        ";Left;Right\nUp;3,0 2,0;0 -1\nDown;(1; 0);2 3",
        ",Left,Right\nUp,3;2,0;-1\nDown,1;0,2;3",
        "\tLeft\tRight\nUp\t3, 2\t0, -1\nDown\t1, 0\t2, 3",
        "      Left  Right\nUp    3,2   0,-1\nDown  1,0   2,3",
        "      Left  Right\nUp    3, 2  0, -1\nDown  1, 0  2, 3",
        "A title of five words\n      Left  Right\nUp    (3, 2)  (0, -1)\nDown  (1, 0)  (2, 3)",
        "| | Left | Right |\n|---|:-:|---|\n| Up | 3, 2 | 0, -1 |\n| Down | 1, 0 | 2, 3 |",
        ",,Player 2,\n,,Left,Right\nPlayer 1,Up,3 2,0 -1\n,Down,1 0,2 3",
        ",Left,Right,Remarks\nUp,3 2,0 -1,checked\nDown,1 0,2 3,",
        LONG,
        LONG.partition("\n")[2],
        LONG.replace(",", " "),
        ",row,column,u1,u2\n0,Up,Left,3,2\n1,Down,Left,1,0\n2,Up,Right,0,-1\n3,Down,Right,2,3\n",
        'row,column,pay\nUp,Left,"3,2"\nDown,Left,"1,0"\nUp,Right,"0,-1"\nDown,Right,"2,3"\n',
        NFG + "3 2 1 0 0 -1 4/2 3.0",
        NFG + '"a comment" { { "" 2, 3 } { "x" 3, 2 } { "" 1 0 } { "" 0, -1 } } 2 3 4 1',
    ],
)
def test_one_table_as_people_write_it(read, text):
    assert read(text) == load_game("matrix", payoffs=TABLE, actions=NAMES)


@pytest.mark.parametrize(
    ("text", "options", "payoffs"),
    [
        ("3 2,0 -1\n1 0,2 3", {}, TABLE),
        ("3,2 0,-1\n1,0 2,3", {}, TABLE),
        ("Firm,Cut,a,b,Notes\nA,10%,3 2,0 -1,n/a\n,20%,1 0,2 3,n/a", {}, TABLE),
        ("Heads,Tails\n0,1\n1,0", {"second": "identical"}, [[[0, 0], [1, 1]], [[1, 1], [0, 0]]]),
        (",Nice,Mean\nNice,3 2,0 -1\nMean,1 0,2 3", {}, TABLE),
        ("   a b\n10 1 2\n20 3 4", {"second": "identical"}, [[[1, 1], [2, 2]], [[3, 3], [4, 4]]]),
        ("Price,10,20\n10,3 2,0 -1\n20,1 0,2 3", {}, TABLE),
        ("a,b,u,v\n1,1,3,2\n1,2,0,-1\n2,1,1,0\n2,2,2,3", {}, TABLE),
        ("1,2\n3,4", {"second": "zero_sum"}, [[[1, -1], [2, -2]], [[3, -3], [4, -4]]]),
        (",0,1\n0,1,2\n1,3,4", {"second": "identical"}, [[[1, 1], [2, 2]], [[3, 3], [4, 4]]]),
        (",d,c\nc,0,3\nd,1,5", {"second": "symmetric"}, [[[0, 5], [3, 3]], [[1, 1], [5, 0]]]),
        (",c,D.\nc,3,0\nd,5,1", {"second": "symmetric"}, [[[3, 3], [0, 5]], [[5, 0], [1, 1]]]),
        ("a,b,u\n1,1,3\n1,2,0\n2,1,5\n2,2,1", {"second": "symmetric"}, [[[3, 3], [0, 5]], [[5, 0], [1, 1]]]),
        ("  0 1\n0 1 2\n1 3 4", {"second": "identical"}, [[[1, 1], [2, 2]], [[3, 3], [4, 4]]]),
        (",,10,20\nFirm 1,10,1,2\n,20,3,4", {"second": "identical"}, [[[1, 1], [2, 2]], [[3, 3], [4, 4]]]),
        (",No,Some,All\nx,1,2,7", {"second": "identical"}, [[[1, 1], [2, 2], [7, 7]]]),
        (',a,b\nx,"4,3","100,200"', {}, [[[4, 3], [100, 200]]]),
        (";a;b\nx;0,5;0,25", {"second": "complement"}, [[[0.5, 0.5], [0.25, 0.75]]]),
        (";a;b\nx;0,5;0,25", {"decimal": "."}, [[[0, 5], [0, 25]]]),
        (";a;b\nx;1.234,5;2", {"second": "identical"}, [[[1234.5] * 2, [2, 2]]]),
        (',a,b\nx,"1,234",2', {"second": "identical", "decimal": "."}, [[[1234] * 2, [2, 2]]]),
        (',a,b\nx,"1,234",2', {"second": "identical", "decimal": ","}, [[[1.234] * 2, [2, 2]]]),
        (
            LONG,
            {"strategy_columns": ["column", "row"], "payoff_columns": ["U2", "U1"]},
            np.flip(TABLE, 2).swapaxes(0, 1),
        ),
        ('NFG 1 R "" { "" "" } { 1 2 } { { "" 1/4, 2 } } 0 1', {}, [[[0, 0], [0.25, 2]]]),
    ],
)
def test_layouts_and_options(read, text, options, payoffs):
    assert np.array_equal(read(text, **options).table.payoffs, payoffs)


def test_rows_for_three_players(read):
    payoffs = np.arange(36).reshape(2, 3, 2, 3)
    rows = [",".join(map(str, [*profile, *payoffs[profile]])) for profile in np.ndindex(2, 3, 2)]
    assert np.array_equal(read("\n".join(["a,b,c,u,v,w", *rows])).table.payoffs, payoffs)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "neither"),
        (GRID.encode("utf-16"), {}, "not UTF-8"),
        (GRID.replace("1 0", ""), {}, "line 3: an empty cell"),
        (GRID.replace("3 2", "n/a"), {}, "line 2: 'n/a'"),
        (GRID.replace("3 2", "3"), {}, "line 2: '3' is not two"),
        (GRID.replace("3 2", "1e99 2"), {}, "line 2.*finite"),
        (GRID.replace("3 2", "1/0 2"), {}, "line 2.*finite"),
        (GRID.replace(",2 3", ""), {}, "line 3 has 2 cells"),
        (GRID.replace(",Right", ""), {}, "line 2 has 2 columns of payoffs.*as many names"),
        ("a,b\n1,2,3,4\n5,6,7,8", {"second": "zero_sum"}, "as many names"),
        ("x y\nx 1,1 2,2 3,3\ny 4,4 5,5 6,6", {}, "as many names"),
        (GRID, {"second": "zero_sum"}, "does not apply"),
        (GRID, {"second": "other"}, "must be one of"),
        (GRID, {"payoffs": TABLE}, "not both"),
        (",a,b\na,1,2\nb,3,4", {}, "second=zero_sum"),
        (";a;b\na;0,5;0,7\nb;0,3;0,5", {}, "decimal comma"),
        (',a,b\na,"0,05","0,7"\nb,"0,3","0,5"', {}, "'0,05'"),
        (',a,b\nx,"1,234",2', {"second": "identical"}, "decimals or thousands"),
        (",a,b\na,1,2\nb,3,4\nTotal,4,6", {"second": "zero_sum"}, "sum up"),
        (",a,b\na,1,2\nb,3,4\nAll,4,6", {"second": "zero_sum"}, "sum up"),
        (",a,b,Mean\na,0,1,1\nb,1,0,1\nMean,1,1,1", {"second": "zero_sum"}, "sum up"),
        (",a,b,Total Result\na,1,2,3\nb,3,4,7", {"second": "zero_sum"}, "sum up"),
        ("row,a,b,All\na,1,2,1.5\nb,3,4,3.5\nAll,2,3,2.5", {"second": "zero_sum"}, "sum up"),
        (',L,M,R\nU,"3*,3","0,5","1,2"\nD,"5,1*","1,1","2,2"', {}, r"line 2: '3\*,3'"),
        (",a,b,c\nx,NA,1,2\ny,NA,3,4", {"second": "zero_sum"}, "line 2: 'NA'"),
        (",a,b,c\nx,1,2,#REF!\ny,3,4,-inf", {"second": "zero_sum"}, "line 2: '#REF!'"),
        (',a,b\na,"1,200","2,500"\nb,"4,500","5,250"', {}, "or thousands"),
        (',a,b\na,"0,5","0,62"\nb,"0,38","0,5"', {}, "decimal comma"),
        ("0,1\n3,0\n5,1", {"second": "zero_sum"}, "payoffs or the columns' names"),
        ("0,1,2\n5,-1,1\n3,0,-1", {"second": "zero_sum"}, "payoffs or the columns' names"),
        ("Row,a,b,c\n1,1,3,4\n2,2,2,5", {"second": "zero_sum"}, "payoffs or the rows' names"),
        ("Payoff matrix\n3 -1 0\n-2 1 2\n0 4 -3", {"second": "zero_sum"}, "may be a title"),
        ("3 -1 0;\n-2 1 2;\n0 4 -3;", {"second": "zero_sum"}, "line 1"),
        ("0,3,0\n1,5,1", {"second": "zero_sum"}, "payoffs or the rows' names"),
        ("id,a,b,u\n0,0,0,3\n1,0,1,0\n2,1,0,5\n3,1,1,1", {"second": "zero_sum"}, "payoffs or the rows' names"),
        ("Plan Left Right\nPlan 1 5 2\nPlan 2 3 4", {"second": "zero_sum"}, "double quotes"),
        ("a,1,2\nb,3,4", {"second": "zero_sum"}, "payoffs or the columns' names"),
        ("Price,low,high\n10,1,2\n20,3,4", {"second": "zero_sum"}, "payoffs or the rows' names"),
        ("1,2,3\n4,5,6", {"second": "symmetric"}, "same strategies"),
        ("u,v,a,b\n1,2,x,x\n3,4,x,y\n5,6,y,x\n7,8,y,y", {"second": "zero_sum"}, "Specify the columns"),
        ("a,u,b,v\nx,1,x,2\nx,3,y,4\ny,5,x,6\ny,7,y,8", {}, "Specify the columns"),
        (LONG + "Up,Left,1,1", {}, "lines 2 and 6"),
        (LONG.replace("Up,Right,0,-1\n", ""), {}, r"no row for .*'Up', 'Right'"),
        (LONG, {"payoff_columns": ["u1", "u3"]}, "no columns named 'u3'"),
        (NFG + "3 2 1 0 0 -1 2", {}, "payoff 8 of 8, found the end"),
        (NFG + "3 2 1 0 0 -1 2 3\n4", {}, "line 3: expected the end"),
        (NFG + '{ { "" 1, 2 } } 1 1 1 2', {}, "outcome from 0 to 1"),
        (NFG, {"second": "zero_sum"}, "takes none"),
        ('NFG 1 R "" { "" "" } { 100000 100000 } 1', {}, "limits"),
        ('NFG 1 R "" { "" } { 2 } 1 2', {}, "2 to 16 players"),
        ('EFG 2 R "" { "" "" }', {}, "expected 'NFG'"),
    ],
)
def test_refusals_name_the_cause(read, text, options, cause):
    with pytest.raises(SpecError, match=cause):
        read(text, **options)


def test_files_that_cannot_be_opened(tmp_path, read, monkeypatch):
    for file, cause in ((tmp_path, "not a regular file"), (tmp_path / "none.csv", "No such file")):
        with pytest.raises(SpecError, match=cause):
            load_game("matrix", file=file)
    with pytest.raises(SpecError, match="need file="):
        load_game("matrix(second=zero_sum)")
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(SpecError, match="larger than"):
        read(GRID)


def test_labels_become_distinct_move_ids(read):
    names = '{ { "Go" "Go" "Go_2" "" } { " a\n b\x00" "' + "x" * 200 + '" } }'
    game = read(f'NFG 1 R "" {{ "" "" }} {names} ' + "0 " * 16)
    assert game.table.moves == [["Go", "Go_2", "Go_2_2", "3"], ["a b", "x" * 90]]
    assert game.new_initial_state().move_to_action("go") == 0
    assert read(GRID, actions=["a", "b"]).table.moves == [["a", "b"]] * 2


def test_the_game_holds_the_table_and_no_path(read, path, tmp_path):
    game = read(GRID, rounds=2)
    repeated = load_game(f"repeated_game(stage_game=matrix(file='{path}'),num_repetitions=3)")
    with pytest.raises(SpecError, match="names a file"):
        load_stored_game(f"matrix(file='{path}')")
    with Lab(tmp_path / "lab.db") as lab:
        made = lab.create(f"matrix(file='{path}')", ["random", "random"], seed=0)
    path.unlink()
    with Lab(tmp_path / "lab.db") as lab:
        assert lab.replay(lab.run(made.id, revision=made.revision).id).verified
    for each in (game, repeated):
        assert "file" not in f"{each} {each.identity}"
        assert pickle.loads(pickle.dumps(each)) == load_stored_game(each.identity) == each


def test_a_changed_file_is_read_again(read, path):
    for text, payoff in ((GRID, 3), (GRID.replace("3 2", "7 2"), 7)):
        path.write_text(text)
        assert load_game(f"matrix(file='{path}')").max_utility() == payoff


def test_the_identity_of_stored_games_is_unchanged():
    identity = "matrix(actions=[],payoffs=[[[1,-1],[-1,1]],[[-1,1],[1,-1]]],recall=1,rounds=1)"
    assert load_game("matrix").identity == identity


def test_the_command_solves_a_file(path):
    path.write_text(",c,d\nc,3,0\nd,5,1")
    command = [sys.executable, "-m", "gamelab.lab.cli", "solve", f"matrix(file='{path}',second=symmetric)", "--json"]
    assert json.loads(subprocess.check_output(command))["returns"] == [1, 1]
