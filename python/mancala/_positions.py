"""Judging positions and games."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Unpack, overload

import numpy as np

from ._arrays import PITS, Evaluate
from ._call import Call, without_table
from ._game import Game, as_game
from ._options import Limits, Path, Search
from ._results import Analysis, MoveAnalysis, Review, Solution, SolvedSet, Verdict


@overload
def analyse(
    position: Game | str | None = None,
    *,
    rules: str | None = None,
    seeds_per_pit: int = 4,
    evaluate: Evaluate | None = None,
    **options: Unpack[Search],
) -> Analysis: ...
@overload
def analyse(
    position: list[Game] | list[str],
    *,
    rules: str | None = None,
    evaluate: Evaluate | None = None,
    **options: Unpack[Search],
) -> list[Analysis]: ...
def analyse(
    position: Game | str | list[Game] | list[str] | None = None,
    *,
    rules: str | None = None,
    seeds_per_pit: int = 4,
    evaluate: Evaluate | None = None,
    **options: Unpack[Search],
) -> Analysis | list[Analysis]:
    """Judges each move of a position, by default the start, for a second or for `sims` simulations.

    `evaluate` takes the network's place, and then gets no endgame table unless `table_seeds` asks for one. The other
    options are `time`, `batching`, `width`, `precision`, `memory`, `no_table`, `model`, `device` and `threads`. A
    list of positions gets a list of answers, and loads the network only once.
    """
    games = [as_game(one, rules, seeds_per_pit) for one in (position if isinstance(position, list) else [position])]
    lines = _think("analyse", games, rules, evaluate, options)
    answers = [Analysis._of(line, moves=[MoveAnalysis._of(move) for move in line["moves"]]) for line in lines]
    return answers if isinstance(position, list) else answers[0]


def review(
    game: Game | str, *, rules: str | None = None, evaluate: Evaluate | None = None, **options: Unpack[Search]
) -> Review:
    """Finds what each move of a game or its record cost, in half a second each. The options are `analyse`'s."""
    game = Game.parse(game, rules=rules) if isinstance(game, str) else game
    if not isinstance(game, Game):
        raise TypeError(f"a game is a Game or the text of its record, not {type(game).__name__}")
    [line] = _think("review", [game], rules, evaluate, options)
    return Review(line["margins"], [Verdict._of(move) for move in line["moves"]])


def solve(
    position: Game | str | None = None,
    *,
    rules: str | None = None,
    seeds_per_pit: int = 4,
    best: bool = False,
    time: float | None = None,
    threads: int | None = None,
    **options: Unpack[Limits],
) -> Solution:
    """Finds each move's exact final margin, or if `best`, only a best move's. After `time` seconds it gives bounds.

    The other options are `memory`, `table_seeds` and `no_table`. Oware cannot be solved.
    """
    call = Call("solve", rules=rules, best=best, time=time, threads=threads)
    call.add(options, Limits)
    [line] = json.loads(call.run(games=[as_game(position, rules, seeds_per_pit)]))
    by_move = {key: {int(move): value for move, value in line[key].items()} for key in ("margins", "bounds")}
    return Solution._of(line, **by_move)


def solved(name: Path = "tuning", *, rules: str = "kalah") -> SolvedSet:
    """The built-in set tuning, held-out, full-tuning or full-held-out, or a file of `mancala solve --json`."""
    lines = json.loads(Call("solved", rules=rules).run(name))
    margins = [[line["margins"].get(str(move + 1), -np.inf) for move in range(PITS)] for line in lines]
    return SolvedSet(
        positions=[line["position"] for line in lines],
        pits=np.array([line["pits"] for line in lines], np.uint8),
        lead=np.array([line["lead"] for line in lines], np.int8),
        margins=np.array(margins, np.float32),
    )


def _think(
    job: str, games: Sequence[Game], rules: str | None, evaluate: Evaluate | None, options: Mapping[str, object]
) -> Any:
    call = Call(job, rules=rules)
    call.add(options if evaluate is None else without_table(options), Search)
    call.use(evaluate, options)
    return json.loads(call.run(games=games))
