"""Measuring players and searches against each other."""

import json
import os
from collections.abc import Iterable
from typing import Unpack

from ._arrays import Evaluate
from ._call import Call, checked, flags, text, without_table
from ._game import Game, as_game
from ._options import Machine, Path, Thinking
from ._results import Score, SweepRow


class Player:
    """A function or a network's file, with how it searches: by default, 800 simulations a move.

    The options are `sims`, `time`, `batching`, `width`, `precision`, `memory`, `table_seeds` and `no_table`.
    """

    def __init__(self, network: Evaluate | Path = "default", **options: Unpack[Thinking]) -> None:
        self._network = network
        self._options = checked(options, Thinking)

    def _text(self, call: Call) -> str:
        if isinstance(self._network, str | os.PathLike):
            return ",".join([text(self._network), *(flag[2:] for flag in flags(self._options))])
        return ",".join([call.name(self._network), *(flag[2:] for flag in flags(without_table(self._options)))])


def match(
    a: Player | Evaluate | Path,
    b: Player | Evaluate | Path,
    *,
    games: int = 100,
    rules: str | None = None,
    seeds_per_pit: int = 4,
    start: Game | str | None = None,
    opening_moves: int = 4,
    first: bool = False,
    save: Path | None = None,
    random_seed: int | None = None,
    **options: Unpack[Machine],
) -> Score:
    """Plays each random opening from both sides, or if `first` with `a` always beginning, and scores `a`.

    A player is a `Player`, a function, or text as `mancala match` takes it: "random", "solver", "level=3",
    "alpha-beta,depth=6" or "runs/quick,sims=200". `save` names a new file for the games.
    """
    game = as_game(start, rules, seeds_per_pit)
    terms = {"from": game.position, "games": games, "opening_moves": opening_moves, "first": first, "save": save}
    call = Call("match", rules=rules, random_seed=random_seed, **terms)
    call.add(options, Machine)
    players = [(player if isinstance(player, Player) else Player(player))._text(call) for player in (a, b)]
    return Score._of(json.loads(call.run(*players, games=[game])))


def sweep(
    evaluate: Evaluate | None = None,
    *,
    batching: str | Iterable[str] | None = None,
    width: int | Iterable[int] | None = None,
    sims: int | Iterable[int] | None = None,
    positions: Iterable[Game | str] = (),
    rules: str | None = None,
    repeats: int = 3,
    table_seeds: int | None = None,
    model: Path | None = None,
    **options: Unpack[Machine],
) -> list[SweepRow]:
    """Measures each batching mode, width and budget against the sequential search, as `mancala bench search` does.

    Without `positions`, it searches 100 solved full boards, and scores its moves. What is left open is chosen to
    take under two minutes.
    """
    settings = {"batching": batching, "width": width, "sims": sims, "repeats": repeats, "table_seeds": table_seeds}
    call = Call("sweep", rules=rules, model=model, **settings)
    call.add(options, Machine)
    call.use(evaluate, {"model": model})
    games = [as_game(one, rules) for one in ([positions] if isinstance(positions, str) else positions)]
    return [SweepRow._of(row) for row in json.loads(call.run(games=games))]
