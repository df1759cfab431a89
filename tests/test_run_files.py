"""A run's files in the Python tools that they are meant for."""

import json
import zipfile

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from test_export import mancala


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


def test_an_archive_has_the_runs_samples_and_could_pass_4_gib(run, tmp_path):
    mancala("export", run, tmp_path / "a.npz")
    samples = np.load(tmp_path / "a.npz")
    assert samples["policy"].sum(1) == pytest.approx(1, abs=0.01) and len(samples["pits"]) >= 100_000
    assert not samples["policy"][samples["pits"][:, :6] == 0].any()
    assert (abs(samples["outcome"]) <= samples["pits"].sum(1)).all()
    assert {entry.extract_version for entry in samples.zip.infolist()} == {zipfile.ZIP64_VERSION}


def test_a_resume_from_an_earlier_checkpoint_takes_no_curve_back(tmp_path):
    def train(samples):
        tiny = ["--set=network.width=8", "--set=learner.batch=64", "--set=selfplay.refresh_steps=5"]
        mancala("train", "quick", "--samples", samples, "--threads", 1, "--out", tmp_path, *tiny)

    train(1000)
    train(5000)
    # So a kill leaves it: the logs are ahead of the newest checkpoint, and end in part of a line.
    max((tmp_path / "checkpoints").iterdir()).unlink()
    with open(tmp_path / "scores.jsonl", "ab") as scores:
        scores.write(b'\xff\xfe\n{"version":1,"sec')
    mancala("compare", tmp_path, "--out", tmp_path / "compare.html")
    train(3000)
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    for name in ["scores", "metrics"]:
        steps = [json.loads(line)["steps"] for line in (tmp_path / f"{name}.jsonl").read_text().splitlines()]
        assert steps == sorted(steps) == [scalar.step for scalar in events.Scalars(f"{name}/steps")]
