"""`match`, and functions as players."""

import os
import re
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import COMMANDS, ROOT, command, count_material

import tercet


def test_it_gives_the_commands_json() -> None:
    flags = ["--games", 4, "--nodes", 50, "--max-moves", 20, "--sprt=-5,5", "--seed", 3]
    expected = command("match", "heuristic", "material", *flags)
    assert tercet.match("heuristic", "material", games=4, nodes=50, max_moves=20, sprt=(-5, 5), seed=3) == expected


def test_every_flag_of_the_command_is_a_keyword() -> None:
    text = subprocess.check_output([COMMANDS / "tercet", "match", "--help"], text=True)
    flags = set(re.findall(r"^ +--([a-z-]+)", text, re.MULTILINE)) - {"json"}
    assert {"nodes", "sprt-model", "overwrite"} <= flags
    keywords: dict[str, Any] = {flag: None for flag in flags} | {"games": 2.0, "max-moves": 1, "resign": (600, 3)}
    keywords.update(tc=10, depth=1)
    result = tercet.match("material", "random", **keywords)
    assert (result["games"], result["players"][0]["limit"]) == (2, "depth=1,tc=10")


@pytest.mark.parametrize(
    "keys",
    ["search=alphabeta,depth=2", "search=minimax,depth=1", "search=mcts,nodes=4", "search=topk,depth=1"]
    + ["search=basic,nodes=60", "search=full,nodes=60"],
)
def test_a_function_that_counts_material_plays_the_games_of_material(keys: str) -> None:
    def games(player: Any) -> list[str]:
        tercet.match(player, "heuristic,nodes=20", 2, max_moves=15, concurrency=1, pgn=Path("a.pgn"), overwrite=True)
        text = Path("a.pgn").read_text()
        assert text.count("[Event ") == 2
        return [line for line in text.splitlines() if not line.startswith("[Date")]

    assert games((count_material, f"{keys},name=same")) == games(f"material,{keys},name=same")


def test_functions_play_each_other_on_several_threads() -> None:
    first = (lambda fen: np.float32(count_material(fen)), "option.Threads=2")
    result = tercet.match(first, count_material, games=2, nodes=50, max_moves=5, concurrency=2)
    assert [player["name"] for player in result["players"]] == ["<lambda>,option.Threads=2", "count_material"]
    assert result["games"] == 2


def failing_after(calls: int, failure: Any) -> Any:
    counter = count()
    return lambda fen: count_material(fen) if next(counter) < calls else failure()


def test_an_exception_ends_the_match_and_spoils_no_game() -> None:
    flags: dict[str, Any] = {"games": 40, "nodes": 30, "max_moves": 10}
    with pytest.raises(ZeroDivisionError):
        tercet.match((failing_after(1000, lambda: 1 / 0), "name=f"), "material", pgn="a.pgn", **flags)
    assert 0 < Path("a.pgn").read_text().count("[Event") < 40
    mended = (failing_after(10**9, None), "name=f")
    assert tercet.match(mended, "material", pgn="a.pgn", resume=True, **flags) == tercet.match(
        mended, "material", **flags
    )


@pytest.mark.parametrize("answer", [float("nan"), None, "12"])
def test_what_is_no_number_is_refused(answer: Any) -> None:
    with pytest.raises(tercet.Error, match=f"gave {answer!r}, not a number of centipawns, for .+/.+"):
        tercet.match("material", failing_after(10, lambda: answer), nodes=30)


def test_ctrl_c_ends_the_match_and_leaves_nothing() -> None:
    calls = count()

    def interrupts(_fen: str) -> int:
        if next(calls) == 1000:
            os.kill(os.getpid(), signal.SIGINT)
        return 0

    with pytest.raises(KeyboardInterrupt):
        tercet.match(interrupts, "material", games=10**6, nodes=20, max_moves=3)
    assert not os.listdir()
    assert tercet.match("random", "random", 2)["games"] == 2


def test_mistakes_are_named() -> None:
    with pytest.raises(tercet.Error, match="did you mean `minimax`"):
        tercet.match((count_material, "search=minmax"), "material")
    with pytest.raises(tercet.Error, match=r"^a match has no `node`; did you mean `nodes`\?$"):
        tercet.match("material", "material", node=5)
    with pytest.raises(tercet.Error, match="games must be from 1 to"):
        tercet.match("material", "material", games=0)
    with pytest.raises(TypeError, match="a player is"):
        tercet.match(5, "material")  # type: ignore[arg-type]


def test_the_example_learns_and_plays() -> None:
    printed = subprocess.check_output([sys.executable, ROOT / "examples/own_model.py", "11", "2"], text=True)
    losses = [float(line.split()[-1]) for line in printed.splitlines() if line.startswith("step")]
    assert losses[-1] < losses[0]
    assert "Against material" in printed
