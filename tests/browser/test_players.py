"""Engines, their menus and their names."""

import re

from harness import PageTest
from playwright.sync_api import expect


class Engines(PageTest):
    def choose(self, menu, label):
        self.page.select_option(f"#{menu}", label=label)
        self.settle()

    def expect_seat(self, colour, player, strength):
        expect(self.page.locator(f"#{colour}-player option:checked")).to_have_text(player)
        expect(self.page.locator(f"#{colour}-strength option:checked")).to_have_text(strength)

    def test_two_engines_play_pause_and_step(self):
        self.press("Two engines")
        expect(self.moves.nth(2)).to_be_attached()
        self.press("Pause")
        expect(self.status).to_contain_text("Paused")
        made = self.moves.count()
        self.page.focus("#step")
        for steps in [1, 2]:
            self.page.keyboard.press("Enter")
            expect(self.moves).to_have_count(made + steps)
            expect(self.status).to_contain_text("Paused")
            expect(self.page.locator("#step")).to_be_focused()
        self.press("Resume")
        expect(self.moves.nth(made + 3)).to_be_attached()

    def test_the_page_answers_while_the_net_thinks(self):
        self.choose("black-player", "default")
        self.choose("black-strength", "10 s a move")
        self.click_moves("e2e4")
        expect(self.page.locator("#thinker")).to_contain_text("default · depth")
        self.type_moves("e5")
        expect(self.notice).to_contain_text("engine's turn")
        self.press("Undo")
        expect(self.moves).to_have_count(0)
        self.choose("black-strength", "Depth 2")
        self.type_moves("d4")
        expect(self.moves).to_have_count(2)
        self.press("Undo")
        expect(self.moves).to_have_count(0)

    def test_the_opponent_outlasts_every_mode(self):
        self.press("Pause")
        self.choose("black-player", "mine")
        self.choose("black-strength", "Depth 1")
        for modes, colour in [
            (["Two humans", "Play White"], "black"),
            (["Two humans", "Play Black"], "white"),
            (["Two engines", "Play White"], "black"),
        ]:
            for mode in modes:
                self.press(mode)
            self.settle()
            self.expect_seat(colour, "mine", "Depth 1")
        expect(self.page.locator("#net option:checked")).to_have_text("mine")

    def test_a_chosen_strength_outlasts_a_change_of_player(self):
        self.expect_seat("black", "shallow", "As given")
        self.choose("black-player", "material")
        self.expect_seat("black", "material", "1 s a move")
        self.choose("black-strength", "Depth 3")
        for player in ["random", "Human", "heuristic"]:
            self.choose("black-player", player)
        self.expect_seat("black", "heuristic", "Depth 3")

    def test_a_saved_game_names_those_who_moved(self):
        self.type_moves("e4")
        expect(self.moves).to_have_count(2)
        self.choose("black-player", "mine")
        self.choose("black-strength", "Depth 1")
        self.assertIn('[White "Human"]\n[Black "shallow"]', self.saved())
        self.type_moves("a3")
        expect(self.moves).to_have_count(4)
        self.press("Two humans")
        self.assertIn('[Black "shallow / mine,depth=1"]', self.saved())

    def test_a_line_is_shown_with_its_own_move_only(self):
        line = self.page.locator("#line")
        self.type_moves("e4")
        expect(self.moves).to_have_count(2)
        expect(line).to_contain_text(f"1... {self.moves.last.inner_text()}")
        self.press("Previous move")
        expect(line).to_be_empty()
        self.press("Next move")
        expect(line).to_contain_text("1...")
        self.press("New game")
        expect(line).to_be_empty()

    def test_an_outside_engine_plays(self):
        self.choose("black-player", "outside")
        expect(self.page.locator("#black-search")).to_be_hidden()
        self.load_fen("r5k1/8/8/8/8/8/5PPP/6K1 w - - 0 1")
        self.type_moves("Kh1")
        expect(self.status).to_contain_text("Black wins")
        expect(self.page.locator("#thinker")).to_contain_text("outside · depth")
        self.assertRegex(self.saved(), re.compile(r'\[Black "outside"\].*1\. Kh1 Ra1# 0-1', re.DOTALL))

    def test_an_outside_engine_and_a_built_in_one_play_chess960(self):
        self.load_fen("rk4nr/pppppppp/8/8/8/8/PPPPPPPP/RK4NR w HAha - 0 1")
        self.choose("white-player", "knight")
        self.press("Step")
        expect(self.moves).to_have_text(["Nf3"])
        self.load_fen("2rkr3/2p1p3/8/8/8/8/8/RK6 w A - 0 1")
        self.choose("white-player", "shallow")
        self.press("Step")
        expect(self.moves).to_have_text(["O-O-O#"])

    def test_an_engine_that_crashes_pauses_the_game(self):
        self.choose("black-player", "broken")
        self.type_moves("e4")
        expect(self.notice).to_contain_text("broken")
        expect(self.status).to_contain_text("Paused")
        self.choose("black-player", "shallow")
        self.press("Resume")
        expect(self.moves).to_have_count(2)
        expect(self.notice).to_be_hidden()

    def test_keys_go_to_the_game_after_a_menu_was_used(self):
        self.press("Two humans")
        self.type_moves("e4 e5")
        expect(self.moves).to_have_count(2)
        for keys in [["ArrowDown"], ["End"], ["ArrowRight"], ["d", "4", "Enter"], ["ArrowLeft"]]:
            self.page.focus("#black-player")
            for key in keys:
                self.page.keyboard.press(key)
        self.expect_still("e4 e5 d4")
        self.expect_cursor("e5")
        self.expect_value("#black-player", "")

    def test_a_menu_reached_by_tab_takes_the_down_arrow(self):
        self.page.focus("#black-player")
        self.page.keyboard.press("Tab")
        self.page.keyboard.press("ArrowDown")
        self.settle()
        self.expect_value("#black-search", "policy")
