"""A config's triplets as an iterator, which can go to other processes."""

import os
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import _native
from ._arguments import Config, Keys, Paths, StrPath, name_and_keys, paths

Batch = dict[str, Any]
# Of every so many batches, which one.
Part = tuple[int, int]
WHOLE = (0, 1)


def triplets(
    config: Config,
    games: Paths | None = None,
    batch: int | None = None,
    seed: int | None = None,
    *,
    split: str = "training",
    indices: bool = False,
    planes: bool = False,
    fens: bool = False,
    set: Keys | None = None,
) -> "Triplets":
    """A config's batches: those of training, which never end, or with `split="validation"` the held-out rows.

    `config` is a shipped config's name, a TOML file, a run folder or a dict, and `set` overrides its keys, as in
    `{"model.inputs": ["pieces"]}`. `games` are PGN files, folders or stores. A batch is a dict of arrays:

    - `p`, `q`, `r`, `later`: the inputs before the move, after it, after a random other one, and later in the game,
      as int8 with a row a triplet. With `model.both_sides`, `p_opponent` and so on are the other side's view.
    - `p_sign`, `q_sign`, `r_sign`, `later_sign`: what a model's output is multiplied by to give f, the value for the
      side to move; 0 where the triplet lacks that position.
    - `outcome`, `score`: for q's side to move, from 0 to 1; NaN where there is none.
    - `odds`: 1 where q is a board with a piece lifted off that counts as lost, and otherwise 0.
    - `game`, `ply`, `progress`: the game's number, the moves of it that lead to q, and the share of it before p.

    With `planes`, inputs are `[batch, planes, 8, 8]`. With `indices`, a row lists the inputs that are on, as int32,
    padded with the iterator's `inputs`. That suits `EmbeddingBag(inputs + 1, width, mode="sum", padding_idx=inputs)`.
    With `model.encoding = 384`, `p_weights` and so on are then its `per_sample_weights`. With `fens`, `p_fen` and so
    on are lists of the FENs that those inputs show.
    """
    name, keys = name_and_keys(config, set)
    if batch is not None:
        keys["train.batch"] = batch
    return Triplets(Request(name, paths(games), keys, seed, split, bool(indices), bool(planes), bool(fens)))


class Request(NamedTuple):
    """All that another process needs to open the same stream."""

    config: StrPath
    games: list[StrPath]
    keys: dict[str, object]
    seed: int | None
    split: str
    indices: bool
    planes: bool
    fens: bool

    def open(self) -> _native.Stream:
        config = _native.Config(self.config, self.games, self.keys, seed=self.seed)
        return _native.Stream(config, self.split, self.indices, self.planes, self.fens)


class Triplets:
    """An iterator of batches, each a dict of arrays. Each loop over the validation rows starts at the first.

    A copy in another process, by fork or by pickle, goes on from the same batch. The workers of PyTorch's `DataLoader`
    share the batches and the threads out, so `DataLoader(stream, batch_size=None, num_workers=4)` gives the same
    batches as the stream itself.
    """

    def __init__(self, request: Request) -> None:
        self._request = request
        self._stream: _native.Stream | None = request.open()
        self._made_in = os.getpid()
        # How many batches have been given, here and by the other workers.
        self._position = 0
        self._batches: _native.Batches | None = self._stream.batches(0, *WHOLE)
        # The process that has the threads of `_batches`.
        self._read_in = os.getpid()
        self.inputs = self._stream.inputs
        """The number of inputs, which is also the index that pads a row."""

    def __iter__(self) -> Iterator[Batch]:
        return self._start(0) if self._request.split == "validation" else self

    def __next__(self) -> Batch:
        if self._batches is None or self._read_in != os.getpid():
            self._batches = self._start(self._position)
            self._read_in = os.getpid()
        batch = next(self._batches)
        self._position += self._part()[1]
        return batch

    def _start(self, position: int) -> _native.Batches:
        if self._stream is None:
            self._stream = self._request.open()
        return self._stream.batches(position, *self._part())

    def _part(self) -> Part:
        """A stream that a worker has made for itself is all its own."""
        data = sys.modules.get("torch.utils.data")
        worker = data.get_worker_info() if data and self._made_in != os.getpid() else None
        return (worker.id, worker.num_workers) if worker else WHOLE

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_stream": None, "_batches": None}

    @property  # type: ignore[misc]
    def __class__(self) -> type["Triplets"]:
        # `DataLoader` asks `isinstance(stream, IterableDataset)`, which looks here first. So Tercet need never import
        # PyTorch, and it makes no difference when the program does.
        if data := sys.modules.get("torch.utils.data"):
            data.IterableDataset.register(Triplets)
        return Triplets
