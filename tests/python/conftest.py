import signal
from pathlib import Path

import pytest
from common import ROOT, command


@pytest.fixture(autouse=True)
def empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def store(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The bundled openings, as games: enough of them for a stream, and quick to read."""
    path = tmp_path_factory.mktemp("games") / "games.store"
    command("prepare", ROOT / "data/openings.pgn.zst", "-o", path)
    return path


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_as_at_a_terminal() -> None:
    """A shell starts its background jobs with Ctrl-C ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
