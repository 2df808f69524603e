import gc
import multiprocessing
import threading
import time

import pytest

from gamelab.envs import batch_env
from gamelab.envs.crew import Crew


@pytest.mark.parametrize("size", [2, 5])
def test_each_part_runs_once(size):
    crew = Crew(size)
    for first in range(200):
        numbers = list(range(first, first + size))
        assert crew.run(abs, [[number] for number in numbers]) == numbers


def test_the_parts_run_at_the_same_time():
    assert sorted(Crew(3).run(threading.Barrier(3).wait, [[60]] * 3)) == [0, 1, 2]


@pytest.mark.parametrize("divisors", [(0, 1), (1, 0)])
def test_an_error_on_any_thread_reaches_the_caller_and_the_crew_goes_on(divisors):
    crew = Crew(2)
    with pytest.raises(ZeroDivisionError):
        crew.run(divmod, [(1, divisor) for divisor in divisors])
    assert crew.run(abs, [(-1,), (-2,)]) == [1, 2]


def test_ctrl_c_reaches_the_caller_only_once_every_part_is_over():
    meeting, over = threading.Barrier(2), []

    def part(is_callers):
        meeting.wait(60)
        if is_callers:
            raise KeyboardInterrupt
        time.sleep(0.05)
        over.append(True)

    with pytest.raises(KeyboardInterrupt):
        Crew(2).run(part, [[True], [False]])
    assert over


def test_the_logs_grow_though_each_step_is_interrupted_as_it_returns():
    env = batch_env("chess", 2, seed=0)
    env.reset()

    def interrupted(*arguments):
        env.tables.fast.play(*arguments)
        raise KeyboardInterrupt

    for _ in range(12):
        with pytest.raises(KeyboardInterrupt):
            env.tables.run(interrupted, env.tables.all, env.random_actions())
    assert len(env.game_state(0).history()) == 12


@pytest.mark.parametrize("closed", [True, False])
def test_the_threads_end_when_their_environment_is_closed_or_dropped(closed):
    before, env = set(threading.enumerate()), batch_env("kuhn_poker", 16, threads=3)
    env.reset()
    env.step(env.random_actions())
    ours = set(threading.enumerate()) - before
    assert len(ours) == 2
    if closed:
        env.close()
    else:
        del env
        gc.collect()
    for thread in ours:
        thread.join(60)
        assert not thread.is_alive()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_steps_on_with_threads_of_its_own():
    env, context = batch_env("kuhn_poker", 16, seed=0, threads=2), multiprocessing.get_context("fork")
    env.reset()
    env.step(env.random_actions())
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(env.step(env.random_actions()).rewards.tolist()), daemon=True)
    child.start()
    assert ours.poll(60)
    assert ours.recv() == env.step(env.random_actions()).rewards.tolist()
    child.join()
