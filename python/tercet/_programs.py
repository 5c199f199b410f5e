"""The `tercet` and `tercet-uci` commands that the package installs."""

import os
import signal
import sys
from collections.abc import Callable

from . import _native


def tercet() -> int:
    # `uci:tercet-uci` means the engine beside this command, and the process's own file is the interpreter.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), os.path.dirname(os.path.abspath(sys.argv[0]))])
    return _run(_native.tercet_main)


def tercet_uci() -> int:
    return _run(_native.uci_main)


def _run(main: Callable[[list[str]], int]) -> int:
    # Python's handler would hold Ctrl-C back until the program had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return main(sys.argv)
