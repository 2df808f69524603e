"""The peers' side of each comparison, each by the fastest route that we know."""

import random

import gymnasium
import numpy as np

from .loops import aec_loop, legal_choice, ppo_loop, state_loop
from .timing import Work

BATCH = 1024
OPENSPIEL = {  # the games that it names differently
    "holdem": "universal_poker(betting=nolimit,bettingAbstraction=fchpa,numPlayers=2,blind=100 50,firstPlayer=2 1 1 1,"
    "numRounds=4,numSuits=4,numRanks=13,numHoleCards=2,numBoardCards=0 3 1 1,stack=20000 20000)",
}
PETTINGZOO = {
    "chess": "classic/chess-v6",
    "connect_four": "classic/connect_four-v3",
    "holdem": "classic/texas_holdem_no_limit-v6",
}


def openspiel_state(name: str) -> Work:
    import pyspiel

    return state_loop(pyspiel.load_game(OPENSPIEL.get(name, name)))


def openspiel_observed(name: str) -> Work:
    """OpenSpiel has no batch. It fills one reused tensor, and its list of legal actions stands in for the mask."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    game = pyspiel.load_game(OPENSPIEL.get(name, name))
    observation = make_observation(game)
    return state_loop(game, lambda state: observation.set_from(state, state.current_player()))


def pgx_batch(name: str) -> Work:
    """One jitted call chooses, steps and resets."""
    import jax
    import jax.numpy as jnp
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make(name)
    step = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(state, key):
        key, choosing, dealing = jax.random.split(key, 3)
        actions = jax.random.categorical(choosing, jnp.log(state.legal_action_mask))
        return step(state, actions, jax.random.split(dealing, BATCH)), key

    key = jax.random.PRNGKey(0)
    carried = jax.jit(jax.vmap(env.init))(jax.random.split(key, BATCH)), key

    def work() -> int:
        nonlocal carried
        for _ in range(4):
            carried = advance(*carried)
        jax.block_until_ready(carried)
        return 4 * BATCH

    return work


def gymnasium_cartpole() -> Work:
    """Gymnasium's own vectorised CartPole, which is NumPy throughout."""
    env, rng = gymnasium.make_vec("CartPole-v1", BATCH, "vector_entry_point").unwrapped, np.random.default_rng(0)
    env.reset(seed=0)

    def work() -> int:
        for _ in range(16):
            env.step(rng.integers(2, size=BATCH))
        return 16 * BATCH

    return work


def _pettingzoo(name: str):
    """Without its wrappers, which only add checks."""
    import pettingzoo

    return pettingzoo.make("aec", PETTINGZOO[name]).unwrapped


def pettingzoo_aec(name: str) -> Work:
    return aec_loop(_pettingzoo(name))


class AgainstRandom(gymnasium.Env):
    """The adapter that training on a PettingZoo game takes."""

    def __init__(self, name: str) -> None:
        self.env, self.uniform = _pettingzoo(name), random.Random(0).random
        self.agent = self.env.possible_agents[0]
        self.observation_space = self.env.observation_space(self.agent)["observation"]
        self.action_space = self.env.action_space(self.agent)

    def _reply(self):
        env = self.env
        while not (over := any(env.terminations.values())) and env.agent_selection != self.agent:
            env.step(legal_choice(env.observe(env.agent_selection)["action_mask"], self.uniform))
        self.seen = env.observe(self.agent)
        return self.seen["observation"], float(env.rewards[self.agent]), over, False, {}

    def reset(self, *, seed=None, options=None):
        while True:
            self.env.reset()
            observation, _, over, _, info = self._reply()
            if not over:
                return observation, info

    def step(self, action):
        self.env.step(action)
        return self._reply()

    def action_masks(self):
        return np.asarray(self.seen["action_mask"], bool)


def pettingzoo_ppo(name: str, count: int) -> Work:
    from stable_baselines3.common.vec_env import DummyVecEnv

    return ppo_loop(DummyVecEnv([lambda: AgainstRandom(name)] * count))
