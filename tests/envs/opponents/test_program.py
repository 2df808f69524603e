import copy
import gc
import json
import multiprocessing
import os
import pickle
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from examples.program_player import decide
from gamelab.envs import PlayerError, SpecError, load_opponent
from gamelab.envs.core.spec import Spec
from gamelab.lab import Lab, SeatRefused, evaluate
from gamelab.wrappers import gym_env, sb3_env
from tests.envs.opponents.processes import alive, eventually, heard, host, scripted, started
from tests.lab.cli.conftest import gamelab  # noqa: F401
from tests.support import ROOT, play

EXAMPLE = str(Spec("program", {"command": shlex.join([sys.executable, str(ROOT / "examples" / "program_player.py")])}))


def kuhn():
    state = play("kuhn_poker")
    state.apply_action(0)
    state.apply_action(1)
    return state


def holdem():
    state = play("holdem")
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    return state


def load(folder, behaviour="fine", *reply, game="kuhn_poker", **parameters):
    return load_opponent(scripted("program", folder, behaviour, *reply, **parameters), game)


def example_in_python(view, legal_moves, memory, limits):
    return decide(view, [move._asdict() for move in legal_moves], memory, limits)


@pytest.mark.parametrize("game", ["kuhn_poker", "holdem", "prisoners_dilemma(rounds=5)"])
def test_the_example_plays_as_the_same_code_does_in_python(game):
    ours, theirs = (evaluate(game, player, pairs=40, seed=1) for player in (EXAMPLE, example_in_python))
    assert (ours.mean, ours.low, ours.completed) == (theirs.mean, theirs.low, 80)


def test_a_request_holds_what_a_python_strategy_is_given_and_no_more(tmp_path):
    state, given = holdem(), []
    load_opponent(lambda *arguments: given.extend(arguments) or "call", "holdem").choose(state, 3, memory={"é": [1]})
    load(tmp_path, game="holdem").choose(state, 3, memory={"é": [1]})
    view, moves, memory, limits = given
    moves = [{"id": move.id, "min": move.min, "max": move.max} for move in moves]
    (request,) = map(json.loads, heard(tmp_path))
    assert request == {"view": view, "legal_moves": moves, "memory": memory, "limits": limits}


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('"call"\r', ("call", None, "old", None)),
        ('{"id": "call", "min": null, "max": null}', ("call", None, "old", None)),
        ('["raise", 300.0]', ("raise", 300, "old", None)),
        ('{"fold": 0, "raise 300": 3}', ("raise", 300, "old", None)),
        ('["call", [[1], 2]]', ("call", None, [[1], 2], None)),
        ('[["raise", 300], 7, "é"]', ("raise", 300, 7, "é")),
        ('[{"call": 1}, null]', ("call", None, None, None)),
        ('{"action": "raise", "amount": 300, "explanation": "why"}', ("raise", 300, "old", "why")),
    ],
)
def test_every_shape_of_reply(tmp_path, reply, expected):
    made = load(tmp_path, "fine", reply, game="holdem").choose(holdem(), memory="old")
    assert (made.action, made.amount, made.memory, made.explanation) == expected


def test_a_program_in_another_language_and_arguments_that_no_shell_reads(tmp_path):
    script = tmp_path / "my player"
    script.write_text('#!/bin/sh\nwhile read -r request; do echo "[\\"bet\\", \\"$1 $2 $3\\"]"; done\n')
    script.chmod(0o755)
    made = load_opponent(str(Spec("program", {"command": f"'{script}' $HOME; * |"})), "kuhn_poker").choose(kuhn())
    assert (made.action, made.memory) == ("bet", "$HOME; * |")


def test_a_relative_command_keeps_the_folder_that_it_was_loaded_in(tmp_path, monkeypatch):
    (tmp_path / "bet.sh").write_text("""while read -r request; do echo '"bet"'; done""")
    monkeypatch.chdir(tmp_path)
    player = load_opponent("program(command=sh bet.sh)", "kuhn_poker")
    monkeypatch.chdir(ROOT)
    assert player.choose(kuhn()).action == "bet"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("no-such-player", "is not on PATH"),
        (str(ROOT / "README.md"), "not an executable file"),
        ("sh 'open", "No closing quotation"),
        *((command, "A command is") for command in ("", [], ["sh", ["x"]], ["sh", "a\0"])),
    ],
)
def test_a_bad_command_is_refused_when_it_is_loaded(command, cause):
    with pytest.raises(SpecError, match=cause):
        load_opponent(str(Spec("program", {"command": command})), "kuhn_poker")


def test_a_file_that_cannot_be_run_says_why(tmp_path):
    (script := tmp_path / "player").write_text("no interpreter is named")
    script.chmod(0o755)
    with pytest.raises(PlayerError, match="Exec format error"):
        load_opponent(f"program(command={script})", "kuhn_poker").choose(kuhn())


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ("hang", "within its deadline of 0.5 s"),
        ("drip", "within its deadline of 0.5 s, after writing"),
        ("crash", "exited with status 1 .* out of cheese"),
        ("signal", "Killed"),
        ("mute", "closed its output"),
        ("flood", "size limit"),
    ],
)
def test_a_failure_names_its_cause_and_the_next_decision_gets_a_fresh_process(tmp_path, how, cause):
    player = load(tmp_path, "obedient", deadline=0.5 if "deadline" in cause else 20, startup=20)
    first = player.choose(kuhn()).explanation
    assert player.choose(kuhn()).explanation == first
    with pytest.raises(PlayerError, match=cause):
        player.choose(kuhn(), memory=how)
    assert not alive(tmp_path)
    assert player.choose(kuhn()).explanation != first


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("bet", "replied 'bet', which is not valid JSON"),
        ("", "not valid JSON"),
        ('"\udcff"', "not valid JSON"),
        ("[" * 50_000, "not valid JSON"),
        ('"raise"', "not a legal move"),
        ("null", "not a legal move"),
        ("[]", "not a legal move"),
        ('["bet", NaN]', "memory"),
        ('["bet", 1, 2]', "explanation"),
        ('{"action": "bet", "actoin": 1}', "actoin"),
        ('"bet"\n"pass"', "extra output"),
    ],
    ids=range(11),
)
def test_a_bad_reply_is_refused(tmp_path, reply, cause):
    with pytest.raises(PlayerError, match=f"(?s)\\) .*{cause}"):
        load(tmp_path, "fine", reply).choose(kuhn())
    assert not alive(tmp_path)


def test_a_late_extra_line_is_never_the_answer_to_the_next_request(tmp_path):
    player = load(tmp_path, "late")
    assert player.choose(kuhn()).action == "pass"
    with pytest.raises(PlayerError, match='extra output, \'"bet"'):
        player.choose(kuhn())


def test_the_deadline_covers_writing_and_large_memories_pass(tmp_path):
    memory = "x" * 900_000
    with pytest.raises(PlayerError, match="deadline .* `startup`"):
        load(tmp_path, "deaf", deadline=0.2).choose(kuhn(), memory=memory)
    player = load(tmp_path)
    assert all(player.choose(kuhn(), memory=memory).memory == memory for _ in range(6))


def test_stderr_is_drained_and_its_tail_is_in_the_error(tmp_path):
    assert load(tmp_path, "noisy").choose(kuhn()).action == "pass"
    with pytest.raises(PlayerError, match="blah the end$") as raised:
        load(tmp_path, "noisy", "nonsense").choose(kuhn())
    assert len(str(raised.value)) < 2000


@pytest.mark.parametrize(("how", "deadline", "most"), [("hang", 0.2, 8), ("crash", 20, 25)])
def test_a_program_that_always_fails_is_not_started_for_every_table(tmp_path, how, deadline, most):
    result = evaluate("kuhn_poker", scripted("program", tmp_path, how, deadline=deadline), pairs=2000, seed=0)
    assert (result.failed, result.completed, result.mean) == (4000, 0, None)
    assert "Not asked, after repeated failures. The last: program(" in next(iter(result.failures))
    assert len(started(tmp_path)) <= most
    assert not alive(tmp_path)


@pytest.mark.parametrize("end", ["close", "garbage", "error"])
def test_a_stubborn_program_and_its_descendants_are_ended(tmp_path, end):
    player, descriptors = load(tmp_path, "family+obedient"), os.listdir("/proc/self/fd")
    assert not started(tmp_path)
    player.choose(kuhn())
    assert len(alive(tmp_path)) == 3
    if end == "close":
        player.close()
    elif end == "garbage":
        del player
        gc.collect()
    else:
        with pytest.raises(PlayerError, match="out of cheese"):
            player.choose(kuhn(), memory="crash")
    assert not alive(tmp_path)
    assert len(os.listdir("/proc/self/fd")) <= len(descriptors)


def test_nothing_outlives_a_killed_interpreter_even_while_a_fork_of_it_lives(tmp_path):
    fork = "if not os.fork():\n    os.read(0, 1)\n    os._exit(0)\nprint('forked', flush=True)\ntime.sleep(60)"
    with host("prisoners_dilemma", scripted("program", tmp_path, "family"), fork) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == ["cooperate\n", "forked\n"]
        assert len(alive(tmp_path)) == 3
        parent.kill()
        eventually(lambda: not alive(tmp_path))


def test_a_closed_player_starts_again_and_each_copy_has_its_own_process(tmp_path):
    player = load(tmp_path)
    player.choose(kuhn())
    player.close()
    player.close()
    player.choose(kuhn())
    copies = [copy.copy(player), copy.deepcopy(player), pickle.loads(pickle.dumps(player))]
    assert len({each.choose(kuhn()).explanation for each in [player, *copies]}) == len(alive(tmp_path)) == 4


def test_threads_get_their_own_answers(tmp_path):
    player, state = load(tmp_path), kuhn()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: player.choose(state, memory=n).memory, range(200))) == list(range(200))
    assert player.choose(state).explanation == str(*started(tmp_path))


def _ask(player, answers):
    answers.put(player.choose(kuhn()).explanation)
    player.close()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_has_its_own_process_and_leaves_its_parents_alone(tmp_path, method):
    player, context = load(tmp_path), multiprocessing.get_context(method)
    ours, answers = player.choose(kuhn()).explanation, context.Queue()
    (worker := context.Process(target=_ask, args=(player, answers))).start()
    assert answers.get(timeout=120) != ours
    worker.join()
    assert player.choose(kuhn()).explanation == ours
    assert alive(tmp_path) == [int(ours)]


def test_environments_play_copy_and_close(tmp_path):
    env = gym_env("prisoners_dilemma(rounds=9)", opponent=EXAMPLE)
    env.reset(seed=0)
    env.step(0)
    twin = copy.deepcopy(env)
    assert [env.step(1)[1] for _ in range(8)] == [twin.step(1)[1] for _ in range(8)]
    vector = sb3_env("kuhn_poker", 8, opponent=scripted("program", tmp_path, "fine"), seed=0)
    vector.reset()
    assert vector.step(np.ones(8, np.int64))[1].tolist() == [1.0] * 8  # it folds to every bet
    vector.close()
    assert len(started(tmp_path)) == 1
    assert not alive(tmp_path)


def test_a_match_starts_its_program_only_when_its_owner_runs_it(tmp_path, monkeypatch):
    seats = [scripted("program", tmp_path, "fine"), "random"]
    with Lab(tmp_path / "lab.db") as lab:
        played, waiting = (lab.create("kuhn_poker", seats, seed=seed) for seed in range(2))
        assert not started(tmp_path)
        assert lab.run(played.id, revision=played.revision).status == "completed"
    assert not alive(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "another user"))
    with Lab(tmp_path / "lab.db") as lab:
        lab.matches(), lab.inspect(played.id), lab.replay(played.id)
        with pytest.raises(SeatRefused):
            lab.run(waiting.id, revision=waiting.revision)
    assert len(started(tmp_path)) == 1


def test_the_command_evaluates_the_example(gamelab):  # noqa: F811
    printed = gamelab("evaluate", "kuhn_poker", EXAMPLE, "random", "--pairs", 20, "--json")
    assert json.loads(printed)["completed"] == 40


def test_the_example_plays_a_continuous_game():
    assert evaluate("pendulum(horizon=3)", EXAMPLE, pairs=2, seed=0).completed == 2
