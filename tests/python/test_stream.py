"""The stream has all that the recipe has, and goes to other processes."""

import pickle
from itertools import islice
from pathlib import Path
from typing import Any

import chess
import chess.pgn
import numpy as np
import pytest
from common import ROOT, SMALL, THREE_GAMES, assert_same_batches

import tercet

LEAVES = ["p", "q", "r", "later"]
RECIPE = {"model.inputs": ["pieces"], "model.hidden": [8], "objective.kappa": 0.5, "train.batch": 128}


@pytest.fixture(scope="module")
def games(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Whole games, with results and scores."""
    folder = tmp_path_factory.mktemp("played")
    tercet.match("heuristic", "material", games=60, nodes=30, pgn=folder / "games.pgn")
    tercet.prepare(folder / "games.pgn", folder / "games.store")
    return folder / "games.store"


def forward(arrays: dict[str, Any], batch: dict[str, Any], name: str) -> Any:
    hidden = np.hstack(
        [batch[name + side] @ arrays["layers.0.weight"] + arrays["layers.0.bias"] for side in ["", "_opponent"]]
    )
    hidden = np.where(hidden > 0, hidden, np.expm1(hidden))
    logit = hidden @ arrays["layers.1.weight"] + arrays["layers.1.bias"] + batch[name] @ arrays["skip.weight"]
    return batch[f"{name}_sign"] * logit[:, 0].astype(float)


def recipe(net: dict[str, Any], batch: dict[str, Any], bootstrap: float) -> Any:
    """Each row's loss."""
    objective = net["config"]["objective"]
    p, q, r, later = (forward(net["arrays"], batch, name) for name in LEAVES)
    has_p, _, has_r, has_later = (batch[f"{name}_sign"] != 0 for name in LEAVES)
    scale = objective["outcome_scale"]

    def cross_entropy(logit: Any, target: Any) -> Any:
        return np.logaddexp(0, logit) - logit * target

    ranking = has_r * cross_entropy(r - q, 1)
    equality = has_p * (cross_entropy(p + q, 1) + cross_entropy(p + q, 0) - 2 * np.log(2))
    forecast = 1 / (1 + np.exp(-scale * later))
    target = batch["outcome"] + has_later * bootstrap * (forecast - batch["outcome"])
    ramp = 1 + objective["outcome_ramp"] * (2 * batch["progress"] - 1)
    outcome = np.nan_to_num(ramp * cross_entropy(scale * q, target))
    target = np.clip(batch["score"].astype(float), 1e-12, 1 - 1e-12)
    entropy = -target * np.log(target) - (1 - target) * np.log(1 - target)
    score = np.nan_to_num(cross_entropy(scale * q, target) - entropy)
    triplet = ranking + objective["kappa"] * equality
    return (
        objective["triplet_weight"] * triplet
        + objective["outcome_weight"] * outcome
        + objective["odds_weight"] * batch["odds"] * cross_entropy(scale * q, 0)
        + objective["score_weight"] * score
    )


def test_the_recipe_written_out_gives_the_trainers_losses(games: Path) -> None:
    keys = {**RECIPE, "train.log_every": 1, "train.checkpoint_every": 30, "optimiser.method": "adamw"}
    tercet.train("default", games, "run", steps=31, set=keys)
    logged = {line["step"]: line for line in tercet.metrics("run")}
    net = tercet.load("run/checkpoints/step-00000030.safetensors")

    batch = next(islice(tercet.triplets("default", games, set=keys), 30, None))
    assert batch["later_sign"].any() and np.isfinite(batch["score"]).any()
    assert recipe(net, batch, bootstrap=0.8).mean() == pytest.approx(logged[31]["loss"], rel=2e-4)
    assert recipe(net, batch, bootstrap=0).mean() != pytest.approx(logged[31]["loss"], rel=2e-4)

    held_out = tercet.triplets("default", games, split="validation", set=keys)
    losses = np.concatenate([recipe(net, batch, bootstrap=0) for batch in held_out])
    assert losses.mean() == pytest.approx(logged[30]["validation_loss"], rel=2e-4)


def test_validation_is_finite_fixed_and_of_other_games(games: Path) -> None:
    held_out = tercet.triplets(SMALL, games, 100, seed=1, split="validation")
    batches = list(held_out)
    assert len(batches) > 2 and all(batch["later_sign"].any() for batch in batches[:-1])
    assert_same_batches(held_out, batches)
    assert_same_batches(tercet.triplets(SMALL, games, 100, seed=2, split="validation"), batches)
    rows = [row for batch in batches for row in zip(batch["game"], batch["ply"])]
    assert len(set(rows)) == len(rows)
    assert not {game for game, _ in rows} & set(next(tercet.triplets(SMALL, games, 5000))["game"])
    with pytest.raises(tercet.Error, match="is held out for validation"):
        tercet.triplets(SMALL, games, split="validation", set={"data.validation_fraction": 0})
    with pytest.raises(tercet.Error, match='"training" or "validation", not "test"'):
        tercet.triplets(SMALL, games, split="test")


def test_game_and_ply_lead_to_the_fens() -> None:
    with THREE_GAMES.open() as file:
        played = list(iter(lambda: chess.pgn.read_game(file), None))
    keys = {"objective.quiet_leaves": False, "objective.lifted_pairs": 0}
    batch = next(tercet.triplets("default", THREE_GAMES, 60, fens=True, indices=True, set=keys))
    assert any(batch["later_fen"])
    for game, ply, progress, p, q, r, later in zip(
        batch["game"], batch["ply"], batch["progress"], *(batch[f"{name}_fen"] for name in LEAVES)
    ):
        fens = [node.board().fen() for node in [played[game], *played[game].mainline()]]
        assert (p, q) == (fens[ply - 1], fens[ply]) and later in ["", *fens[ply + 8 :: 8]]
        assert progress == pytest.approx((ply - 1) / (len(fens) - 1))
        board = chess.Board(p)
        others = set()
        for move in board.legal_moves:
            board.push(move)
            others.add(board.fen())
            board.pop()
        assert r in others - {q}


def test_a_lone_position_is_a_game_of_no_plies() -> None:
    table = ROOT / "tests/data/scored/result_text.epd"
    boards = [line.split()[0] for line in table.read_text().splitlines()]
    batch = next(tercet.triplets(SMALL, table, 200, fens=True, set={"objective.quiet_leaves": False}))
    assert not batch["ply"].any() and not any(batch["p_fen"])
    assert [fen.split()[0] for fen in batch["q_fen"]] == [boards[game] for game in batch["game"]]


def test_fens_and_planes_show_what_the_inputs_do(games: Path) -> None:
    keys = {**RECIPE, "objective.lifted_pairs": 1, "model.mirror": False}
    batch = next(tercet.triplets("default", games, 2000, planes=True, fens=True, set=keys))
    assert batch["q"].shape == (2000, 12, 8, 8)
    assert any(chess.Board(fen).was_into_check() for fen in batch["q_fen"])
    for name in LEAVES:
        is_there = batch[f"{name}_sign"] != 0
        assert is_there.tolist() == [fen != "" for fen in batch[f"{name}_fen"]]
        encoded = tercet.encode("default", filter(None, batch[f"{name}_fen"]), planes=True, set=keys)
        assert (encoded["x"] == batch[name][is_there]).all()
    start = tercet.encode("default", chess.Board(), planes=True, set=keys)["x"][0]
    assert start[0, 1].all() and start[5, 0, 4] == 1 and start[6, 6].all()
    with pytest.raises(tercet.Error, match="`indices` cannot be used with `planes`"):
        tercet.encode("default", [], planes=True, indices=True)


@pytest.mark.parametrize("split", ["training", "validation"])
def test_a_pickled_stream_goes_on_from_the_same_batch(games: Path, split: str) -> None:
    stream = tercet.triplets(SMALL, games, 50, split=split)
    next(stream)
    copy = pickle.loads(pickle.dumps(stream))
    assert copy.inputs == stream.inputs
    assert_same_batches([next(copy), next(copy)], [next(stream), next(stream)])
