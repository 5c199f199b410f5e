from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._arguments import PlayerRequest

_Path: TypeAlias = str | PathLike[str]
_Keywords: TypeAlias = dict[str, object]

__all__ = [
    "Batches",
    "Config",
    "Encoder",
    "Error",
    "Stream",
    "__version__",
    "accuracy",
    "compare",
    "evaluate",
    "load",
    "metrics",
    "play_match",
    "prepare",
    "search",
    "sweep",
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
class Stream:
    def __new__(cls, config: Config, split: str, indices: bool, planes: bool, fens: bool) -> Stream: ...
    @property
    def inputs(self) -> int: ...
    def batches(self, start: int, reader: int, readers: int) -> Batches: ...

@final
class Batches:
    def __iter__(self) -> Batches: ...
    def __next__(self) -> dict[str, Any]: ...

@final
class Encoder:
    def __new__(cls, config: Config, indices: bool, planes: bool) -> Encoder: ...
    @property
    def files(self) -> list[Path]: ...
    def encode(self, fens: list[str]) -> dict[str, NDArray[Any]]: ...

def evaluate(player: str, fens: list[str]) -> NDArray[np.int32]: ...
def prepare(inputs: list[_Path], out: _Path, keywords: _Keywords) -> dict[str, Any]: ...
def train(config: Config, keywords: _Keywords) -> dict[str, Any]: ...
def sweep(config: Config, keywords: _Keywords) -> dict[str, Any]: ...
def play_match(a: PlayerRequest, b: PlayerRequest, keywords: _Keywords) -> dict[str, Any]: ...
def compare(players: list[PlayerRequest], keywords: _Keywords) -> dict[str, Any]: ...
def search(player: PlayerRequest, fen: str, keywords: _Keywords) -> dict[str, Any]: ...
def accuracy(player: PlayerRequest, games: list[_Path], keywords: _Keywords) -> dict[str, Any]: ...
def load(path: _Path) -> dict[str, Any]: ...
def metrics(run: _Path) -> list[dict[str, Any]]: ...
def tercet_main(arguments: list[str]) -> int: ...
def uci_main(arguments: list[str]) -> int: ...
