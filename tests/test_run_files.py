"""A run's files in the Python tools that they are meant for."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from test_export import mancala

EXAMPLE = Path(__file__).parent.parent / "examples" / "from_python.py"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "run"
    mancala("train", "quick", "--samples", 100_000, "--threads", 1, "--out", folder)
    return folder


def test_tensorboard_reads_the_same_curves_as_the_json_lines(run):
    events = EventAccumulator(str(run / "tensorboard")).Reload()
    for name, field in [("scores", "outcome_kept"), ("scores", "margin_error"), ("metrics", "policy_loss")]:
        lines = [json.loads(line) for line in (run / f"{name}.jsonl").read_text().splitlines()]
        lines, scalars = [line for line in lines if field in line], events.Scalars(f"{name}/{field}")
        assert [scalar.step for scalar in scalars] == [line["steps"] for line in lines]
        assert [scalar.value for scalar in scalars] == pytest.approx([line[field] for line in lines])


def test_the_example_loads_samples_and_answers_as_analyse_does(run, tmp_path):
    model, archive, position = tmp_path / "a.onnx", tmp_path / "a.npz", "0,5,5,1,6,5/2/5,5,4,4,0,5/1 n"
    mancala("export", run, model)
    mancala("export", run, archive)
    samples = np.load(archive)
    assert samples["policy"].sum(1) == pytest.approx(1, abs=0.01)
    assert not samples["policy"][samples["pits"][:, :6] == 0].any()
    assert (abs(samples["outcome"]) <= samples["pits"].sum(1)).all()

    printed = subprocess.check_output([sys.executable, EXAMPLE, model, archive, position], text=True)
    loaded, answer = map(json.loads, printed.splitlines())
    assert loaded["samples"] >= 100_000 and loaded["margin_error"] < abs(samples["value"]).mean()
    analysis = json.loads(mancala("analyse", position, "--sims", 0, "--json", "--model", run))
    assert answer["best"] == analysis["best"]
    for move in analysis["moves"]:
        assert answer["priors"][move["move"] - 1] == pytest.approx(move["prior"], abs=1e-4)
