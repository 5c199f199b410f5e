"""A game knows who made each move, which line was played, and who sits at it."""

import chess.pgn
from harness import PageTest
from playwright.sync_api import expect
from test_tree import read

FINISHED = '[White "Anna"]\n[Black "Boris"]\n[Result "0-1"]\n[Termination "time forfeit"]\n\n'
OPENING = "1. e4 e5 2. Nf3 Nc6"


def players(pgn: str) -> list[str]:
    """Who made each move of the main line, as a reader of the file would tell."""
    game = read(pgn)
    names = {"White": game.headers["White"], "Black": game.headers["Black"]}
    found = []
    for node in game.mainline():
        side = "Black" if node.turn() == chess.WHITE else "White"
        names[side] = "".join(node.comments).partition(f"{side} from this move on: ")[2] or names[side]
        found.append(names[side])
    return found


class MoversTest(PageTest):
    def expect_saved(self, movetext: str) -> str:
        saved = self.saved()
        self.assertEqual(" ".join(saved.split("\n\n")[1].split()), movetext)
        return saved

    def expect_it_loads_as_saved(self) -> None:
        saved = self.saved()
        self.load(saved)
        self.assertEqual(self.saved(), saved)

    def expect_mode(self, mode: str) -> None:
        self.settle()
        expect(self.page.locator("#modes [aria-pressed=true]")).to_have_text(mode)


class Players(MoversTest):
    def test_the_file_says_which_moves_were_mine(self) -> None:
        for white, black in [("random", "shallow"), ("Anna", "Boris"), ("Duke / Count", "Paul"), ("?", "?")]:
            with self.subTest(white):
                self.load(f'[White "{white}"]\n[Black "{black}"]\n\n{OPENING} *')
                self.press("Play White")
                for count, move in [(6, "h3"), (8, "Rh2")]:
                    self.type_moves(move)
                    expect(self.moves).to_have_count(count)
                saved = self.saved()
                self.assertEqual(players(saved), [white, black] * 2 + ["Human", "shallow"] * 2)
                self.assertIn(f'[White "{white} / Human"]', saved)
                expect(self.page.locator("#moves")).to_contain_text("White from this move on: Human")
                self.expect_it_loads_as_saved()
                self.expect_mode("Play White")

    def test_a_seat_that_changes_hands_and_back_is_followed(self) -> None:
        self.press("Pause")
        self.type_moves("e4")
        self.press("Step")
        expect(self.moves).to_have_count(2)
        # The engine chooses at random among equal moves.
        free = "a6" if "h" in self.moves.last.inner_text() else "h6"
        self.type_moves(f"h3 {free} a3")
        self.settle()
        self.press("Step")
        expect(self.moves).to_have_count(6)
        self.assertEqual(players(self.saved()), ["Human", "shallow", "Human", "Human", "Human", "shallow"])
        self.press("Two humans")
        self.expect_it_loads_as_saved()
        self.expect_mode("Play White")

    def test_moves_in_a_variation_have_their_players(self) -> None:
        self.load(f"{FINISHED}{OPENING} 0-1")
        self.press("e5")
        self.type_moves("Qh5")
        self.settle()
        self.press("Step")
        expect(self.moves.nth(2)).to_have_text("Qh5")
        expect(self.moves.last).to_have_attribute("title", "Played by shallow")
        answer = self.moves.last.inner_text()
        variation = f"2. Qh5 {{White from this move on: Human}} 2... {answer} {{Black from this move on: shallow}}"
        saved = self.expect_saved(f"1. e4 e5 2. Nf3 ({variation}) 2... Nc6 0-1")
        self.assertIn('[White "Anna"]\n[Black "Boris"]', saved)
        self.expect_it_loads_as_saved()
        self.press("Qh5")
        self.press("Promote")
        self.assertEqual(players(self.saved()), ["Anna", "Boris", "Human", "shallow"])


class MainLine(MoversTest):
    def setUp(self) -> None:
        super().setUp()
        self.press("Two humans")

    def test_the_line_that_i_play_on_is_the_game(self) -> None:
        self.type_moves("e4 e5 Bc4 Nc6 a3")
        self.press("Previous move")
        self.type_moves("Qh5 Nf6 Qxf7#")
        expect(self.status).to_have_text("White winsCheckmate · 1-0")
        self.assertIn('[Result "1-0"]', self.expect_saved("1. e4 e5 2. Bc4 Nc6 3. Qh5 (3. a3) 3... Nf6 4. Qxf7# 1-0"))
        self.press("a3")
        self.assertIn("Qxf7# 1-0", self.saved())
        self.type_moves("a6")
        self.expect_saved("1. e4 e5 2. Bc4 Nc6 3. a3 (3. Qh5 Nf6 4. Qxf7#) 3... a6 *")
        self.press("Qxf7#")
        expect(self.status).to_have_text("White winsCheckmate · in a variation")
        self.press("Nc6")
        self.type_moves("Qh5 Nf6 Qxf7#")
        self.expect_saved("1. e4 e5 2. Bc4 Nc6 3. Qh5 (3. a3 a6) 3... Nf6 4. Qxf7# 1-0")

    def test_undo_gives_the_game_back_to_the_line_before(self) -> None:
        self.type_moves("e4 e5 Nf3")
        self.press("e4")
        self.type_moves("c5")
        self.press("Undo")
        self.expect_saved("1. e4 e5 2. Nf3 *")

    def test_my_moves_give_way_to_mine_but_loaded_ones_stay(self) -> None:
        self.load("1. e4 e5 *")
        self.type_moves("a3")
        self.press("Previous move")
        self.type_moves("Nf3")
        self.press("First position")
        self.type_moves("d4")
        game = read(self.saved())
        self.assertEqual([node.san() for node in game.mainline()], ["e4", "e5", "Nf3"])

    def test_my_unfinished_game_is_still_mine_when_it_is_loaded(self) -> None:
        self.type_moves("e4 e5 a3")
        self.load(self.saved())
        self.press("Previous move")
        self.type_moves("Nf3")
        self.expect_saved("1. e4 e5 2. Nf3 (2. a3) *")

    def test_any_variation_can_be_promoted_and_a_result_stays_with_its_moves(self) -> None:
        movetext = "1. e4 e5 (1... c5 2. Nf3 ({Or} 2. c3 d5)) 2. Bc4 0-1"
        self.load(FINISHED + movetext)
        before = self.saved()
        expect(self.page.locator("#promote")).to_be_hidden()
        self.press("c3")
        self.press("Promote")
        self.expect_cursor("c3")
        expect(self.page.locator("#promote")).to_be_hidden()
        expect(self.page.locator(".comment")).to_have_text(["Or"])
        self.page.reload()
        ending = "{The recorded game ended here: 0-1, time forfeit}"
        saved = self.expect_saved(f"1. e4 c5 (1... e5 2. Bc4 {ending}) {{Or}} 2. c3 (2. Nf3) 2... d5 *")
        self.assertNotIn("Termination", saved)
        self.press("Nf3")
        self.press("Promote")
        self.press("Bc4")
        self.press("Promote")
        expect(self.status).to_contain_text("0-1")
        self.assertEqual(self.saved(), before)

    def test_play_after_a_result_can_be_promoted(self) -> None:
        self.load(f"{FINISHED}1. f3 e5 0-1")
        self.type_moves("e4")
        self.press("Promote")
        self.type_moves("d5")
        self.assertEqual(players(self.saved()), ["Anna", "Boris", "Human", "Human"])
        self.assertIn('[Result "*"]', self.saved())

    def test_a_line_with_a_pass_stays_a_variation(self) -> None:
        self.load("1. e4 e5 (1... -- 2. d4) *")
        self.press("d4")
        self.press("Promote")
        expect(self.notice).to_contain_text("passes")
        self.expect_saved("1. e4 e5 (1... -- 2. d4) *")


class Seats(MoversTest):
    def test_two_humans_get_their_game_back(self) -> None:
        self.press("Two humans")
        self.type_moves("e4 e5")
        # Setting up the next game makes no move in this one.
        self.press("Play White")
        self.press("New game")
        self.press("Bring it back")
        self.expect_mode("Two humans")
        self.type_moves("Nf3")
        self.expect_still("e4 e5 Nf3")

    def test_black_gets_the_same_opponent_back(self) -> None:
        self.page.select_option("#black-player", "material")
        self.page.select_option("#black-strength", "depth=1")
        self.press("Play Black")
        expect(self.moves).to_have_count(1)
        self.press("Two humans")
        self.press("New game")
        self.press("Play White")
        self.page.select_option("#black-player", "random")
        self.settle()
        self.page.reload()
        self.earlier().click()
        self.expect_mode("Play Black")
        self.expect_value("#white-player", "material")
        self.expect_value("#white-strength", "depth=1")
        expect(self.page.locator(".square").first).to_have_attribute("data-square", "h1")
        self.type_moves("a6")
        expect(self.moves).to_have_count(3)
        self.assertEqual(players(self.saved()), ["material,depth=1", "Human", "material,depth=1"])
