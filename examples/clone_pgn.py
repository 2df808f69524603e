"""Clone a chess policy from a PGN file, then test it on held-out games and against a random player.

    python examples/clone_pgn.py games.pgn

It needs PyTorch, which the `train` extra installs.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch

from gamelab.envs import Policy
from gamelab.lab import Lab, dataset, evaluate

BATCH = 256


def logits(network, observations, masks):
    scores = network(torch.from_numpy(observations).float())
    return scores.masked_fill(~torch.from_numpy(masks), -torch.inf)


def fit(data, rows, epochs, seed):
    torch.manual_seed(seed)
    network = torch.nn.Sequential(
        torch.nn.Flatten(),
        torch.nn.Linear(data.observations[0].size, 128),
        torch.nn.ReLU(),
        torch.nn.Linear(128, data.masks.shape[1]),
    )
    optimizer, rng = torch.optim.Adam(network.parameters(), 3e-3), np.random.default_rng(seed)
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(rows), len(rows) // BATCH + 1):
            scores = logits(network, data.observations[batch], data.masks[batch])
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(scores, torch.from_numpy(data.actions[batch])).backward()
            optimizer.step()
    return network.requires_grad_(False)


def accuracy(network, data, rows):
    batches = np.array_split(rows, len(rows) // BATCH + 1)
    guesses = [logits(network, data.observations[batch], data.masks[batch]).argmax(1).numpy() for batch in batches]
    return float((np.concatenate(guesses) == data.actions[rows]).mean())


def clone(pgn, epochs=3, pairs=50, seed=0):
    """The share of held-out moves that the clone predicts, that of a random guess, and the clone's evaluation."""
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder, "lab.db")) as lab:
        imported = lab.import_file(pgn)
        print(imported)
        data = dataset(imported.matches, unfinished=True)  # moves can be imitated without a result

    # Whole games are held out: positions from one game are too alike to test each other.
    held_out = np.isin(data.matches, np.unique(data.matches)[::5])
    if held_out.all():
        raise SystemExit("The file needs at least two games: one to learn from and one to test on.")
    network = fit(data, np.flatnonzero(~held_out), epochs, seed)

    policy = Policy(lambda observations, masks: logits(network, observations, masks).softmax(1).numpy())
    guess = float((1 / data.masks.sum(1)[held_out]).mean())
    result = evaluate("chess", policy, "random", pairs=pairs, seed=seed)
    return accuracy(network, data, np.flatnonzero(held_out)), guess, result


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pgn")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--pairs", type=int, default=50)
    predicted, guess, result = clone(**vars(parser.parse_args()))
    print(f"Held-out moves predicted: {predicted:.1%} (a random guess: {guess:.1%})")
    print(result)
