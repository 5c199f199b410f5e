"""What the functions take, and its form for the native module."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol


class Board(Protocol):
    """Such as python-chess's."""

    def fen(self) -> str: ...


StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]
Keys = Mapping[str, object]
Config = StrPath | Mapping[str, Any]
Fens = str | Board | Iterable[str | Board]
# From a FEN to a number or, with `batch`, from a list of FENs to as many numbers.
Function = Callable[[Any], Any]
Player = StrPath | Function | tuple[Function, str]


class PlayerRequest(NamedTuple):
    text: str
    function: Function | None
    takes_list: bool
    name: str | None


def player_request(player: Player, batch: object, name: str | None = None) -> PlayerRequest:
    if isinstance(player, (str, os.PathLike)):
        return PlayerRequest(os.fspath(player), None, False, name)
    function, keys = player if isinstance(player, tuple) and len(player) == 2 else (player, "")
    if not callable(function) or not isinstance(keys, str):
        raise TypeError(f"a player is a PLAYER text, a function, or a function and its keys, not {player!r}")
    text = (name or getattr(function, "__name__", type(function).__name__)).replace(",", " ")
    takes_list = bool(batch) or re.search(r"(^|,)\s*batch=", keys) is not None
    return PlayerRequest(f"{text},{keys}" if keys else text, function, takes_list, name)


def name_and_keys(config: Config, keys: Keys | None) -> tuple[StrPath, dict[str, object]]:
    """A config in a dict is the recipe with other keys, as one in a file is."""
    if isinstance(config, Mapping):
        return "default", {**dotted(config), **dotted(keys or {})}
    return config, dotted(keys or {})


def dotted(sections: Mapping[str, Any]) -> dict[str, object]:
    """`{"model": {"skip": False}}` as `{"model.skip": False}`."""
    keys: dict[str, object] = {}
    for name, value in sections.items():
        if isinstance(value, Mapping):
            keys.update({f"{name}.{key}": inner for key, inner in dotted(value).items()})
        else:
            keys[name] = value
    return keys


def keywords(flags: Keys, **named: object) -> dict[str, object]:
    return {**named, **{name.replace("-", "_"): value for name, value in flags.items()}}


def paths(games: Paths | None) -> list[StrPath]:
    if games is None:
        return []
    found = [games] if isinstance(games, (str, os.PathLike)) else list(games)
    if not found:
        raise ValueError("`games` names no file")
    return found


def fen_text(position: Any) -> str:
    if isinstance(position, str):
        return position
    if not hasattr(position, "fen"):
        raise TypeError(f"a position is a FEN or a board, not {position!r}")
    return str(position.fen())


def fen_texts(fens: Fens) -> list[str]:
    if isinstance(fens, str) or not isinstance(fens, Iterable):
        return [fen_text(fens)]
    return [fen_text(fen) for fen in fens]
