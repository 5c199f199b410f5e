from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, SupportsFloat, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Path: TypeAlias = str | PathLike[str]
_Player: TypeAlias = tuple[str, Callable[[str], SupportsFloat] | None]

__all__ = [
    "Config",
    "Encoder",
    "Error",
    "Triplets",
    "__version__",
    "evaluate",
    "play_match",
    "tercet_main",
    "train",
    "uci_main",
]
__version__: str

class Error(Exception): ...

@final
class Config:
    def __new__(
        cls,
        name: _Path,
        games: list[_Path],
        keys: dict[str, object],
        steps: int | None = None,
        seconds: float | None = None,
        seed: int | None = None,
    ) -> Config: ...

@final
class Triplets:
    def __new__(cls, config: Config, indices: bool) -> Triplets: ...
    @property
    def inputs(self) -> int: ...
    def __iter__(self) -> Triplets: ...
    def __next__(self) -> dict[str, NDArray[Any]]: ...

@final
class Encoder:
    def __new__(cls, config: Config, indices: bool) -> Encoder: ...
    @property
    def files(self) -> list[Path]: ...
    def encode(self, fens: list[str]) -> dict[str, NDArray[Any]]: ...

def evaluate(player: str, fens: list[str]) -> NDArray[np.int32]: ...
def train(config: Config, out: _Path | None, resume: bool, overwrite: bool) -> dict[str, Any]: ...
def play_match(a: _Player, b: _Player, keywords: dict[str, object]) -> dict[str, Any]: ...
def tercet_main(arguments: list[str]) -> int: ...
def uci_main(arguments: list[str]) -> int: ...
