"""What can be seen, and how well."""

import itertools
import re

from harness import PHONE, SIDEWAYS, PageTest, shared
from playwright.sync_api import expect

LONG_GAME = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O 1-0"


def contrast(*colours: str) -> float:
    darker, lighter = sorted(map(luminance, colours))
    return float((lighter + 0.05) / (darker + 0.05))


def luminance(colour):
    channels = [int(part) / 255 for part in re.fullmatch(r"rgb\((\d+), (\d+), (\d+)\)", colour).groups()]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


class Contrast(PageTest):
    def test_coordinates_can_be_read_on_every_square(self):
        self.load_fen("r6k/8/8/8/8/8/8/K7 w - - 0 1")
        for scheme in ["light", "dark"]:
            self.page.emulate_media(color_scheme=scheme)
            pairs = self.page.locator(".rank, .file").evaluate_all(
                "all => all.map(one => [getComputedStyle(one).color, getComputedStyle(one.parentNode).backgroundColor])"
            )
            self.assertEqual(len(pairs), 16)
            for pair in pairs:
                self.assertGreaterEqual(contrast(*pair), 4.5, pair)

    def test_the_evaluators_names_can_be_read(self) -> None:
        for scheme in ["light", "dark"]:
            self.page.emulate_media(color_scheme=scheme)
            styles = "all => all.map(one => getComputedStyle(one).%s)"
            inks = self.page.locator("#scores h3").evaluate_all(styles % "color")
            papers = self.page.locator("body, #lens").evaluate_all(styles % "backgroundColor")
            self.assertEqual((len(inks), len(papers)), (3, 2))
            for pair in itertools.product(inks, papers):
                self.assertGreaterEqual(contrast(*pair), 4.5, pair)


class Layout(PageTest):
    def setUp(self) -> None:
        super().setUp()
        if shared.viewport != SIDEWAYS:
            self.page.set_viewport_size({"width": shared.viewport["width"], "height": 720})

    def test_a_notice_covers_and_moves_no_control_and_can_be_dismissed(self) -> None:
        self.load(LONG_GAME)
        self.press("First position")
        controls = [self.page.locator(f"#{name}") for name in ["pause", "step", "undo", "flip", "typed", "new"]]
        self.settle()
        places = [control.bounding_box() for control in controls]
        self.press("New game")
        expect(self.notice).to_be_in_viewport(ratio=0.99)
        notice = self.notice.bounding_box()
        for control, place in zip(controls, places, strict=True):
            self.assertEqual(control.bounding_box(), place)
            gaps = [
                (place[start] - notice[start] - notice[size], notice[start] - place[start] - place[size])
                for start, size in [("x", "width"), ("y", "height")]
            ]
            self.assertGreaterEqual(max(map(max, gaps)), 0)
        self.press("Dismiss")
        self.assertFalse(self.notice.is_visible())

    def test_the_board_is_in_view_when_a_move_of_the_lens_is_played(self) -> None:
        self.press("Two humans")
        self.page.locator("#ranking:not([aria-busy]) .learned button").nth(2).click()
        expect(self.moves).to_have_count(1)
        for part in ["#board", "#ranking .learned h4"]:
            expect(self.page.locator(part)).to_be_in_viewport(ratio=0.99)


class SmallScreens(PageTest):
    def expect_the_whole_board(self) -> None:
        for corner in ["a1", "h8"]:
            expect(self.square(corner)).to_be_in_viewport(ratio=0.99)

    def test_the_whole_board_is_beside_or_above_the_controls(self) -> None:
        self.load(LONG_GAME)
        for width, height in [(667, 375), (568, 320), (844, 390), (932, 430), (375, 553), (320, 454), (600, 640)]:
            with self.subTest(width=width, height=height):
                self.page.set_viewport_size({"width": width, "height": height})
                self.page.evaluate("scrollTo(0, 0)")
                self.expect_the_whole_board()
                for control in ["#new", "#modes", "#black-player", "#white-player", "#back", "#typed"]:
                    expect(self.page.locator(control)).to_be_in_viewport(ratio=0.99)
                self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), width)
                for control in ["#undo", "#moves", "#fen"]:
                    self.page.click(control)
                    self.expect_the_whole_board()


class Phone(PageTest):
    device = (("viewport", PHONE), ("has_touch", True))

    def expect_in_view(self, *selectors):
        for selector in selectors:
            expect(self.page.locator(selector)).to_be_in_viewport(ratio=0.99)

    def test_it_fits_and_takes_taps(self):
        if shared.firefox:
            self.skipTest("Playwright's taps do not reach Firefox")
        self.load_fen("8/8/7k/8/8/8/3p4/K7 b - - 0 1")
        self.square("d2").tap()
        self.square("d1").tap()
        self.page.get_by_role("button", name="rook").tap()
        self.expect_piece("d1", "black rook")
        self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), PHONE["width"])

    def test_the_board_and_the_scores_stay_in_view_while_typing_and_stepping(self):
        self.load(LONG_GAME)
        self.type_moves("h3")
        self.expect_cursor("h3")
        self.expect_in_view("#board", "#scores", "#typed")
        # By its place, since Playwright may scroll to a button that it is told to press.
        back = self.page.locator("#back").bounding_box()
        for _ in range(3):
            self.page.mouse.click(back["x"] + 5, back["y"] + 5)
        self.expect_cursor("d6")
        self.expect_in_view("#board", "#scores", "#back")
