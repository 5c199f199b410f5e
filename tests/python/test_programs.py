"""The two commands that the package installs."""

import signal
import subprocess

from common import COMMANDS, command

import tercet


def test_they_know_their_arguments_and_give_their_status() -> None:
    for name in ["tercet", "tercet-uci"]:
        assert subprocess.check_output([COMMANDS / name, "--version"], text=True) == f"{name} {tercet.__version__}\n"
    failed = subprocess.run([COMMANDS / "tercet", "train", "nothing"], capture_output=True, text=True, check=False)
    assert failed.returncode == 1 and failed.stderr.startswith("error: nothing is no config")


def test_the_engine_beside_it_plays() -> None:
    result = command("match", "uci:tercet-uci", "random", "--games", 1, "--depth", 1, "--max-moves", 3)
    assert result["games"] == 1 and not result["players"][0]["forfeits"]


def test_ctrl_c_ends_the_engine() -> None:
    with subprocess.Popen([COMMANDS / "tercet-uci"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:
        assert engine.stdin and engine.stdout
        engine.stdin.write(b"isready\n")
        engine.stdin.flush()
        assert engine.stdout.readline() == b"readyok\n"
        engine.send_signal(signal.SIGINT)
        assert engine.wait(timeout=60) == -signal.SIGINT
