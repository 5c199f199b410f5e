from collections.abc import Callable
from pathlib import Path
from typing import Any, SupportsFloat, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Function: TypeAlias = Callable[[str], SupportsFloat]

__all__ = [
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
class Triplets:
    def __new__(cls, arguments: list[str], indices: bool) -> Triplets: ...
    @property
    def inputs(self) -> int: ...
    def __iter__(self) -> Triplets: ...
    def __next__(self) -> dict[str, NDArray[Any]]: ...

@final
class Encoder:
    def __new__(cls, arguments: list[str], indices: bool) -> Encoder: ...
    @property
    def files(self) -> list[Path]: ...
    def encode(self, fens: list[str]) -> dict[str, NDArray[Any]]: ...

def evaluate(player: str, fens: list[str]) -> NDArray[np.int32]: ...
def train(arguments: list[str]) -> str: ...
def play_match(arguments: list[str], functions: tuple[_Function | None, _Function | None]) -> str: ...
def tercet_main(arguments: list[str]) -> int: ...
def uci_main(arguments: list[str]) -> int: ...
