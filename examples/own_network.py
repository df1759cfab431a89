"""Trains a small PyTorch network by self-play, and plots it against perfect play.

pip install . torch matplotlib
python examples/own_network.py [ROUNDS]
"""

import sys
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

import mancala

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 60
GAMES, BATCH = 1024, 512
SEEDS = 10  # the unit of the network's margin, which keeps its output near 1

torch.manual_seed(1)
network = nn.Sequential(nn.Linear(384, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU(), nn.Linear(128, 7))
optimizer = torch.optim.AdamW(network.parameters(), lr=3e-3)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, ROUNDS)


def forward(pits: NDArray[np.uint8]) -> tuple[torch.Tensor, torch.Tensor]:
    """The logits of the legal moves, and the margin still to come."""
    outputs = network(torch.from_numpy(mancala.encode(pits)))
    return outputs[:, :6].masked_fill(torch.from_numpy(~mancala.legal(pits)), -1e4), SEEDS * outputs[:, 6]


def evaluate(pits: NDArray[np.uint8]) -> tuple[Any, Any]:
    """What the engine calls, for a search and for self-play alike."""
    with torch.no_grad():
        logits, margin = forward(pits)
        return logits.softmax(1).numpy(), margin.numpy()


def learn(samples: mancala.Samples) -> None:
    for rows in np.array_split(torch.randperm(len(samples)).numpy(), len(samples) // BATCH):
        logits, margin = forward(samples.pits[rows])
        policy_loss = nn.functional.cross_entropy(logits, torch.from_numpy(samples.policy[rows]))
        margin_loss = nn.functional.mse_loss(margin, torch.from_numpy(samples.value[rows]))
        optimizer.zero_grad()
        (policy_loss + 0.1 * margin_loss).backward()
        optimizer.step()
    schedule.step()


def kept(truth: mancala.SolvedSet, moves: NDArray[np.int64]) -> float:
    """The percentage of solved positions where these moves win, draw or lose as the best move does."""
    chosen = truth.margins[np.arange(len(moves)), moves - 1]
    return 100 * float(np.mean(np.sign(chosen) == np.sign(truth.margins.max(1))))


truth = mancala.solved("tuning")
seen, curve = [0], [kept(truth, evaluate(truth.pits)[0].argmax(1) + 1)]
for number in range(ROUNDS):
    samples = mancala.selfplay(evaluate, games=GAMES, random_seed=number)
    learn(samples)
    seen.append(seen[-1] + len(samples))
    curve.append(kept(truth, evaluate(truth.pits)[0].argmax(1) + 1))
    print(f"{seen[-1]:>9,} samples: the best outcome is kept in {curve[-1]:.1f}%")

answers = mancala.analyse(truth.positions, sims=100, evaluate=evaluate)
searched = kept(truth, np.array([answer.best for answer in answers]))
print(f"with 100 simulations: {searched:.1f}%")

plt.axhline(100, color="black", label="perfect play")
plt.plot(seen[-1], searched, "o", label="with 100 simulations")
plt.plot(seen, curve, label="the network alone")
plt.xlabel("self-play positions")
plt.ylabel("solved positions where it keeps the best outcome, %")
plt.legend()
plt.savefig("own_network.png")
