"""Tianshou's DQN learns tic-tac-toe by self-play through the AEC environment.

It needs `pip install tianshou`.
"""

import logging

import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from gamelab.envs import Policy, aec_env
from gamelab.lab import evaluate

GAME, ENVS, STEPS = "tic_tac_toe", 50, 12_000


class Env(PettingZooEnv):
    def __init__(self):
        super().__init__(aec_env(GAME))

    def step(self, action):
        # Only an episode's last info has `terminal_reason`, and Tianshou's trainer takes the gaps for NaNs.
        *outcome, _ = super().step(action)
        return *outcome, {}


def train():
    env = Env()
    shape = env.observation_space["observation"].shape
    net = Net(state_shape=shape, action_shape=env.action_space.n, hidden_sizes=[128, 128])
    # A seat's policy is never told that it is training, so it explores by eps_inference.
    policy = DiscreteQLearningPolicy(model=net, action_space=env.action_space, eps_inference=0.4)
    # Tianshou counts both players' moves, so a seat's next turn is two steps ahead.
    learner = DQN(policy=policy, optim=AdamOptimizerFactory(lr=2e-3), n_step_return_horizon=2, target_update_freq=20)
    players = MultiAgentOffPolicyAlgorithm(algorithms=[learner, learner], env=env)
    buffer = VectorReplayBuffer(STEPS, ENVS)
    collector = Collector(players, DummyVectorEnv([Env] * ENVS), buffer, exploration_noise=True)
    players.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=STEPS,
            collection_step_num_env_steps=500,
            update_step_num_gradient_steps_per_sample=0.04,
            batch_size=256,
        )
    )
    return net


if __name__ == "__main__":
    logging.getLogger("tianshou").setLevel(logging.ERROR)  # it warns of every batch of two-player returns
    np.random.seed(0)
    torch.manual_seed(0)
    net = train()

    @torch.no_grad()
    def best_actions(observations, masks):
        return np.where(masks, net(observations)[0].numpy(), -np.inf).argmax(axis=1)

    print(evaluate(GAME, Policy(best_actions), "random", pairs=1000, opening=0, seed=0))
