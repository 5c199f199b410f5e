"""Drives `tercet play`, and opens a report, in headless Chromium, as a person would.

Usage: python test_pages.py PATH/TO/tercet [unittest options]
The browser is $CHROMIUM, or the chromium on PATH.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "<img src=x onerror=alert(1)>"
WIDE = {"width": 1360, "height": 860}
PHONE = {"width": 360, "height": 740}


def setUpModule():
    global browser, url
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        raise RuntimeError("install chromium, or name it in $CHROMIUM")
    command = [TERCET, "play", "--port", "0", "--json", "material,name=shallow,search=minimax,depth=2"]
    server = unittest.enterModuleContext(subprocess.Popen(command, stdout=subprocess.PIPE))
    unittest.addModuleCleanup(server.terminate)
    url = json.loads(server.stdout.readline())["url"]
    playwright = unittest.enterModuleContext(sync_playwright())
    browser = playwright.chromium.launch(executable_path=shutil.which(chromium), args=QUIET_FLAGS)
    unittest.addModuleCleanup(browser.close)
    expect.set_options(timeout=30_000)


class PageTest(unittest.TestCase):
    device = (("viewport", WIDE),)

    def setUp(self):
        context = self.enterContext(browser.new_context(**dict(self.device)))
        self.page = context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("dialog", lambda dialog: self.errors.append(dialog.message))
        self.page.goto(url)
        expect(self.page.locator("#board .piece")).to_have_count(32)
        self.moves = self.page.locator("#moves button")
        self.status = self.page.locator("#status")
        self.press("Two humans")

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
        self.page.fill("#source", text)
        self.page.click("#confirm")

    def load_fen(self, fen):
        self.submit(fen)
        expect(self.page.locator("#fen")).to_have_value(fen)


class Humans(PageTest):
    def test_a_game_clicked_to_mate_shows_the_red_king(self):
        self.square("g1").click()
        expect(self.page.locator(".target")).to_have_count(2)
        self.click_moves("e2e4 e7e5 f1c4 b8c6 d1h5 g8f6")
        expect(self.page.locator(".check")).to_have_count(0)
        self.click_moves("h5f7")
        expect(self.status).to_have_text("White winsCheckmate · 1-0")
        expect(self.square("e8")).to_have_css("background-color", "rgb(224, 58, 47)")
        expect(self.page.locator(".last")).to_have_count(2)
        self.press("Previous move")
        self.expect_piece("h5", "white queen")
        self.page.reload()
        expect(self.moves.last).to_have_text("Qxf7#")
        self.press("Undo")
        expect(self.status).to_contain_text("White to move")

    def test_castling_both_ways_and_en_passant(self):
        self.load_fen("r3k2r/3p4/8/4P3/8/8/8/R3K2R w KQkq - 0 1")
        self.click_moves("e1g1 d7d5 e5d6 e8a8")
        expect(self.moves).to_have_text(["O-O", "d5", "exd6", "O-O-O"])
        for square, piece in [("f1", "white rook"), ("d5", None), ("c8", "black king"), ("d8", "black rook")]:
            self.expect_piece(square, piece)

    def test_promotion_offers_a_choice_and_can_be_called_off(self):
        self.load_fen("8/P6k/8/8/8/8/7P/K7 w - - 0 1")
        self.square("a7").drag_to(self.square("a8"))
        expect(self.page.locator("#promotion button")).to_have_count(4)
        self.page.keyboard.press("Escape")
        self.square("a7").click()
        self.square("a8").click()
        self.press("knight")
        self.expect_piece("a8", "white knight")

    def test_dragging_on_a_flipped_board(self):
        self.press("Flip")
        expect(self.page.locator(".square").first).to_have_attribute("data-square", "h1")
        self.square("e2").drag_to(self.square("e5"))
        self.square("d2").drag_to(self.square("d4"))
        expect(self.moves).to_have_text(["d4"])

    def test_typed_moves_reach_a_repetition(self):
        self.type_moves("Ke2")
        expect(self.page.locator("#notice")).to_contain_text("Ke2")
        self.type_moves("Nf3 g8f6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8")
        expect(self.status).to_have_text("DrawThreefold repetition · 1/2-1/2")

    def test_a_line_that_was_replaced_can_be_brought_back(self):
        self.click_moves("e2e4 e7e5")
        self.press("First position")
        self.type_moves("d4")
        expect(self.moves).to_have_text(["d4"])
        self.press("Bring it back")
        expect(self.moves).to_have_text(["e4", "e5"])

    def test_a_pgn_loads_and_saves_with_its_names_as_text(self):
        self.submit("1. e4 e5 2. Ke3")
        expect(self.page.locator("#load-error")).to_contain_text("Ke3")
        pgn = f'[White "{MARKUP}"]\n[Black "Réti"]\n[Result "0-1"]\n\n1. e4 {{best}} e5 0-1\n'
        self.page.set_input_files("#file", {"name": "a.pgn", "mimeType": "text/plain", "buffer": pgn.encode("latin-1")})
        expect(self.page.locator("#source")).to_have_value(pgn)
        self.page.click("#confirm")
        expect(self.page.locator(".name")).to_have_text(["Réti", MARKUP])
        expect(self.status).to_contain_text("Black wins")
        with self.page.expect_download() as download:
            self.press("Save PGN")
        saved = Path(download.value.path()).read_text(encoding="utf-8")
        self.assertIn('[Black "Réti"]', saved)
        self.assertIn("1. e4 e5 0-1", saved)

    def test_the_lens_follows_the_board(self):
        self.click_moves("e2e4 e7e5 g1f3 d8h4")
        expect(self.page.locator("#ranking .material button").first).to_have_text("Nxh4+9.00")
        self.page.locator("#ranking .material button").first.click()
        expect(self.page.locator("#scores .material output")).to_have_text("+9.00")
        expect(self.page.locator("#graph polyline")).to_have_count(3)
        self.page.check("#overlay")
        expect(self.page.locator(".worth")).to_have_count(29)


class Engines(PageTest):
    def test_two_engines_play_pause_and_step(self):
        self.page.select_option("#white-player", "shallow")
        self.page.select_option("#black-player", "material")
        self.page.select_option("#black-search", "alphabeta")
        self.page.select_option("#black-strength", "depth=3")
        expect(self.moves.nth(5)).to_be_visible()
        expect(self.page.locator("#line")).to_contain_text(re.compile(r"\d+\."))
        self.press("Pause")
        expect(self.status).to_contain_text("Paused")
        self.page.wait_for_timeout(1000)
        made = self.moves.count()
        self.press("Step")
        expect(self.moves).to_have_count(made + 1)
        self.page.wait_for_timeout(1000)
        self.assertEqual(self.moves.count(), made + 1)
        self.press("Resume")
        expect(self.moves.nth(made + 2)).to_be_visible()

    def test_the_page_answers_while_the_net_thinks(self):
        self.page.select_option("#black-player", "default")
        self.page.select_option("#black-strength", "movetime=10000")
        self.click_moves("e2e4")
        expect(self.page.locator("#thinker")).to_contain_text("default · depth")
        self.press("Undo")
        expect(self.moves).to_have_count(0)
        self.page.select_option("#black-strength", "depth=2")
        self.type_moves("d4")
        expect(self.moves).to_have_count(2)
        self.press("Undo")
        expect(self.moves).to_have_count(0)


class Phone(PageTest):
    device = (("viewport", PHONE), ("has_touch", True), ("is_mobile", True))

    def test_it_fits_and_takes_taps(self):
        self.load_fen("8/8/7k/8/8/8/3p4/K7 b - - 0 1")
        self.square("d2").tap()
        self.square("d1").tap()
        self.page.get_by_role("button", name="rook").tap()
        self.expect_piece("d1", "black rook")
        self.press("Play White")
        self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), PHONE["width"])


class Report(unittest.TestCase):
    def test_it_stands_alone_and_fits_a_phone(self):
        run = Path(self.enterContext(tempfile.TemporaryDirectory())) / MARKUP
        run.mkdir()
        manifest = {"format": 1, "steps": 1, "games": 1, "plies": 80, "sources": []}
        line = dict.fromkeys(["step", "samples", "seconds", "samples_per_second", "learning_rate", "loss"], 1)
        (run / "run.json").write_text(json.dumps(manifest))
        (run / "metrics.jsonl").write_text(json.dumps(line) + "\n")
        (run / "config.toml").write_text("[train]\nsteps = 1\n")
        shutil.copy(Path(__file__).parents[2] / "checkpoints/default.safetensors", run / "final.safetensors")
        subprocess.run([TERCET, "report", run], check=True, stdout=subprocess.DEVNULL)

        page = self.enterContext(browser.new_context(viewport=PHONE)).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((run / "report.html").as_uri())
        expect(page.locator("h1")).to_have_text(MARKUP)
        expect(page.locator(".heat")).to_have_count(6)
        expect(page.locator(".positions .board")).to_have_count(8)
        self.assertEqual(len(requests), 1)
        self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), PHONE["width"])


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    TERCET = sys.argv.pop(1)
    unittest.main()
