"""Self-play, training runs, and what they leave behind."""

import io
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from ._arrays import Evaluate
from ._call import Call
from ._options import Machine, Path
from ._results import Progress

# More games at once than this would only outgrow the processor's cache.
WIDEST_BATCH = 4096


@dataclass(frozen=True)
class Samples:
    """Positions with what a network should learn about them."""

    pits: NDArray[np.uint8]
    lead: NDArray[np.int8] | None
    """Only in Oware."""
    policy: NDArray[np.float32]
    """N × 6: the target for the moves."""
    value: NDArray[np.float32]
    """The target for the mean of the margin to come."""
    outcome: NDArray[np.float32]
    """One result of playing on, the target for that margin's distribution."""

    def __len__(self) -> int:
        return len(self.pits)


@dataclass(frozen=True)
class Curves:
    """A run's two logs, each as a column for each field. A line that lacks a field has NaN."""

    metrics: dict[str, NDArray[np.float64]]
    """A line a second, with the fields of `Progress`."""
    scores: dict[str, NDArray[np.float64]]
    """A line for each new network, which is scored on the tuning set."""


def selfplay(
    evaluate: Evaluate | None = None,
    *,
    games: int = 1024,
    config: Path = "quick",
    set: Mapping[str, object] | None = None,
    rules: str | None = None,
    seeds_per_pit: int | None = None,
    random_seed: int | None = None,
    model: Path | None = None,
    **options: Unpack[Machine],
) -> Samples:
    """Plays whole games as a run with this config would, and returns their samples.

    `config` is a TOML file or a preset such as "alphazero", and `set` changes its keys, as in
    `{"selfplay.simulations": 32}`. All games go forward together, and each adds one board to a batch.
    """
    call = Call("selfplay", games=games, rules=rules, seeds_per_pit=seeds_per_pit, random_seed=random_seed, model=model)
    call.words += _changes({"selfplay.games": min(games, WIDEST_BATCH), **(set or {})})
    call.add(options, Machine)
    call.use(evaluate, {"model": model})
    return _samples(call.run(config))


def train(
    config: Path = "quick",
    *,
    out: Path | None = None,
    seconds: float | None = None,
    samples: int | None = None,
    init: Path | None = None,
    set: Mapping[str, object] | None = None,
    rules: str | None = None,
    seeds_per_pit: int | None = None,
    random_seed: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    **options: Unpack[Machine],
) -> Progress:
    """Trains one of the engine's own networks in the folder `out`, or goes on with the run there.

    `progress` is called about once a second. After Ctrl-C, or an exception from `progress`, the run is saved and
    that exception is raised.
    """

    def watch(line: str) -> None:
        if progress is not None:
            progress(Progress._of(json.loads(line)))

    terms = {"out": out, "seconds": seconds, "samples": samples, "init": init}
    call = Call("train", rules=rules, seeds_per_pit=seeds_per_pit, random_seed=random_seed, **terms)
    call.words += _changes(set or {})
    call.add(options, Machine)
    return Progress._of(json.loads(call.run(config, progress=watch)))


def samples(run: Path, *, rules: str | None = None) -> Samples:
    """The samples in a run's folder, oldest first: its last replay buffer at least."""
    return _samples(Call("samples", rules=rules).run(run))


def curves(run: Path) -> Curves:
    """A run's metrics and scores so far."""
    logs = json.loads(Call("curves").run(run))
    return Curves(**{name: {key: np.array(log[key], np.float64) for key in log} for name, log in logs.items()})


def _changes(keys: Mapping[str, object]) -> list[str]:
    def plain(value: object) -> object:
        return os.fspath(value) if isinstance(value, os.PathLike) else np.asarray(value).tolist()

    # These values read the same in JSON and in TOML.
    return [f"--set={key}={json.dumps(plain(value), ensure_ascii=False)}" for key, value in keys.items()]


def _samples(archive: bytes) -> Samples:
    with np.load(io.BytesIO(archive)) as arrays:
        return Samples(arrays["pits"], arrays.get("lead"), arrays["policy"], arrays["value"], arrays["outcome"])
