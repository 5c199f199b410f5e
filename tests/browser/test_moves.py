"""Making moves, reading positions, and the lens."""

import re

from harness import MARKUP, PageTest
from playwright.sync_api import expect

BOARD = "r3k2r/8/8/8/8/8/8/R3K2R"


class Moves(PageTest):
    def setUp(self):
        super().setUp()
        self.press("Two humans")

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
        self.press("Last position")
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
        expect(self.notice).to_contain_text("Ke2")
        self.type_moves("Nf3 g8f6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8")
        expect(self.status).to_have_text("DrawThreefold repetition · 1/2-1/2")

    def test_a_typed_move_may_have_spaces_in_it(self) -> None:
        self.page.keyboard.type("e2 e4\nNg8 f6\nhello\n")
        expect(self.notice).to_contain_text("hello is not a move")
        expect(self.moves).to_have_text(["e4", "Nf6"])

    def test_escape_clears_the_typed_move(self) -> None:
        self.page.keyboard.type("Nf")
        self.expect_value("#typed", "Nf")
        self.page.keyboard.press("Escape")
        self.expect_value("#typed", "")

    def test_a_pgn_loads_and_saves_with_its_names_as_text(self):
        self.submit("1. e4 e5 2. Ke3")
        expect(self.page.locator("#load-error")).to_contain_text("Ke3")
        pgn = f'[White "{MARKUP}"]\n[Black "Réti"]\n[Result "0-1"]\n\n1. e4 {{best}} e5 0-1\n'
        self.page.set_input_files("#file", {"name": "a.pgn", "mimeType": "text/plain", "buffer": pgn.encode("latin-1")})
        expect(self.page.locator("#source")).to_have_value(pgn)
        self.page.click("#confirm")
        expect(self.page.locator(".name")).to_have_text(["Réti", MARKUP])
        expect(self.status).to_contain_text("Black wins")
        saved = self.saved()
        self.assertIn('[Black "Réti"]', saved)
        self.assertIn("1. e4 {best} 1... e5 0-1", saved)

    def test_the_lens_follows_the_board(self):
        self.click_moves("e2e4 e7e5 g1f3 d8h4")
        expect(self.page.locator("#ranking .material button").first).to_have_text("Nxh4+9.00")
        self.page.locator("#ranking .material button").first.click()
        expect(self.page.locator("#scores .material output")).to_have_text("+9.00")
        expect(self.page.locator("#graph polyline")).to_have_count(3)
        self.page.check("#overlay")
        expect(self.page.locator(".worth")).to_have_count(29)

    def test_a_double_click_in_the_lens_plays_one_move(self):
        best = self.page.locator("#ranking:not([aria-busy]) .learned button").first
        best.hover()
        self.page.mouse.down()
        self.page.mouse.up()
        expect(self.moves).to_have_count(1)
        # As slow as a double click can be: the next position's moves are already there.
        expect(best).to_have_attribute("data-move", re.compile("^.[78]"))
        best.dispatch_event("click", {"detail": 2})
        self.settle()
        expect(self.moves).to_have_count(1)
        best.dblclick()
        self.settle()
        expect(self.moves).to_have_count(2)

    def test_a_promotion_without_its_piece_gets_a_hint_that_goes_with_the_next_move(self):
        self.load_fen("8/3P3k/8/8/8/8/8/K7 w - - 0 1")
        self.type_moves("d8")
        expect(self.notice).to_contain_text("d8=Q")
        self.type_moves("d8=R")
        self.expect_piece("d8", "white rook")
        self.assertFalse(self.notice.is_visible())

    def test_a_fen_is_read_across_lines_and_with_its_moves(self):
        self.load(f"{BOARD}\nb Kq - 0 9")
        self.expect_value("#fen", f"{BOARD} b Kq - 0 9")
        self.load(f"{BOARD} b Kq - 0 9\n9... O-O-O 10. O-O")
        expect(self.moves).to_have_text(["O-O-O", "O-O"])
        self.load(BOARD)
        expect(self.notice).to_contain_text("nobody may castle")
        self.load(f"{BOARD} w KQkq e6 0 1")
        expect(self.notice).to_contain_text("en passant square was left out")

    def test_what_is_wrong_with_a_fen_is_named(self):
        problem = self.page.locator("#load-error")
        self.page.click("#load")
        for fen, cause in [
            ("r3k2r/8/8", "cut short"),
            (BOARD.replace("/8", "/7", 1), "rank 7"),
            (BOARD.replace("R3", "X3"), "'X'"),
            (BOARD.replace("k", "q"), "Black's king is missing"),
            (BOARD.replace("/", "\\"), "/ between its ranks, not \\"),
            (f"{BOARD} w KQxq - 0 1", "'x'"),
            (f"{BOARD} w KQkq e9 0 1", '"e9" is no en passant square'),
        ]:
            self.page.fill("#source", fen)
            expect(problem).to_be_empty()
            self.page.click("#confirm")
            expect(problem).to_contain_text(cause)

    def test_chess960_is_loaded_castled_and_saved(self):
        fen = "1r3k1r/pppppppp/8/8/8/8/PPPPPPPP/1R3K1R w HBhb - 0 1"
        self.load_fen(fen)
        self.square("f1").drag_to(self.square("h1"))
        expect(self.moves).to_have_count(1)
        self.click_moves("f8g8")
        expect(self.moves).to_have_text(["O-O", "Kg8"])
        self.expect_piece("f1", "white rook")
        saved = self.saved()
        self.assertIn('[Variant "fischerandom"]', saved)
        self.press("New game")
        self.load(saved)
        expect(self.moves).to_have_text(["O-O", "Kg8"])
        self.press("First position")
        self.expect_value("#fen", fen)

    def test_a_random_chess960_start_is_played_by_an_engine(self):
        starts = set()
        for _ in range(5):
            self.press("Chess960")
            self.settle()
            starts.add(self.page.input_value("#fen"))
        self.assertGreater(len(starts), 1)
        self.assertEqual({"".join(sorted(fen[:8])) for fen in starts}, {"bbknnqrr"})
        self.press("Play Black")
        expect(self.moves).to_have_count(1)
