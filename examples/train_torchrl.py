"""TorchRL's DQN learns tic-tac-toe by self-play through the AEC environment.

It needs `pip install torchrl`.
"""

import numpy as np
import torch
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.data import Categorical, LazyTensorStorage, TensorDictReplayBuffer
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, EGreedyModule, QValueModule
from torchrl.objectives import DQNLoss, SoftUpdate

from gamelab.envs import Policy, aec_env
from gamelab.lab import evaluate

GAME, ACTIONS = "tic_tac_toe", 9
ROUNDS, STEPS, UPDATES = 8, 500, 100


class Net(MLP):
    def forward(self, planes):
        return super().forward(planes.float().flatten(-3))


def moves(rollout, mover, other):
    """One seat's transitions. Each ends in the position as the other seat sees it."""
    steps = rollout[mover].clone()
    steps["next"] = rollout["next", other].clone().set("reward", rollout["next", mover, "reward"])
    return steps[steps["mask"]]  # where it was this seat's turn


def train():
    env = PettingZooWrapper(aec_env(GAME), use_mask=True, done_on_any=True, seed=0)
    first, second = env.possible_agents
    net = Net(in_features=27, out_features=ACTIONS, num_cells=[128, 128], activation_class=torch.nn.ReLU)
    actor = TensorDictSequential(
        TensorDictModule(net, in_keys=[("observation", "observation")], out_keys=["action_value"]),
        QValueModule(action_space="categorical", action_mask_key="action_mask"),
    )
    explore = EGreedyModule(Categorical(ACTIONS), eps_init=0.5, eps_end=0.5, action_mask_key="action_mask")
    loss = DQNLoss(actor, action_space="categorical")
    loss.make_value_estimator(gamma=-0.95)  # negative, because the next position's value is the other seat's
    targets, optimizer = SoftUpdate(loss, tau=0.05), torch.optim.Adam(loss.parameters(), lr=2e-3)
    buffer = TensorDictReplayBuffer(storage=LazyTensorStorage(ROUNDS * STEPS), batch_size=256)

    def act(data):
        for agent in first, second:
            explore(actor(data[agent]))
        return data

    for _ in range(ROUNDS):
        with torch.no_grad():
            rollout = env.rollout(STEPS, act, trust_policy=True, break_when_any_done=False)
        buffer.extend(moves(rollout, first, second))
        buffer.extend(moves(rollout, second, first))
        for _ in range(UPDATES):
            optimizer.zero_grad()
            loss(buffer.sample())["loss"].backward()
            optimizer.step()
            targets.step()
    return net


if __name__ == "__main__":
    torch.manual_seed(0)
    net = train()

    @torch.no_grad()
    def best_actions(observations, masks):
        return np.where(masks, net(torch.as_tensor(observations)).numpy(), -np.inf).argmax(axis=1)

    print(evaluate(GAME, Policy(best_actions), "random", pairs=1000, opening=0, seed=0))
