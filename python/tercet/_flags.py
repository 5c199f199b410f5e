"""Python's arguments as the commands' flags."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]
Keys = Mapping[str, object]


def command_line(operands: list[str], flags: Mapping[str, object]) -> list[str]:
    """A flag whose value is None or False is left out."""
    given = {f"--{name.replace('_', '-')}": value for name, value in flags.items()}
    words = [
        flag if value is True else f"{flag}={_text(value)}"
        for flag, value in given.items()
        if value is not None and value is not False
    ]
    return [*words, "--", *operands]


def config_line(config: StrPath, games: Paths | None, keys: Keys | None, **flags: object) -> list[str]:
    """CONFIG with --games, --set and other flags."""
    paths = [] if games is None else [games] if isinstance(games, (str, os.PathLike)) else list(games)
    if games is not None and not paths:
        raise ValueError("`games` names no file; leave it out for the config's own games")
    sources = [f"--games={os.fspath(path)}" for path in paths]
    overrides = [f"--set={key}={_toml(value)}" for key, value in (keys or {}).items()]
    return [*sources, *overrides, *command_line([os.fspath(config)], flags)]


def _text(value: object) -> str:
    if isinstance(value, (list, tuple)):
        return ",".join(map(_text, value))
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    # People write 1e6 steps.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _plain(value: Any) -> object:
    """For paths, and NumPy's arrays and numbers."""
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


# JSON writes numbers, truth values, text and lists as TOML does.
_toml = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
