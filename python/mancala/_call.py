"""Asking the engine for a job, in the words of the command line."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from . import _native
from ._arrays import Evaluate, on_bytes
from ._game import Game


class Call:
    """One job, as its options are gathered."""

    def __init__(self, job: str, **options: object) -> None:
        self.words = [job, *flags(options)]
        self.functions: list[tuple[str, Evaluate]] = []

    def add(self, options: Mapping[str, object], known: Any) -> None:
        """Takes a caller's `**options`, which must be keys of the TypedDict `known`."""
        self.words += flags(checked(options, known))

    def name(self, evaluate: Evaluate) -> str:
        """What stands for a function among the words, and in results."""
        if not callable(evaluate):
            raise TypeError(f"evaluate must be a function, not {type(evaluate).__name__}")
        own = re.sub(r"\W", "", getattr(evaluate, "__name__", type(evaluate).__name__))
        name = f"{own}_2()" if f"{own}()" in dict(self.functions) else f"{own}()"
        self.functions.append((name, evaluate))
        return name

    def use(self, evaluate: Evaluate | None, options: Mapping[str, object]) -> None:
        """Has a function, if there is one, take the network's place."""
        if evaluate is not None:
            if options.get("model") is not None:
                raise ValueError("give evaluate or model, not both")
            self.words.append(f"--model={self.name(evaluate)}")

    def run(
        self, *arguments: object, games: Sequence[Game] = (), progress: Callable[[str], object] | None = None
    ) -> bytes:
        words = [*self.words, "--", *map(text, arguments)]
        functions = [(name, on_bytes(evaluate)) for name, evaluate in self.functions]
        return _native.call(words, [game._game for game in games], functions, progress)


def checked(options: Mapping[str, object], known: Any) -> Mapping[str, object]:
    for key in options.keys() - known.__optional_keys__:
        raise TypeError(f"unknown option {key!r}; the others are {', '.join(sorted(known.__optional_keys__))}")
    return options


def without_table(options: Mapping[str, object]) -> dict[str, object]:
    """A function is judged by itself, unless a table is asked for."""
    return {"no_table": options.get("table_seeds") is None, **options}


def flags(options: Mapping[str, object]) -> list[str]:
    given = {key.replace("_", "-"): value for key, value in options.items() if value is not None and value is not False}
    return [f"--{key}" if value is True else f"--{key}={text(value)}" for key, value in given.items()]


def text(value: object) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    return ",".join(map(text, value)) if isinstance(value, Iterable) else str(value)
