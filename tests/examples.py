"""Runs the Rust examples at a tiny size, and holds them to what they say they do.

Usage: examples.py FOLDER_OF_THE_BUILT_EXAMPLES
"""

import re
import subprocess
import sys
from pathlib import Path


def run(name: str, *arguments: int) -> str:
    # An empty environment shows that a program finds libtorch by itself.
    return subprocess.check_output([Path(sys.argv[1]) / name, *map(str, arguments)], text=True, env={})


def from_scratch_learns_and_beats_random_moves() -> None:
    printed = run("from_scratch", 300, 20)
    first, last = re.findall(r"loss ([\d.]+), ([\d.]+)% ranked rightly", printed)
    assert float(last[0]) < 0.9 * float(first[0]), printed
    # With the wrong sign in the objective the loss falls just as well, but this share goes below a half.
    assert float(last[1]) > 65, printed
    # With the wrong sign in the share as well, the search picks bad moves and draws most of its games.
    results = re.findall(r"the search (won|drew|lost)", printed)
    assert len(results) == 20 and results.count("won") > 10, printed


def own_evaluator_plays_its_games_and_beats_material() -> None:
    printed = run("own_evaluator", 20)
    [record] = re.findall(r"(\d+) won, (\d+) drawn, (\d+) lost", printed)
    won, drawn, lost = map(int, record)
    assert won + drawn + lost == 20 and won > lost, printed


if __name__ == "__main__":
    from_scratch_learns_and_beats_random_moves()
    own_evaluator_plays_its_games_and_beats_material()
    print("ok")
