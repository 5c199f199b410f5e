"""The functions that do what a command does. Any flag of the command is a keyword, as in `max_moves=80`."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._arguments import (
    Board,
    Config,
    Keys,
    Paths,
    Player,
    StrPath,
    dotted,
    fen_text,
    keywords,
    name_and_keys,
    paths,
    player_request,
)


def prepare(games: Paths, out: StrPath, **flags: object) -> dict[str, Any]:
    """Runs `tercet prepare`, which writes the `games` to the store `out`, and returns its JSON."""
    return _native.prepare(paths(games), out, keywords(flags))


def train(
    config: Config,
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
    name, keys = name_and_keys(config, set)
    request = _native.Config(name, paths(games), keys, steps, seconds, seed)
    return _native.train(request, {"out": out, "resume": resume, "overwrite": overwrite})


def sweep(
    config: Config,
    vary: Keys | None = None,
    *,
    games: Paths | None = None,
    steps: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    set: Keys | None = None,
    opponent: Paths | None = None,
    **flags: object,
) -> dict[str, Any]:
    """Runs `tercet sweep` on a config or a sweep file, and returns its JSON. `settings` has a row for each.

    `vary` gives the values to try for each key, as in `{"objective.kappa": [0, 0.2]}`. `{"extends": [...]}` compares
    whole configs. `opponent` is one PLAYER or several. Ctrl-C keeps what was done for `resume=True`, and then raises.
    """
    if vary is not None and not isinstance(vary, Mapping):
        raise TypeError(f'`vary` is a dict such as {{"objective.kappa": [0, 0.2]}}, not {vary!r}')
    name, keys = name_and_keys(config, set)
    request = _native.Config(name, paths(games), keys, steps, seconds, seed)
    opponents = [os.fspath(text) for text in paths(opponent or None)]
    return _native.sweep(request, keywords(flags, vary=dotted(vary or {}), opponent=opponents))


def match(
    a: Player,
    b: Player,
    games: int | None = None,
    nodes: int | None = None,
    *,
    scale: float | None = None,
    output: str | None = None,
    batch: int | None = None,
    **flags: object,
) -> dict[str, Any]:
    """Runs `tercet match`, and returns its JSON, which is from `a`'s side.

    Each of the command's flags is a keyword, as in `depth=3`, `max_moves=80`, `sprt=(0, 10)` or `pgn="games.pgn"`.

    A player is a PLAYER text, or a function from a FEN to a number. A function gets the full search, or a PLAYER's
    keys from a pair such as `(function, "search=alphabeta,depth=2")`. These three are for each function that has no
    such key of its own:

    - `output` says what the number is: White's `"score"` in any unit (the default), White's `"probability"`, or the
      side to move's `"mover_score"` or `"mover_probability"`. A function that plainly gives something else is refused,
      unless it is `"unchecked"`.
    - `scale` is the centipawns for a score, or a logit, of 1. By default it is fitted so that a pawn is worth 100.
      The result has it, among `players`.
    - With `batch=N` the function takes a list of up to N FENs, and gives as many numbers. That many games are played
      at once, and they are the same games.

    A function is called on another thread, and never on two at once unless `concurrency` is given. An exception in
    it, a NaN or Ctrl-C ends the match, and raises.
    """
    named = keywords(flags, games=games, nodes=nodes, scale=scale, output=output, batch=batch)
    return _native.play_match(player_request(a, batch), player_request(b, batch), named)


def compare(
    players: Mapping[str, Player] | Iterable[Player],
    games: int | None = None,
    nodes: int | None = None,
    **flags: object,
) -> dict[str, Any]:
    """Runs `tercet compare`, with so many `games` a pairing, and returns its JSON. `players` has a row for each.

    The players are those of `match`, by name or in a list, and take its `scale`, `output` and `batch`.
    """
    if isinstance(players, Mapping):
        requests = [player_request(player, flags.get("batch"), str(name)) for name, player in players.items()]
    else:
        listed = [players] if isinstance(players, (str, os.PathLike)) else players
        requests = [player_request(player, flags.get("batch")) for player in listed]
    return _native.compare(requests, keywords(flags, games=games, nodes=nodes))


def search(player: Player, fen: str | Board, nodes: int | None = None, **flags: object) -> dict[str, Any]:
    """What a player of `match` finds in one position. It takes a match's limits, and `scale`, `output` and `batch`.

    `move` and the expected `line` are in UCI notation; with no legal move they are None and empty. `score` is in
    centipawns for White, and `mate` is the moves to mate, negative if Black gives it. Then come `depth`, `nodes`
    and `scale`.
    """
    return _native.search(player_request(player, flags.get("batch")), fen_text(fen), keywords(flags, nodes=nodes))


def accuracy(
    player: Player, games: Paths | None = None, positions: int | None = None, **flags: object
) -> dict[str, Any]:
    """Runs `tercet eval --games` for a player of `match`, and returns its JSON. No `games` mean the bundled ones.

    Tercet cannot know what a function was trained on, so every game counts for it, unless `held_out` is True or a
    validation fraction.
    """
    return _native.accuracy(
        player_request(player, flags.get("batch")), paths(games), keywords(flags, positions=positions)
    )


def load(checkpoint: StrPath) -> dict[str, Any]:
    """A checkpoint, an engine's `.bin`, a run folder's newest net or `"default"`, the shipped one.

    `arrays` has the weights by name, and `config` is a dict that `encode` takes. Then come `centipawns_per_logit`
    and `step`.
    """
    return _native.load(checkpoint)


def metrics(run: StrPath) -> list[dict[str, Any]]:
    """The lines of a run folder's `metrics.jsonl`, also while it trains."""
    return _native.metrics(run)
