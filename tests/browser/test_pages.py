"""Drives `tercet play`, and opens reports, in a headless browser, as a person would.

Usage: python test_pages.py PATH/TO/tercet [--phone | --sideways] [--board] [--firefox] [unittest options, such as -k WORD]
The browser is $CHROMIUM or the chromium on PATH; with --firefox, $FIREFOX or firefox-esr.
With --phone, the tests that would run at 1280 px run at 390 px; with --sideways, at 667 by 375.
With --board, the tests of reports are left out.
"""

import argparse
import sys
import unittest
from pathlib import Path

import harness

BOARD_TESTS = ["test_keeping", "test_looks", "test_movers", "test_moves", "test_players", "test_tree"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tercet", type=Path)
    parser.add_argument("--phone", dest="viewport", action="store_const", const=harness.PHONE, default=harness.WIDE)
    parser.add_argument("--sideways", dest="viewport", action="store_const", const=harness.SIDEWAYS)
    parser.add_argument("--board", action="store_true")
    parser.add_argument("--firefox", action="store_true")
    options, others = parser.parse_known_args()
    tests = BOARD_TESTS if options.board else ["discover", "-s", str(Path(__file__).parent)]
    with harness.stage(options.tercet.resolve(), viewport=options.viewport, firefox=options.firefox):
        unittest.main(module=None, argv=[sys.argv[0], *tests, *others])
