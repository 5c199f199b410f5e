"""A match judges a model and not its units, and batches change no game."""

import math
import os
import signal
import threading
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import QUEEN_UP, ROOT, SMALL, THREE_GAMES, command, count_material, count_materials

import tercet


def play(player: Any, **flags: Any) -> tuple[list[str], Any]:
    """The moves and scores of a short match, and the player's scale."""
    flags = {"games": 4, "nodes": 40, "max_moves": 15, **flags}
    result = tercet.match(player, "heuristic", pgn="a.pgn", overwrite=True, **flags)
    lines = Path("a.pgn").read_text().splitlines()
    assert sum(line.startswith("[Event ") for line in lines) == flags["games"]
    return [line for line in lines if not line.startswith("[")], result["players"][0].get("scale")


def positional(fen: str) -> float:
    """Whole numbers with a pawn of 80, so that many of them scale to exactly a half."""
    return 0.8 * count_material(fen) + 2 * (sum(map(ord, fen.partition(" ")[0].split("/")[0])) % 2)


def for_mover(fen: str) -> int:
    return count_material(fen) if " w " in fen else -count_material(fen)


def chance(centipawns: float) -> float:
    return 1 / (1 + math.exp(-centipawns / 400))


KINDS: dict[str, Callable[[str], float]] = {
    "score": count_material,
    "mover_score": for_mover,
    "probability": lambda fen: chance(count_material(fen)),
    "mover_probability": lambda fen: chance(for_mover(fen)),
}


@pytest.mark.parametrize("factor", [1e-30, 0.003, 4, 1e9])
def test_any_positive_multiple_plays_the_same_games(factor: float) -> None:
    games, scale = play(positional)
    assert play(lambda fen: factor * positional(fen)) == (games, pytest.approx(scale / factor))


def test_a_given_scale_is_used() -> None:
    games, scale = play(positional)
    assert play(positional, scale=scale) == (games, scale)
    other_games, other_scale = play((positional, "scale=5"), scale=scale)
    assert other_games != games and other_scale == 5
    for bad in [0, -1, float("inf")]:
        with pytest.raises(tercet.Error, match="a number above 0"):
            play(positional, scale=bad)


@pytest.mark.parametrize("kind", KINDS)
def test_material_in_any_output_plays_as_material_once_that_is_declared(kind: str) -> None:
    assert play(KINDS[kind], output=kind)[0] == play("material")[0]
    for declared in KINDS.keys() - {kind}:
        with pytest.raises(tercet.Error, match=f'looks like .* say output="{kind}"'):
            play(KINDS[kind], output=declared)


def test_the_wrong_sign_is_refused_unless_it_is_meant() -> None:
    with pytest.raises(tercet.Error, match="wrong sign: it looks like a score for Black"):
        play(lambda fen: -0.01 * count_material(fen), scale=100)
    with pytest.raises(tercet.Error, match="wrong sign: .* the side that has just moved"):
        play(lambda fen: -for_mover(fen))
    assert play(lambda fen: -0.01 * count_material(fen), output="unchecked")[1] == pytest.approx(100)


def test_a_match_resumes_only_with_the_same_function() -> None:
    flags: dict[str, Any] = {"nodes": 5, "max_moves": 2, "pgn": "a.pgn", "resume": True}
    tercet.match(lambda fen: positional(fen) / 3, "random", 2, **flags)
    assert tercet.match(lambda fen: positional(fen) * 7, "random", 4, **flags)["games"] == 4
    with pytest.raises(tercet.Error, match="the function of player 1 was"):
        tercet.match(lambda fen: count_material(fen) / 3, "random", 6, **flags)


def test_a_bias_for_the_side_to_move_is_told_of() -> None:
    result = tercet.match(lambda fen: for_mover(fen) + 250, "random", 2, 5, max_moves=1, output="mover_score")
    assert "gives the side to move +2" in result["warnings"][0]


def test_an_imported_net_plays_the_same_at_any_scale_and_keeps_its_own_scores() -> None:
    # Two neurons count material, one for each side.
    worths = np.repeat([4, 12, 12, 20, 36, 0, -4, -12, -12, -20, -36, 0], 64)
    numbers = [*np.column_stack([worths, -worths]).ravel(), 128, 128, 127, -127, -127, 127, 0]
    Path("net.bin").write_bytes(np.array(numbers, "<i2").tobytes())
    for scale in [400, 1600]:
        command("import", "net.bin", "-o", f"{scale}.safetensors", "--scale", scale)
    games, scale = play("400.safetensors")
    assert play("1600.safetensors") == (games, pytest.approx(scale / 4))
    assert play("1600.safetensors", scale=1) != (games, 1)
    small, large = (tercet.evaluate(f"{scale}.safetensors", QUEEN_UP)[0] for scale in [400, 1600])
    assert abs(large - 4 * small) < 4


def test_only_a_nominal_scale_of_a_checkpoint_is_fitted() -> None:
    assert not tercet.train(SMALL, THREE_GAMES, "run", steps=1)["scale"]["fitted"]
    assert play("run")[1] > 0
    assert play(ROOT / "checkpoints/default.safetensors")[1] is None


@pytest.mark.parametrize("form", [list, np.array, lambda values: np.array(values, np.float32)[:, None], np.squeeze])
def test_batches_give_the_same_games(form: Any) -> None:
    sizes, threads = [], set()

    def batched(fens: list[str]) -> Any:
        sizes.append(len(fens))
        threads.add(threading.get_ident())
        return form(count_materials(fens))

    assert play(batched, games=8, batch=5) == play(count_material, games=8)
    assert max(sizes) == 5 and np.mean(sizes) > 3
    # One fits the scale, and one serves the games.
    assert len(threads) <= 2


def test_two_batched_functions_and_a_plain_one_share_a_tournament() -> None:
    def ratings(first: Any, second: Any) -> Any:
        players = {"a": first, "b": second, "c": positional, "d": "heuristic"}
        return tercet.compare(players, games=2, nodes=30, max_moves=10, resign=(100, 1))

    in_pawns = (lambda fens: [for_mover(fen) / 100 for fen in fens], "output=mover_score, batch=3")
    batched = ratings((count_materials, "batch=8"), in_pawns)
    assert batched == ratings(count_material, (lambda fen: for_mover(fen) / 100, "output=mover_score"))


def failing(call: int, failure: Callable[[list[str]], Any]) -> Any:
    calls = count()
    return lambda fens: failure(fens) if next(calls) == call else count_materials(fens)


@pytest.mark.parametrize("call", [0, 500])
def test_a_failure_in_a_batch_ends_the_match(call: int) -> None:
    flags: dict[str, Any] = {"games": 10**6, "nodes": 20, "max_moves": 3, "batch": 4}
    with pytest.raises(ZeroDivisionError):
        tercet.match(failing(call, lambda _: 1 / 0), "material", **flags)
    with pytest.raises(tercet.Error, match=r"gave 9 values for a list of \d FENs"):
        tercet.match(failing(call, lambda _: [0] * 9), "material", **flags)
    with pytest.raises(tercet.Error, match="gave nan, not a number"):
        tercet.match(failing(call, lambda fens: np.full(len(fens), np.nan)), "material", **flags)

    def interrupt(fens: list[str]) -> list[int]:
        os.kill(os.getpid(), signal.SIGINT)
        return count_materials(fens)

    with pytest.raises(KeyboardInterrupt):
        tercet.match(failing(call, interrupt), "material", **flags)


def test_what_cannot_go_with_batches_is_refused() -> None:
    with pytest.raises(tercet.Error, match="cannot play by time"):
        tercet.match(count_materials, "material", movetime=10, batch=4)
    with pytest.raises(tercet.Error, match="cannot have `option.Threads`"):
        tercet.match((count_materials, "option.Threads=2"), "material", batch=4)
    with pytest.raises(tercet.Error, match="`batch` does not apply to this player, only to functions"):
        tercet.match("material", "material", batch=4)
