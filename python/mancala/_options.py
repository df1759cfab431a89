"""The options that calls share. Each means what the command's flag of that name does."""

import os
from typing import TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]


class Machine(TypedDict, total=False):
    device: str
    """One of auto, cpu and cuda."""
    threads: int


class Limits(TypedDict, total=False):
    memory: int | str
    """Mebibytes, or a size such as "2G"."""
    table_seeds: int
    no_table: bool


class Thinking(Limits, total=False):
    sims: int
    """Simulations a move; 0 is the network's own answer."""
    time: float
    """Seconds a move, in place of `sims`."""
    batching: str
    """One of sequential, virtual-loss and exact."""
    width: int
    precision: str
    """A dense network's arithmetic on a CPU: int8, or full, which `sims` under 100 have anyway."""


class Search(Thinking, Machine, total=False):
    model: Path
    """A network file, a checkpoint, a run's folder or an ONNX model, in place of the built-in network."""
