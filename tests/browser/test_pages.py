"""Drives `tercet play`, and opens reports, in a headless browser, as a person would.

Usage: python test_pages.py PATH/TO/tercet [--phone] [--firefox] [unittest options, such as -k WORD]
The browser is $CHROMIUM or the chromium on PATH; with --firefox, $FIREFOX or firefox-esr.
With --phone, the tests that would run at 1280 px run at 390 px.
"""

import argparse
import sys
import unittest
from pathlib import Path

import harness

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tercet", type=Path)
    parser.add_argument("--phone", action="store_true")
    parser.add_argument("--firefox", action="store_true")
    options, others = parser.parse_known_args()
    with harness.stage(options.tercet.resolve(), phone=options.phone, firefox=options.firefox):
        unittest.main(module=None, argv=[sys.argv[0], "discover", "-s", str(Path(__file__).parent), *others])
