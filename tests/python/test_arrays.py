"""`triplets`, `encode` and `evaluate`."""

import os
import time
from itertools import islice
from pathlib import Path
from typing import Any

import chess
import numpy as np
import pytest
from common import QUEEN_UP, ROOT, SMALL, THREE_GAMES, command

import tercet

PIECES = {"model.inputs": ["pieces"]}


@pytest.mark.parametrize("config", [SMALL, "default"])
def test_a_batch_is_what_sample_saves_and_encode_gives(config: Any, store: Path) -> None:
    keys = {"objective.lifted_pairs": 0}
    rows = command("sample", config, "--games", store, "--set=objective.lifted_pairs=0", "-n", 64, "-o", "a.npz")
    batch = next(tercet.triplets(config, store, batch=64, set=keys))
    with np.load("a.npz") as saved:
        assert {name for name in batch if "later" not in name} == {*saved, "game", "ply", "progress", "odds"}
        for name in saved:
            np.testing.assert_array_equal(batch[name], saved[name], strict=True)
    encoded = tercet.encode(config, [row["q_leaf"] for row in rows["samples"]])
    assert len(encoded["x"]) == 64
    assert list(encoded) == [name.replace("q", "x") for name in batch if name in ("q", "q_opponent")]
    assert all((array == batch[name.replace("x", "q")]).all() for name, array in encoded.items())


@pytest.mark.parametrize("keys", [{}, {**PIECES, "model.encoding": 384}])
def test_indices_are_the_dense_inputs(keys: dict[str, Any], store: Path) -> None:
    stream = tercet.triplets("default", store, 200, indices=True, set=keys)
    sparse, dense = next(stream), next(tercet.triplets("default", store, 200, set=keys))
    assert (dense["p_sign"] == 0).any()
    for name in ["p", "q_opponent", "r"]:
        rows = np.zeros((200, stream.inputs + 1))
        np.add.at(rows, (np.arange(200)[:, None], sparse[name]), sparse.get(f"{name}_weights", 1))
        assert (rows[:, :-1] == dense[name]).all()


def test_the_seed_decides_the_stream_and_the_threads_do_not(store: Path) -> None:
    def late_batch(seed: int, threads: int) -> Any:
        stream = tercet.triplets(SMALL, [store], 3000, seed, set={"train.threads": threads})
        return next(islice(stream, 3, None))["r"].tobytes()

    assert late_batch(5, threads=1) == late_batch(5, threads=3) != late_batch(6, threads=3)


@pytest.mark.parametrize("config", ["bern", "deep-pink", "outcome", "outcome-td", "triplets", "policy", "nnue"])
def test_any_config_gives_whole_triplets(config: str) -> None:
    batch = next(tercet.triplets(config, THREE_GAMES, 50, indices=True))
    assert all(len(batch[name]) == 50 and batch[f"{name}_sign"].any() for name in "pqr")


@pytest.mark.skipif(not os.path.exists("/proc/self/task"), reason="it counts threads as Linux lists them")
def test_a_dropped_stream_ends_its_threads() -> None:
    before = set(os.listdir("/proc/self/task"))
    stream = tercet.triplets(SMALL, THREE_GAMES)
    assert set(os.listdir("/proc/self/task")) - before
    del stream
    for _ in range(6000):
        if set(os.listdir("/proc/self/task")) <= before:
            return
        time.sleep(0.01)
    pytest.fail("threads are left")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_goes_on_with_the_stream_or_makes_its_own() -> None:
    stream = tercet.triplets(SMALL, THREE_GAMES)
    _, second = islice(tercet.triplets(SMALL, THREE_GAMES), 2)
    next(stream)
    if (child := os.fork()) == 0:
        try:
            assert (next(stream)["r"] == second["r"]).all()
            os._exit(len(next(tercet.triplets(SMALL, THREE_GAMES, 7))["q"]))
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


def test_encode_follows_a_config_that_is_edited() -> None:
    Path("mine.toml").write_text('extends = "base.toml"')
    for encoding in [768, 384]:
        Path("base.toml").write_text(f'[model]\ninputs = ["pieces"]\nencoding = {encoding}')
        assert tercet.encode("mine.toml", [QUEEN_UP] * 2)["x"].shape == (2, encoding)
    assert tercet.encode("mine.toml", [])["x"].shape == (0, 384)


def test_evaluate_takes_boards_and_agrees_with_the_command() -> None:
    assert tercet.evaluate("material", [chess.Board(), QUEEN_UP, chess.Board(QUEEN_UP)]).tolist() == [0, 900, 900]
    for net in ["default", ROOT / "tests/data/run-v1"]:
        assert tercet.evaluate(str(net), chess.Board(QUEEN_UP)) == [command("eval", net, "--fen", QUEEN_UP)["score"]]


def test_mistakes_are_named() -> None:
    with pytest.raises(tercet.Error, match="did you mean `material`"):
        tercet.evaluate("materail", [QUEEN_UP])
    with pytest.raises(tercet.Error, match=r"fens\[1\]"):
        tercet.encode("default", [QUEEN_UP, "8/8 w"])
    with pytest.raises(TypeError, match="a FEN or a board"):
        tercet.evaluate("material", [None])  # type: ignore[list-item]
    with pytest.raises(tercet.Error, match="the nearest is `model.hidden`"):
        tercet.triplets("default", set={"model.hiden": np.array([8, 8])})
    with pytest.raises(tercet.Error, match="cannot read .*missing.pgn"):
        tercet.triplets("default", "missing.pgn")
    with pytest.raises(ValueError, match="names no file"):
        tercet.triplets("default", Path().glob("*.pgn"))
    with pytest.raises(tercet.Error, match="no positions to train on"):
        tercet.triplets(SMALL, THREE_GAMES, set={"data.skip_plies": 900})
    with pytest.raises(tercet.Error, match="over the limit of 4 GB"):
        tercet.triplets("default", batch=100_000)
