"""The one server and the one browser that all the tests share, and a person's acts on the board."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from playwright.sync_api import Locator, Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "<img src=x onerror=alert(1)>"
WIDE = {"width": 1280, "height": 800}
# What a phone's browser leaves of a screen of 390 by 844.
PHONE = {"width": 390, "height": 664}
SIDEWAYS = {"width": 667, "height": 375}

shared = SimpleNamespace()


def make_run(folder, finished=True):
    """A run of one step, which ended with the shipped net."""
    folder.mkdir(parents=True)
    manifest = {"format": 1, "steps": 1, "games": 1, "plies": 80, "sources": []}
    line = dict.fromkeys(["step", "samples", "seconds", "samples_per_second", "learning_rate", "loss"], 1)
    (folder / "run.json").write_text(json.dumps(manifest))
    (folder / "metrics.jsonl").write_text(json.dumps(line) + "\n")
    (folder / "config.toml").write_text("[train]\nsteps = 1\n")
    if finished:
        shutil.copy(ROOT / "checkpoints/default.safetensors", folder / "final.safetensors")
    return folder


def launch(playwright, firefox, downloads):
    variable, *names = ["FIREFOX", "firefox-esr", "firefox"] if firefox else ["CHROMIUM", "chromium", "chromium-browser"]
    program = next(filter(None, map(shutil.which, [os.environ.get(variable, ""), *names])), None)
    if not program:
        raise SystemExit(f"install {names[0]}, or name it in ${variable}")
    if firefox:
        # This channel speaks WebDriver BiDi, which an ordinary Firefox understands.
        return playwright.firefox.launch(channel="moz-firefox", executable_path=program, downloads_path=downloads)
    return playwright.chromium.launch(executable_path=program, args=QUIET_FLAGS)


@contextmanager
def stage(tercet, viewport, firefox):
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        mock = shlex.quote(str(ROOT / "tests/data/engines/mock.sh"))
        players = [
            "material,name=shallow,search=minimax,depth=2",
            make_run(Path(scratch) / "experiments/of/last/week/mine"),
            f"uci:{shlex.quote(str(tercet.with_stem('tercet-uci')))},name=outside,depth=2",
            f"uci:sh {mock} none,name=knight",
            f"uci:sh {mock} crash,name=broken",
        ]
        with subprocess.Popen([tercet, "play", "--port", "0", "--json", *players], stdout=subprocess.PIPE) as server:
            try:
                shared.url = json.loads(server.stdout.readline())["url"]
                shared.browser = launch(playwright, firefox, scratch)
                shared.firefox, shared.downloads = firefox, Path(scratch)
                shared.tercet, shared.viewport = tercet, viewport
                expect.set_options(timeout=30_000)
                yield
            finally:
                server.terminate()


def new_page(**device):
    return shared.browser.new_context(**{"viewport": shared.viewport, **device}).new_page()


class PageTest(unittest.TestCase):
    """Begins on a fresh page, where a human has White and `shallow` has Black."""

    device = ()

    def setUp(self):
        self.errors, self.searches = [], []
        self.visit(new_page(**dict(self.device)))
        self.addCleanup(self.page.context.close)
        expect(self.page.locator("#board .piece")).to_have_count(32)

    def visit(self, page: Page) -> None:
        """Opens the board in `page`, where all later acts happen. `moves` are those of the line on the board."""
        self.page = page
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("dialog", lambda dialog: self.errors.append(dialog.message))
        self.page.on("request", lambda request: request.url.endswith("/think") and self.searches.append(request))
        self.page.goto(shared.url)
        self.moves, self.status, self.notice = map(self.page.locator, ["#moves .on-board", "#status", "#notice"])
        expect(self.status).not_to_be_empty()

    def earlier(self) -> Locator:
        self.press("Load")
        return self.page.locator("#earlier button")

    def tearDown(self):
        self.assertEqual(self.errors, [])

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def square(self, name):
        return self.page.locator(f"[data-square={name}]")

    def expect_piece(self, square, piece):
        expect(self.square(square)).to_have_attribute("aria-label", f"{square}, {piece}" if piece else square)

    def click_moves(self, moves):
        for move in moves.split():
            made = self.moves.count()
            self.square(move[:2]).click()
            self.square(move[2:]).click()
            expect(self.moves).to_have_count(made + 1)

    def type_moves(self, moves):
        for move in moves.split():
            self.page.keyboard.type(move + "\n")

    def submit(self, text):
        self.page.click("#load")
        # In Firefox, `fill` takes too long over a long text.
        self.page.locator("#source").evaluate("(field, text) => { field.value = text }", text)
        self.page.click("#confirm")

    def load(self, text):
        self.submit(text)
        expect(self.page.locator("#loader")).to_be_hidden()

    def load_fen(self, fen):
        self.load(fen)
        self.expect_value("#fen", fen)

    def expect_value(self, selector, value):
        expect(self.page.locator(selector)).to_have_value(value)

    def expect_cursor(self, move):
        expect(self.page.locator("#moves [aria-current]")).to_have_text(move)

    def settle(self):
        """Waits for all that was asked of the page. It does things in order, so one more act comes last.

        That act must change what no waiting one does, which rules out a flip: opening a game may flip the board too.
        """
        overlay = self.page.locator("#overlay")
        before = overlay.is_checked()
        for checked in [not before, before]:
            # The browser would tick the box itself on a mouse's click. On a plain event only the page does.
            overlay.evaluate("box => box.dispatchEvent(new Event('click'))")
            expect(overlay).to_be_checked(checked=checked)

    def expect_still(self, moves, searches=0):
        """The line on the board is `moves`, and engines have been asked no more than so often."""
        self.settle()
        expect(self.moves).to_have_text(moves.split())
        self.assertEqual(len(self.searches), searches)

    def saved(self):
        if shared.firefox:
            return self.saved_unannounced(shared.downloads / "tercet.pgn")
        with self.page.expect_download() as download:
            self.press("Save PGN")
        return Path(download.value.path()).read_text(encoding="utf-8")

    def saved_unannounced(self, file):
        """Playwright does not hear of Firefox's downloads."""
        file.unlink(missing_ok=True)
        self.press("Save PGN")
        for _ in range(300):
            if file.exists() and (text := file.read_text(encoding="utf-8")):
                return text
            self.page.wait_for_timeout(100)
        self.fail("nothing was saved")
