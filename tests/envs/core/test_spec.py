import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.custom_game import Race
from gamelab.envs import GameType, Parameter, SpecError, load_game, register_game, registered_game_types
from gamelab.envs.core.spec import Spec, parse_spec

NAMES = st.from_regex(r"[a-z_][a-z0-9_]{0,5}", fullmatch=True)
LEAVES = st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.builds(Spec, NAMES, st.dictionaries(NAMES, inner, max_size=3)),
    max_leaves=8,
)


@given(st.builds(Spec, NAMES, st.dictionaries(NAMES, VALUES, max_size=3)))
def test_a_spec_survives_printing(spec):
    assert parse_spec(str(spec)) == spec


@given(st.text("ab1.=,()[]'\" \\-", max_size=20))
def test_any_text_parses_or_gets_a_spec_error(text):
    try:
        assert parse_spec(text).name
    except SpecError as error:
        assert "spec" in str(error)


def test_the_grammar_agrees_with_openspiel():
    text = "a(b=1.0,c=True,d=false,e=100 50,g=-3,h=k(x=2))"
    ours = parse_spec(text).parameters
    assert {**ours, "h": {"name": "k", "x": 2}, "name": "a"} == pyspiel.game_parameters_from_string(text)
    assert ours["h"] == Spec("k", {"x": 2})


def test_every_way_to_name_a_game_gives_the_same_one():
    game = load_game("holdem(stack=[900,20000],small_blind=50,big_blind=100)")
    assert (
        game == load_game(" holdem ( stack = [ 900 , 20000 , ] ) ") == load_game("holdem", stack=np.array([900, 20000]))
    )
    assert game == load_game("holdem", {"stack": (900, 20000)}) == load_game(str(game))
    assert game == load_game({"name": "holdem", "stack": [900, 20000]}) != load_game("holdem")
    assert load_game("repeated_game", stage_game=load_game("matrix_rps")) == load_game(
        "repeated_game(stage_game=matrix_rps)"
    )
    assert game.get_parameters()["bets"] == [0.5, 1.0, 2.0]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("chesss", "Unknown game 'chesss'. Did you mean 'chess'.*kuhn_poker"),
        ("", "expected a name"),
        ("holdem(stack=5", r"expected ',' or '\)'"),
        ("holdem(stack=5))", "expected the end"),
        ("holdem(stack)", "expected '='"),
        ("holdem(stack=1,stack=2)", "'stack' twice"),
        ("holdem(stak=5)", "Did you mean 'stack'.*big_blind"),
        ("holdem(stack=0)", "stack must be a whole number from 1 to"),
        ("holdem(stack=2.5)", "stack must be.*not 2.5"),
        ("holdem(stack=true)", "stack must be.*not True"),
        ("holdem(stack=[1,2,3])", "list of two"),
        ("holdem(stack=[5,-1])", "stack must be.*not -1"),
        ("holdem(stack=" + "9" * 5000 + ")", "stack must be"),
        ("holdem(small_blind=200)", "must not exceed big_blind"),
        ("holdem(bets=[1,0.5])", "ascending"),
        ("holdem(bets=[0])", "bets must be a number from"),
        ("holdem(bets=[nan])", "bets must be a number from"),
        ("holdem(stack=" + "[" * 10_000, "nests deeper than 32"),
        ("kuhn_poker(players=1)", "players must be a whole number from 2"),
        ("chess(history=0)", "history must be a whole number from 1 to 64"),
        ("chess(chess960=true)", "chess960 must be False"),
        ("chess(fen=nonsense)", "Cannot read the FEN 'nonsense'"),
        ("chess(fen=8/8/8/8/8/8/8/K7 w - - 0 1)", "missing king"),
        ("chess(fen=k6P/8/8/8/8/8/8/K7 w - - 0 1)", "pawns on backrank"),
        ("chess(fen=k7/8/8/8/8/8/8/K7 w K - 0 1)", "castling rights"),
        ("chess(fen=k7/8/8/8/8/8/8/K7 w - e6 0 1)", "ep square"),
        ("chess(fen=k7/R7/8/8/8/8/8/K7 w - - 0 1)", "opposite check"),
        ("chess(fen=kb6/pp6/8/8/QQQQQQQQ/QQQQQQQQ/QQQQQQQQ/K7 w - - 0 1)", "too much material"),
        ("chess(fen=k7/8/8/8/8/8/8/K7 w - - 0 99999999999999999999)", "move counter"),
        ("matrix(payoffs=[[1,2],[3,4]])", r"shape \[2, 2\].*one payoff for each player"),
        ("matrix(payoffs=[])", "shape"),
        ("matrix(payoffs=[[[1,2],[3,4]],[[5,6]]])", r"payoffs\[1\] must list 2 entries"),
        ("matrix(payoffs=[[[1,2],[3,1e999]]])", r"payoffs\[0\]\[1\]\[1\] must be a finite number"),
        ("matrix(payoffs=[[[1,x]]])", "must be a finite number"),
        ("matrix(actions=[a,b,c])", r"must list \[2, 2\] names"),
        ("matrix(actions=[a,a])", "distinct names"),
        ("matrix(rounds=0)", "rounds must be"),
        ("repeated_game(stage_game=chess())", "must be a matrix game of one round"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_spec_names_its_fault(spec, message):
    with pytest.raises(SpecError, match=message) as caught:
        load_game(spec)
    assert len(str(caught.value)) < 600


def test_registration_guards_names_and_mandatory_parameters():
    class Impostor(Race):
        game_type = GameType("chess", "Chess", parameter_specification={"goal": Parameter(int)})

    with pytest.raises(SpecError, match="'chess' is taken"):
        register_game(Impostor)
    with pytest.raises(SpecError, match="needs the parameter 'goal'"):
        Impostor()
    assert Impostor.game_type.contains_required_parameters()
    assert "Kuhn Poker" in [kind.long_name for kind in registered_game_types()]
