"""PyTorch's figures for the large copy and the large product of `mancala bench device`, timed as ours are."""

import json
import math
import sys
import time
from collections.abc import Callable
from typing import Any

import torch

SETTINGS: dict[str, Any] = json.loads(sys.argv[1])


def timed(work: Callable[[], object]) -> list[float]:
    def seconds(times: int) -> float:
        started = time.perf_counter()
        for _ in range(times):
            work()
        torch.cuda.synchronize()
        return (time.perf_counter() - started) / times

    times = 1
    for _ in range(3):
        times = math.ceil(SETTINGS["seconds_a_run"] / seconds(times))
    return [seconds(times) for _ in range(SETTINGS["repeats"])]


def copy() -> tuple[list[float], bool]:
    source = torch.randint(1, 1 << 30, (SETTINGS["bytes"] // 4,), device="cuda", dtype=torch.int32)
    target = torch.zeros_like(source)
    return timed(lambda: target.copy_(source)), torch.equal(source, target)


def product() -> tuple[list[float], bool]:
    dtype = torch.bfloat16 if SETTINGS["bf16"] else torch.float16
    left, right, result = (torch.rand(3, SETTINGS["n"], SETTINGS["n"], device="cuda") * 2 - 1).to(dtype)
    runs = timed(lambda: torch.mm(left, right, out=result))
    expected = left[-1].double() @ right.double()
    return runs, bool((result[-1] - expected).norm() < 0.01 * expected.norm())


if __name__ == "__main__":
    print(json.dumps([copy(), product()]))
