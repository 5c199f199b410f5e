"""A game is kept whole: its comments, its variations and its players."""

import io

import chess.pgn
from harness import MARKUP, ROOT, PageTest
from playwright.sync_api import expect

ANNOTATED = (ROOT / "tests/data/board-annotated.pgn").read_text(encoding="utf-8")


def read(pgn: str) -> chess.pgn.Game:
    game = chess.pgn.read_game(io.StringIO(pgn))
    assert game and not game.errors, pgn
    return game


def whole(game: chess.pgn.Game) -> tuple[dict[str, str], str]:
    """The tags and the tree, as python-chess has them."""
    return dict(game.headers), game.accept(chess.pgn.StringExporter(headers=False, columns=None))


class AnnotatedGames(PageTest):
    def setUp(self) -> None:
        super().setUp()
        self.load(ANNOTATED)

    def test_it_is_saved_as_the_same_tree(self) -> None:
        self.assertEqual(whole(read(self.saved())), whole(read(ANNOTATED)))
        expect(self.notice).to_be_hidden()

    def test_its_notes_are_shown_and_its_variations_can_be_entered(self) -> None:
        sheet = self.page.locator("#moves")
        for text in ["Played at the opera", "Bg4?!", "Nxb5!", "Qb3 ±", "Black’s best – “relatively”."]:
            expect(sheet).to_contain_text(text)
        expect(sheet).not_to_contain_text("%clk")
        self.press("Qb4+")
        self.expect_piece("b4", "black queen")
        self.press("Next move")
        self.expect_cursor("Qxb4")
        self.press("Back to the game")
        self.expect_cursor("Qe7")
        self.press("--")
        expect(self.status).to_contain_text("White to move")

    def test_a_new_move_is_saved_as_a_variation_under_the_same_tags(self) -> None:
        self.press("Bxd7+")
        self.type_moves("Nxd7 Qxe6+")
        self.expect_cursor("Qxe6+")
        expect(self.page.locator(".name")).to_contain_text(["Duke", "Morphy"])
        expected = read(ANNOTATED)
        node = list(expected.mainline())[29]
        node.add_variation(node.board().parse_san("Qxe6+")).comments = ["White from this move on: Human"]
        self.assertEqual(whole(read(self.saved())), whole(expected))
        self.press("Back to the game")
        self.expect_cursor("Nxd7")
        self.assertEqual(whole(read(self.saved())), whole(expected))

    def test_a_reload_stays_at_the_move(self) -> None:
        for move in ["Nxb5!", "Qb4+"]:
            self.press(move)
            self.expect_cursor(move)
            fen = self.page.input_value("#fen")
            self.page.reload()
            self.expect_cursor(move)
            self.expect_value("#fen", fen)

    def test_an_unused_start_after_the_result_leaves_nothing(self) -> None:
        self.load("1. e4 e5 1-0")
        self.press("Resume")
        expect(self.status).to_contain_text("Your move")
        self.press("Pause")
        expect(self.status).to_contain_text("White wins")
        self.assertIn("\n1. e4 e5 1-0", self.saved())

    def test_blacks_move_after_a_comment_has_blacks_number(self) -> None:
        self.load("1. e4 {Best} e5 2. Nf3 *")
        expect(self.page.locator(".pair > span")).to_have_text(["1.", "1...", "2."])

    def test_a_comment_after_the_result_is_kept(self) -> None:
        self.load("1. e4 e5 1-0\n\n{Black resigns}\n")
        expect(self.page.locator(".comment")).to_have_text(["Black resigns"])
        self.assertIn("1. e4 e5 {Black resigns} 1-0", self.saved())

    def test_comments_and_tags_stay_text(self) -> None:
        pgn = f'[White "{MARKUP} \\"]"]\n\n{{{MARKUP}}} 1. e4 ({{<p>{MARKUP}}} 1. d4) ; }} 1... e5 {{\n*'
        self.load(pgn)
        expect(self.page.locator(".comment")).to_have_text([MARKUP, "} 1... e5 {", f"<p>{MARKUP}"])
        game = read(self.saved())
        self.assertEqual(whole(game)[1], f"{{ {MARKUP} }} 1. e4 {{ ) 1... e5 ( }} ( {{ <p>{MARKUP} }} 1. d4 ) *")
        self.assertEqual(game.headers["White"], read(pgn).headers["White"])
        self.press("New game")
        self.settle()
        expect(self.earlier().first).to_contain_text(MARKUP)
        expect(self.page.locator("img")).to_have_count(0)


class OwnGames(PageTest):
    def test_a_variation_is_saved_with_the_game(self) -> None:
        self.press("Two humans")
        self.type_moves("e4 e5 Nf3")
        self.press("e4")
        self.type_moves("c5 c3")
        self.assertIn("1. e4 c5 (1... e5 2. Nf3) 2. c3 *", self.saved())

    def test_an_unfinished_game_goes_on_with_its_own_players(self) -> None:
        self.press("Pause")
        self.page.select_option("#black-player", label="mine")
        self.page.select_option("#black-strength", "depth=1")
        self.press("Play Black")
        expect(self.moves).to_have_count(1)
        saved = self.saved()
        self.press("Two humans")
        self.page.select_option("#black-player", "random")
        self.press("New game")
        self.load(saved)
        self.type_moves("a6")
        expect(self.moves).to_have_count(3)
        expect(self.page.locator(".variation")).to_have_count(0)
        game = read(self.saved())
        self.assertEqual((dict(game.headers), game.end().ply()), (dict(read(saved).headers), 3))

    def test_another_players_unfinished_game_goes_on_and_names_the_engine(self) -> None:
        self.load('[White "Anna"]\n[Black "Boris"]\n[Result "*"]\n\n1. e4 e5 *')
        self.type_moves("Nf3")
        expect(self.moves).to_have_count(4)
        self.assertIn('[White "Anna / Human"]\n[Black "Boris / shallow"]', self.saved())
        self.press("Undo")
        self.press("Undo")
        self.expect_still("e4 e5", searches=1)
        self.assertIn('[Black "Boris"]', self.saved())


class Keyboard(PageTest):
    def test_the_list_is_one_stop_and_its_arrows_reach_the_variations(self) -> None:
        self.load(ANNOTATED)
        self.press("Nc3")
        self.page.focus("#black-strength")
        for stop in ["#white-player", "#pause", "#step", "#moves", "#first", "#back", "#forward", "#last", "#undo"]:
            self.page.keyboard.press("Tab")
            expect(self.page.locator(stop)).to_be_focused()
        self.page.focus("#moves")
        for key, move in [("Down", "Qxb7"), ("Right", "Qb4+"), ("Up", "Qxb7"), ("Up", "Nc3"), ("Right", "c6")]:
            self.page.keyboard.press(f"Arrow{key}")
            self.expect_cursor(move)

    def test_the_focus_stays_while_engines_move(self) -> None:
        self.press("Two engines")
        self.moves.first.click()
        for stop in ["#moves", "#ranking"]:
            expect(self.page.locator(stop)).to_be_focused()
            expect(self.moves.nth(self.moves.count() + 1)).to_be_attached()
            expect(self.page.locator(stop)).to_be_focused()
            self.page.keyboard.press("End")
            self.page.focus("#ranking")

    def test_a_move_of_the_lens_is_played_by_keys(self) -> None:
        self.press("Two humans")
        ranking = self.page.locator("#ranking:not([aria-busy])")
        move = ranking.locator(".heuristic button").nth(1).inner_text().split()[0]
        self.page.focus("#overlay")
        for key in ["Tab", "ArrowRight", "ArrowDown", "Enter"]:
            self.page.keyboard.press(key)
        expect(self.moves).to_have_text([move])
        expect(ranking).to_be_focused()
