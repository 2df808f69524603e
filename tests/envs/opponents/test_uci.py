import asyncio
import copy
import os
import re
import shutil
import signal
import threading

import chess
import chess.engine
import numpy as np
import pytest

from gamelab.envs import PlayerError, SpecError, load_opponent
from gamelab.lab import Lab, evaluate
from gamelab.wrappers import gym_env, sb3_env
from tests.envs.opponents.processes import alive, eventually, heard, host, scripted
from tests.support import play, without_notices

STOCKFISH = shutil.which("stockfish", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/games")
needs_stockfish = pytest.mark.skipif(STOCKFISH is None, reason="Stockfish is not installed")
ENDING = "chess(fen=6k1/5ppp/8/8/8/8/5PPP/R5K1 w - - 0 1)"


def stockfish(parameters="nodes=500"):
    return f"uci(command={STOCKFISH},{parameters})"


@needs_stockfish
def test_stockfish_answers_as_it_does_to_python_chess_whatever_it_searched_before():
    moves = ["e2e4", "e7e5", "g1f3", "b8c6", "f1c4", "f8c5", "e1g1"]
    state, board, player = play("chess", *moves), chess.Board(), load_opponent(stockfish(""), "chess")
    for move in moves:
        board.push_uci(move)
    with chess.engine.SimpleEngine.popen_uci(STOCKFISH) as engine:
        result = engine.play(board, chess.engine.Limit(nodes=20_000), info=chess.engine.INFO_ALL)
    info, made = result.info, player.choose(state)
    line = " ".join(map(str, info["pv"]))
    assert made.action == result.move.uci()
    assert made.explanation == (
        f"depth {info['depth']}, score {info['score'].black()}, nodes {info['nodes']}, line {line}"
    )
    assert player.choose(state) == made


@needs_stockfish
def test_stockfish_mates_through_every_interface(tmp_path):
    made = load_opponent(stockfish("depth=3"), ENDING).choose(play(ENDING))
    assert re.fullmatch(r"depth 3, score #\+1, nodes \d+, line a1a8", made.explanation)
    result = evaluate("chess", stockfish(), "random", pairs=1, seed=0)
    assert (result.mean, result.completed) == (1.0, 2)
    with Lab(tmp_path / "lab.db") as lab:
        match = lab.create(ENDING, [stockfish("seconds=0.01"), "random"])
        assert lab.run(match.id, revision=match.revision).reason == "checkmate"
    fool = "chess(fen=rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 2)"
    blunder = play(fool).move_to_action("g2g4")
    env, vector = gym_env(fool, opponent=stockfish(), seat=0), sb3_env(fool, 2, opponent=stockfish(), seat=0)
    env.reset(), vector.reset()
    assert copy.deepcopy(env).step(blunder)[1] == -1
    assert vector.step(np.full(2, blunder))[1].tolist() == [-1, -1]


@needs_stockfish
def test_stockfish_takes_a_rating_and_refuses_options_that_it_lacks():
    state = play("chess")
    made = load_opponent(stockfish("nodes=500,elo=2000,options=[[hash,1]]"), "chess").choose(state)
    assert made.action in [move.id for move in state.legal_moves()]
    with pytest.raises(PlayerError, match="option Hush .* Skill Level"):
        load_opponent(stockfish("options=[[Hush,1]]"), "chess").choose(state)
    with pytest.raises(PlayerError, match="'UCI_Elo' to be at least"):
        load_opponent(stockfish("elo=100"), "chess").choose(state)


@pytest.mark.parametrize(
    ("parameters", "sent"),
    [
        ({}, ["setoption name Threads value 1", "go nodes 20000"]),
        ({"depth": 3, "seconds": 0.1, "options": [["Threads", 2]]}, ["value 2", "go depth 3 movetime 100"]),
        ({"elo": 2000}, ["setoption name UCI_LimitStrength value true", "setoption name UCI_Elo value 2000"]),
    ],
)
def test_what_an_engine_is_told(tmp_path, parameters, sent):
    player = load_opponent(scripted("uci", tmp_path, "fine", **parameters), "chess")
    assert player.choose(play("chess")).explanation is None
    player.choose(play("chess", "g1f3", "g8f6", "f3g1", "f6g8"))
    lines = heard(tmp_path)
    assert all(any(line.endswith(text) for line in lines) for text in sent)
    assert lines[-4:-1] == ["ucinewgame", "isready", "position startpos moves g1f3 g8f6 f3g1 f6g8"]


@pytest.mark.parametrize(
    ("game", "spec", "cause"),
    [
        ("chess", "uci(command=stockfish)", "not on PATH.* /usr/games"),
        ("kuhn_poker", "uci(command=/bin/sh)", "only chess"),
        ("chess", "uci(command=/bin/sh,options=[Hash,1])", "pairs"),
        ("chess", "uci(command=/bin/sh,seconds=10)", "deadline .* longer"),
    ],
)
def test_bad_parameters_are_refused_when_loading(game, spec, cause, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SpecError, match=cause):
        load_opponent(spec, game)


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        (["start:hang"], "within its deadline"),
        (["start:crash"], "exited with status 1"),
        (["start:flood"], "size limit"),
        (["hang"], "within its deadline"),
        (["crash"], "out of cheese"),
        (["chatter"], "size limit"),
        (["fine", "info " + "x " * 9000], "size limit"),
        (["fine", "bestmove e2e5"], "illegal uci"),
        (["fine", "bestmove 0000"], "null move"),
        (["fine", "bestmove (none)"], "null move"),
    ],
)
def test_a_failing_engine_is_a_recorded_failure_and_leaves_nothing(tmp_path, behaviour, cause, caplog):
    threads = set(threading.enumerate())
    spec = scripted("uci", tmp_path, *behaviour, deadline=0.3 if "deadline" in cause else 20)
    result = evaluate("chess", spec, "random", pairs=1, seed=0)
    assert result.failed == 2
    assert all(cause in failure for failure in result.failures)
    with Lab(tmp_path / "lab.db") as lab:
        match = lab.create("chess", [spec, "random"])
        match = lab.run(match.id, revision=match.revision)
        assert (match.status, match.decisions) == ("failed", [])
        assert not alive(tmp_path)
    assert set(threading.enumerate()) <= threads
    assert not caplog.records


def test_a_second_best_move_is_never_the_answer_to_the_next_position(tmp_path):
    player = load_opponent(scripted("uci", tmp_path, "fine", "bestmove e2e4\nbestmove d2d4"), "chess")
    assert player.choose(play("chess")).action == "e2e4"
    with pytest.raises(PlayerError, match="wrote an extra line"):
        player.choose(play("chess"))


def test_an_engine_plays_inside_a_running_event_loop(tmp_path):
    async def choose():
        return load_opponent(scripted("uci", tmp_path, "fine"), "chess").choose(play("chess"))

    assert asyncio.run(choose()).action == "e2e4"


def test_an_interpreter_exits_without_close_and_leaves_nothing(tmp_path):
    with host("chess", scripted("uci", tmp_path, "family")) as parent:
        assert parent.stdout.readline() == "e2e4\n"
        assert not without_notices("".join(parent.communicate(timeout=20)))
    assert not alive(tmp_path)


def test_ctrl_c_in_a_search_ends_the_engine_and_its_thread(tmp_path):
    then = "import threading\nprint(threading.active_count(), flush=True)\nos.read(0, 1)"
    with host("chess", scripted("uci", tmp_path, "family+hang", deadline=100), then) as parent:
        eventually(lambda: "go nodes 20000" in heard(tmp_path))
        parent.send_signal(signal.SIGINT)
        assert [parent.stdout.readline() for _ in range(2)] == ["interrupted\n", "1\n"]
        assert not alive(tmp_path)
