"""Tercet's sampler, trainer and match lab, for models of your own.

A failure raises `Error`, with the message that the `tercet` command would give. Progress goes to standard error.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, SupportsFloat

from . import _native
from ._native import Error, Triplets, __version__

# The two programs start through this module, and need not wait for NumPy.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

__all__ = ["Error", "Triplets", "__version__", "encode", "evaluate", "match", "train", "triplets"]


class Board(Protocol):
    """Such as python-chess's."""

    def fen(self) -> str: ...


StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]
Keys = Mapping[str, object]
Fens = str | Board | Iterable[str | Board]
Function = Callable[[str], SupportsFloat]
Player = StrPath | Function | tuple[Function, str]


def triplets(
    config: StrPath,
    games: Paths | None = None,
    batch: int | None = None,
    seed: int | None = None,
    *,
    indices: bool = False,
    set: Keys | None = None,
) -> Triplets:
    """An endless iterator of a config's batches, the same for the same seed.

    `config` is a shipped config's name, a TOML file or a run folder, and `set` overrides its keys, as in
    `{"model.inputs": ["pieces"]}`. `games` are PGN files, folders or stores. A batch is a dict of arrays:

    - `p`, `q`, `r`: the inputs before the move, after it, and after a random other one, as int8 with a row a
      triplet. With `model.both_sides`, `p_opponent` and so on are the other side's view.
    - `p_sign`, `q_sign`, `r_sign`: what a model's output is multiplied by to give f, the value for the side to
      move; 0 where the triplet lacks that position.
    - `outcome`, `score`: for q's side to move, from 0 to 1; NaN where there is none.

    With `indices`, a row lists the inputs that are on, as int32, padded with the iterator's `inputs`. That suits
    `EmbeddingBag(inputs + 1, width, mode="sum", padding_idx=inputs)`. With `model.encoding = 384`, `p_weights` and
    so on are then its `per_sample_weights`.
    """
    keys = {**(set or {})} if batch is None else {**(set or {}), "train.batch": batch}
    return Triplets(_native.Config(config, _paths(games), keys, seed=seed), indices)


def encode(config: StrPath, fens: Fens, *, indices: bool = False, set: Keys | None = None) -> dict[str, NDArray[Any]]:
    """The inputs of these very positions, as `triplets` gives them: `x` and, with `model.both_sides`, `x_opponent`."""
    return _encoder(config, indices, set).encode(_texts(fens))


def evaluate(player: StrPath, fens: Fens) -> NDArray[np.int32]:
    """The static values that a PLAYER gives, in centipawns for White, as `tercet eval --fen` prints them."""
    return _native.evaluate(os.fspath(player), _texts(fens))


def train(
    config: StrPath,
    games: Paths | None = None,
    out: StrPath | None = None,
    steps: int | None = None,
    seconds: float | None = None,
    set: Keys | None = None,
    *,
    seed: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Runs `tercet train`, and returns its JSON. Ctrl-C saves a checkpoint, and then raises."""
    request = _native.Config(config, _paths(games), dict(set or {}), steps, seconds, seed)
    return _native.train(request, out, bool(resume), bool(overwrite))


def match(a: Player, b: Player, games: int | None = None, nodes: int | None = None, **flags: object) -> dict[str, Any]:
    """Runs `tercet match`, and returns its JSON, which is from `a`'s side.

    Each of the command's flags is a keyword, as in `depth=3`, `max_moves=80`, `sprt=(0, 10)` or `pgn="games.pgn"`.

    A player is a PLAYER text, or a function from a FEN to centipawns for White. A function gets the full search, or
    a PLAYER's keys from a pair such as `(function, "search=alphabeta,depth=2")`. It is called on another thread, for
    one game at a time unless `concurrency` is given. An exception in it, a NaN or Ctrl-C ends the match, and raises.
    """
    keywords = {name.replace("-", "_"): value for name, value in flags.items()}
    return _native.play_match(_player(a), _player(b), {"games": games, "nodes": nodes, **keywords})


def _paths(games: Paths | None) -> list[StrPath]:
    if games is None:
        return []
    paths = [games] if isinstance(games, (str, os.PathLike)) else list(games)
    if not paths:
        raise ValueError("`games` names no file; leave it out for the config's own games")
    return paths


def _player(player: Player) -> tuple[str, Function | None]:
    if isinstance(player, (str, os.PathLike)):
        return os.fspath(player), None
    function, keys = player if isinstance(player, tuple) else (player, "")
    if not callable(function):
        raise TypeError(f"a player is a PLAYER text, a function, or a function and its keys, not {player!r}")
    name = getattr(function, "__name__", type(function).__name__).replace(",", " ")
    return f"{name},{keys}" if keys else name, function


def _texts(fens: Fens) -> list[str]:
    def text(fen: Any) -> str:
        if not isinstance(fen, str) and not hasattr(fen, "fen"):
            raise TypeError(f"a position is a FEN or a board, not {fen!r}")
        return fen if isinstance(fen, str) else str(fen.fen())

    return [text(fens)] if isinstance(fens, str) or not isinstance(fens, Iterable) else [text(fen) for fen in fens]


_encoders: dict[tuple[object, ...], tuple[_native.Encoder, Mapping[Path, bytes | None]]] = {}


def _encoder(config: StrPath, indices: bool, keys: Keys | None) -> _native.Encoder:
    """A player's function encodes at every node, so a config is only loaded again once its files change."""
    request = _native.Config(config, [], dict(keys or {}))
    key = (indices, repr(request))
    if key not in _encoders or any(_content(file) != content for file, content in _encoders[key][1].items()):
        encoder = _native.Encoder(request, indices)
        _encoders[key] = encoder, {file: _content(file) for file in {Path(config), *encoder.files}}
    return _encoders[key][0]


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if os.path.isfile(file) else None
