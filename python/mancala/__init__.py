"""A neural Mancala engine: rules over NumPy batches, an exact solver, and batched search around any network.

>>> game = mancala.Game()
>>> game.play(3)
>>> mancala.analyse(game, sims=800).best
6

A move is 1 to 6, the mover's own pit in sowing order. `rules` is "kalah", "kalah-empty-capture", "avalanche" or
"oware". Bad input raises ValueError or TypeError. Long calls let other threads run, and stop on Ctrl-C.
"""

from . import _native, _runtime
from ._arrays import Evaluate, Step, encode, legal, step
from ._game import Game
from ._matches import Player, match, sweep
from ._positions import analyse, review, solve, solved
from ._results import Analysis, MoveAnalysis, Progress, Review, Score, Solution, SolvedSet, SweepRow, Verdict
from ._training import Curves, Samples, curves, samples, selfplay, train

__version__ = _native.VERSION
__all__ = [
    "Analysis",
    "Curves",
    "Evaluate",
    "Game",
    "MoveAnalysis",
    "Player",
    "Progress",
    "Review",
    "Samples",
    "Score",
    "Solution",
    "SolvedSet",
    "Step",
    "SweepRow",
    "Verdict",
    "analyse",
    "curves",
    "encode",
    "legal",
    "match",
    "review",
    "samples",
    "selfplay",
    "solve",
    "solved",
    "step",
    "sweep",
    "train",
]

_runtime.point_at_onnx_runtime()
