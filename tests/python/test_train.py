"""`train`, and what TensorBoard's own readers make of a run."""

import json
import os
import shutil
import signal
import threading
import time
from pathlib import Path
from typing import Any

import pytest
from common import ROOT, SMALL, THREE_GAMES, command
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

import tercet

RUN = Path("runs/small")
KEYS = {"train.batch": 16, "train.log_every": 5, "train.checkpoint_every": 10, "model.hidden": [8]}
RATED = {**KEYS, "rating.games": 2, "rating.nodes": 2, "rating.opponent": "random"}
Curves = dict[str, list[tuple[int, Any]]]


def shown(reader: Any) -> Curves:
    tags = reader.Reload().Tags()["tensors"]
    return {tag: [(event.step, event.tensor_proto.float_val[0]) for event in reader.Tensors(tag)] for tag in tags}


def open_reader() -> Any:
    return EventAccumulator(str(RUN), tensor_size_guidance={"scalars": 0})


def recorded() -> Curves:
    curves: Curves = {}
    for file, names in [("metrics.jsonl", None), ("ratings.jsonl", ["elo"])]:
        for line in map(json.loads, (RUN / file).read_text().splitlines() if (RUN / file).exists() else []):
            for name in names or line.keys() - {"step"}:
                curves.setdefault(name, []).append((line["step"], pytest.approx(line[name])))
    assert "loss" in curves
    return curves


def test_it_trains_as_the_command_does() -> None:
    result = tercet.train(SMALL, THREE_GAMES, steps=4, set={"model.hidden": [8], "model.activation": "relu"}, seed=2)
    flags = ["--steps", 4, "--set", "model.hidden=[8]", "--set", "model.activation=relu", "--seed", 2]
    expected = command("train", SMALL, "--games", THREE_GAMES, "--out", "other", *flags)
    assert result.keys() == expected.keys() and result["checkpoint"] == str(RUN / "final.safetensors")
    assert Path(result["checkpoint"]).read_bytes() == Path(expected["checkpoint"]).read_bytes()
    with pytest.raises(tercet.Error, match="already holds a run"):
        tercet.train(SMALL, THREE_GAMES)


def test_tensorboard_follows_a_run_and_ctrl_c_saves_it() -> None:
    live: Curves = {}

    def watch() -> None:
        for _ in range(6000):
            if RUN.exists():
                live.update(shown(open_reader()))
            if "loss" in live:
                break
            time.sleep(0.02)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=watch).start()
    with pytest.raises(KeyboardInterrupt):
        tercet.train(SMALL, THREE_GAMES, steps=10**9, set={**KEYS, "train.checkpoint_every": 0})
    assert live["loss"][0] == recorded()["loss"][0]
    assert len(list(RUN.glob("checkpoints/*.safetensors"))) == 1


def test_tensorboard_shows_each_step_once_after_a_crash_and_a_resume() -> None:
    tercet.train(SMALL, THREE_GAMES, steps=20, set=RATED)
    left_open = open_reader()
    assert shown(left_open) == recorded()
    assert {"loss", "loss_ranking", "learning_rate", "samples_per_second", "elo"} <= recorded().keys()

    (RUN / "final.safetensors").unlink()
    assert tercet.train(RUN, resume=True)["resumed_from"] == 10
    assert shown(left_open) == shown(open_reader()) == recorded()
    assert [step for step, _ in recorded()["elo"]] == [10, 20]

    [events] = RUN.glob("*tfevents*")
    events.write_bytes(events.read_bytes()[:-3])
    tercet.train(RUN, resume=True)
    assert shown(open_reader()) == recorded()

    tercet.train(SMALL, THREE_GAMES, steps=5, set=KEYS, overwrite=True)
    assert shown(open_reader()) == recorded() and not events.exists()


def test_a_stored_run_gets_its_whole_history() -> None:
    shutil.copytree(ROOT / "tests/data/run-v1", RUN)
    tercet.train(RUN, THREE_GAMES, resume=True)
    assert shown(open_reader()) == recorded()
