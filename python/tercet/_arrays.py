"""The inputs and the values of any positions."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._arguments import Config, Fens, Keys, StrPath, fen_texts, name_and_keys

# The two programs start through this package, and need not wait for NumPy.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def encode(
    config: Config, fens: Fens, *, indices: bool = False, planes: bool = False, set: Keys | None = None
) -> dict[str, NDArray[Any]]:
    """The inputs of these very positions, as `triplets` gives them: `x` and, with `model.both_sides`, `x_opponent`."""
    return _encoder(*name_and_keys(config, set), bool(indices), bool(planes)).encode(fen_texts(fens))


def evaluate(player: StrPath, fens: Fens) -> NDArray[np.int32]:
    """The static values that a PLAYER gives, in centipawns for White, as `tercet eval --fen` prints them."""
    return _native.evaluate(os.fspath(player), fen_texts(fens))


_encoders: dict[tuple[object, ...], tuple[_native.Encoder, Mapping[Path, bytes | None]]] = {}


def _encoder(config: StrPath, keys: dict[str, object], indices: bool, planes: bool) -> _native.Encoder:
    """A player's function encodes at every node, so a config is only loaded again once its files change."""
    request = _native.Config(config, [], keys)
    key = (indices, planes, repr(request))
    if key not in _encoders or any(_content(file) != content for file, content in _encoders[key][1].items()):
        encoder = _native.Encoder(request, indices, planes)
        _encoders[key] = encoder, {file: _content(file) for file in {Path(config), *encoder.files}}
    return _encoders[key][0]


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if os.path.isfile(file) else None
