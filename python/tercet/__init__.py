"""Tercet's sampler, trainer and match lab, for models of your own.

A failure raises `Error`, with the message that the `tercet` command would give. Progress goes to standard error.
"""

from ._arrays import encode, evaluate
from ._commands import accuracy, compare, load, match, metrics, prepare, search, sweep, train
from ._native import Error, __version__
from ._stream import Triplets, triplets

__all__ = [
    "Error",
    "Triplets",
    "__version__",
    "accuracy",
    "compare",
    "encode",
    "evaluate",
    "load",
    "match",
    "metrics",
    "prepare",
    "search",
    "sweep",
    "train",
    "triplets",
]
