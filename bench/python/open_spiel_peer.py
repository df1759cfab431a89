"""The Python module beside OpenSpiel, on one core: making moves, and searching with the same PyTorch network.

pip install . open_spiel torch
taskset -c 0 python bench/python/open_spiel_peer.py
"""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyspiel
import torch
from numpy.typing import NDArray
from open_spiel.python.algorithms import mcts

import mancala

BOARDS, SEARCHES, SIMULATIONS, REPEATS = 16_384, 20, 800, 7
torch.manual_seed(1)
torch.set_num_threads(1)
torch.set_grad_enabled(False)
NETWORK = torch.nn.Sequential(
    torch.nn.Linear(12, 64), torch.nn.ReLU(), torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 7)
)
PEER, PUCT = pyspiel.load_game("mancala"), mcts.SearchNode.puct_value


def evaluate(pits: NDArray[Any]) -> tuple[Any, Any]:
    outputs = NETWORK(torch.from_numpy(pits).float() / 4)
    return outputs[:, :6].softmax(1).numpy(), outputs[:, 6].numpy()


class PeerEvaluator:
    """OpenSpiel asks for a state's value and, on a later visit, for its priors. One pass serves both."""

    def __init__(self) -> None:
        self.known: dict[tuple[float, ...], tuple[list[float], float]] = {}

    def look(self, state: Any) -> tuple[list[float], float]:
        cells = state.observation_tensor()
        pits = tuple(cells[8:14] + cells[1:7] if state.current_player() else cells[1:7] + cells[8:14])
        if pits not in self.known:
            policy, margin = evaluate(np.array([pits], np.float32))
            self.known[pits] = policy[0].tolist(), float(margin[0])
        return self.known[pits]

    def evaluate(self, state: Any) -> list[float]:
        value = self.look(state)[1]
        return [-value, value] if state.current_player() else [value, -value]

    def prior(self, state: Any) -> list[tuple[int, float]]:
        policy = self.look(state)[0]
        return [(action, policy[action % 7 - 1]) for action in state.legal_actions()]


def opening(rng: np.random.Generator, most_moves: int) -> tuple[mancala.Game, Any]:
    """The same unfinished game for both."""
    game, state = mancala.Game(), PEER.new_initial_state()
    for _ in range(rng.integers(most_moves)):
        action = rng.choice(state.legal_actions())
        if not state.child(action).is_terminal():
            state.apply_action(action)
            game.play(action % 7)
    return game, state


def rate(work: Callable[[Any], int], set_up: Callable[[], Any] = lambda: None) -> float:
    """The median of what `work` does in a second."""
    rates = []
    for _ in range(REPEATS):
        given, started = set_up(), time.perf_counter()
        rates.append(work(given) / (time.perf_counter() - started))
    return statistics.median(rates)


def show(name: str, ours: float, theirs: float) -> None:
    print(f"{name:<44} {ours:>12,.0f} {theirs:>12,.0f} {ours / theirs:>6.1f}×")


def steps(rng: np.random.Generator) -> None:
    games, states = zip(*(opening(rng, 30) for _ in range(BOARDS)), strict=True)
    actions = [int(rng.choice(state.legal_actions())) for state in states]
    pits, moves = np.array([game.pits for game in games], np.uint8), np.array(actions, np.uint8) % 7

    def theirs(clones: list[Any], reads: bool) -> int:
        for state, action in zip(clones, actions, strict=True):
            state.apply_action(action)
            if reads:
                state.is_terminal(), state.current_player(), state.observation_tensor(0)
        return BOARDS

    ours = rate(lambda _: len(mancala.step(pits, moves).over))
    for name, reads in [("step: the move alone", False), ("step: with the next board, mover and end", True)]:
        show(name, ours, rate(partial(theirs, reads=reads), lambda: [state.clone() for state in states]))


def searches(rng: np.random.Generator) -> None:
    games, states = zip(*(opening(rng, 10) for _ in range(SEARCHES)), strict=True)

    def theirs(_: None) -> int:
        bots = (mcts.MCTSBot(PEER, 2, SIMULATIONS, PeerEvaluator(), child_selection_fn=PUCT) for _ in states)
        return sum(bot.mcts_search(state).explore_count for bot, state in zip(bots, states, strict=True))

    def ours(**options: Any) -> float:
        def work(_: None) -> int:
            return sum(
                mancala.analyse(game, sims=SIMULATIONS, evaluate=evaluate, **options).simulations for game in games
            )

        return rate(work)

    peer = rate(theirs)
    for batching, width in [("sequential", 1), ("exact", 64), ("virtual-loss", 64), ("virtual-loss", 256)]:
        show(f"search: {batching}, width {width}", ours(batching=batching, width=width), peer)


print(f"{'a second':<44} {'mancala':>12} {'OpenSpiel':>12}")
steps(np.random.default_rng(1))
searches(np.random.default_rng(1))
