"""What the tests of the installed package share."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = Path(sys.executable).parent
SMALL = ROOT / "tests/data/small.toml"
THREE_GAMES = ROOT / "tests/data/pgn-forms/clean.pgn"
QUEEN_UP = "rnb1kbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 0 3"
WORTH = {"P": 100, "N": 300, "B": 300, "R": 500, "Q": 900}


def command(*arguments: object) -> Any:
    """The JSON of the `tercet` that the package installs."""
    return json.loads(subprocess.check_output([COMMANDS / "tercet", *map(str, arguments), "--json"]))


def count_material(fen: str) -> int:
    board = fen.partition(" ")[0]
    return sum(worth * (board.count(role) - board.count(role.lower())) for role, worth in WORTH.items())


def count_materials(fens: list[str]) -> list[int]:
    return [count_material(fen) for fen in fens]


def assert_same_batches(these: Iterable[dict[str, Any]], those: Iterable[dict[str, Any]]) -> None:
    pairs = list(zip(these, those, strict=True))
    assert pairs
    for one, other in pairs:
        assert list(one) == list(other)
        for name in one:
            np.testing.assert_array_equal(one[name], other[name])
