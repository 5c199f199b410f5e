"""`prepare`, `compare`, `sweep`, `search`, `accuracy`, `load` and `metrics`."""

import io
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import chess
import numpy as np
import pytest
from common import COMMANDS, QUEEN_UP, ROOT, SMALL, THREE_GAMES, command, count_material, count_materials
from safetensors.numpy import load_file

import tercet

RUN = ROOT / "tests/data/run-v1"


def unset_flags(name: str, *left_out: str) -> dict[str, Any]:
    """Each flag of a command as a keyword that asks for nothing."""
    text = subprocess.check_output([COMMANDS / "tercet", name, "--help"], text=True)
    flags = set(re.findall(r"^ +(?:-\w, )?--([a-z0-9-]+)", text, re.MULTILINE)) - {"json", "help", *left_out}
    assert len(flags) > 8
    return {flag.replace("-", "_"): None for flag in flags}


def test_prepare_is_the_command() -> None:
    expected = command("prepare", THREE_GAMES, "-o", "a.store", "--min-plies", 5, "--score-view", "white")
    written = Path("a.store").read_bytes()
    with pytest.raises(tercet.Error, match="a.store exists"):
        tercet.prepare(THREE_GAMES, "a.store")
    flags = unset_flags("prepare", "out")
    flags.update({"overwrite": True, "min_plies": 5, "score_view": "white"})
    assert tercet.prepare([THREE_GAMES], "a.store", **flags) == expected
    assert Path("a.store").read_bytes() == written
    with pytest.raises(tercet.Error, match="`score_view`: unknown variant `wite`"):
        tercet.prepare(THREE_GAMES, "b.store", score_view="wite")


def test_compare_is_the_command() -> None:
    players = ["random", "material", "heuristic"]
    limits = ["--games", 2, "--nodes", 30, "--max-moves", 20]
    expected = command("compare", *players, *limits, "--anchor", "material", "--anchor-elo", -5)
    flags = unset_flags("compare")
    flags.update({"games": 2, "nodes": 30, "max_moves": 20, "anchor": "material", "anchor_elo": -5})
    assert tercet.compare(players, **flags) == expected


def test_compare_keeps_the_names_that_it_is_given() -> None:
    tercet.train(SMALL, THREE_GAMES, "run", steps=1)
    players: dict[str, Any] = {"mine, v2": count_material, "net": "run", "base": "material,name=other"}
    result = tercet.compare(players, games=2, nodes=10, max_moves=2, anchor="net")
    scales = {player["name"]: player.get("scale") for player in result["players"]}
    assert scales.keys() == players.keys() and result["anchor"] == "net"
    assert (scales["mine, v2"], scales["base"]) == (1, None)


def test_sweep_is_the_command_and_says_what_would_narrow_its_errors(store: Path) -> None:
    flags = unset_flags("sweep", "vary")
    flags.update({"games": store, "steps": 1, "seeds": 2, "games_per_net": 12, "nodes": 1})
    flags.update({"out": "s", "opponent": "random", "set": {"model": {"hidden": [4]}}})
    result = tercet.sweep(SMALL, {"objective.kappa": np.array([0.5, 1])}, **flags)
    same = ["--games", store, "--steps", 1, "--seeds", 2, "--games-per-net", 12, "--nodes", 1, "--opponent", "random"]
    same += ["--set", "model.hidden=[4]", "--vary", "objective.kappa=[0.5,1]", "--out", "s", "--resume"]
    assert result == command("sweep", SMALL, *same)
    narrowing = result["narrowing"]
    assert narrowing["with_twice_the_seeds"] <= narrowing["with_twice_the_games"] < narrowing["elo_error"]
    assert any(re.search(r"24 games a net .* 4 seeds .* from the (games|seeds)", line) for line in result["warnings"])


def test_search_gives_a_legal_line_and_whites_score() -> None:
    found = tercet.search("default", chess.Board(QUEEN_UP), nodes=500)
    board = chess.Board(QUEEN_UP)
    for move in found["line"]:
        board.push_uci(move)
    assert found["move"] == found["line"][0] and found["score"] > 100 and found["mate"] is None

    back_rank = "r3k3/8/8/8/8/8/5PPP/6K1 b - - 0 1"
    found = tercet.search(count_materials, back_rank, depth=3, batch=8)
    assert (found["move"], found["mate"], found["scale"]) == ("a8a1", -1, 1)
    mated = tercet.search("material", "4k3/8/8/8/8/8/5PPP/r5K1 w - - 1 2")
    assert (mated["move"], mated["line"], mated["score"]) == (None, [], -32000)
    with pytest.raises(tercet.Error, match="a search has no `games`"):
        tercet.search("material", QUEEN_UP, games=2)


def test_accuracy_is_the_command_and_takes_functions(store: Path) -> None:
    expected = command("eval", "material", "--games", store, "--positions", 60, "--held-out=0.5", "--seed", 2)
    flags = unset_flags("eval", "games", "fen", "fens", "epd")
    flags.update({"positions": 60, "held_out": 0.5, "seed": 2})
    assert tercet.accuracy("material", store, **flags) == expected
    assert tercet.accuracy(count_material, store, **flags) == expected | {"player": "count_material", "scale": 1}
    batched = tercet.accuracy(count_materials, store, **flags, batch=16)
    assert batched == expected | {"player": "count_materials", "scale": 1}


@pytest.mark.parametrize("path", [RUN / "best.safetensors", ROOT / "tests/data/imported-v3.safetensors"])
def test_load_gives_the_arrays_and_a_config_that_fits_them(path: Path) -> None:
    net = tercet.load(path)
    stored = load_file(path)
    assert net["arrays"].keys() == stored.keys()
    assert all((net["arrays"][name] == stored[name]).all() for name in stored)
    assert tercet.encode(net["config"], QUEEN_UP)["x"].shape == (1, len(stored["layers.0.weight"]))


def test_the_shipped_net_and_a_linear_one_load() -> None:
    assert "x_opponent" in tercet.encode(tercet.load("default")["config"], QUEEN_UP)
    tercet.train("nnue", THREE_GAMES, "run", steps=1, set={"model.hidden": [], "train.batch": 8})
    net = tercet.load("run")
    assert net["step"] == 1 and tercet.encode(net["config"], QUEEN_UP)["x"].shape == (1, 768)


def test_metrics_are_the_lines_of_the_file() -> None:
    assert tercet.metrics(RUN) == [json.loads(line) for line in (RUN / "metrics.jsonl").read_text().splitlines()]
    with pytest.raises(tercet.Error, match="is not a run folder"):
        tercet.metrics("nothing")


def test_in_a_notebook_progress_is_one_line(monkeypatch: pytest.MonkeyPatch) -> None:
    cell = io.StringIO()
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    monkeypatch.setattr(sys, "stderr", cell)

    def until_shown(fen: str) -> int:
        if cell.getvalue().count("games: ") >= 2:
            raise EOFError
        return count_material(fen)

    with pytest.raises(EOFError):
        tercet.match(until_shown, "material", games=4000, nodes=50)
    *updates, last = cell.getvalue().split("\r")
    assert "\n" not in "".join(updates) and updates[-1].isspace() and last.startswith("interrupted")
