"""Nothing that the user gave the board is lost or altered."""

import json

from harness import ROOT, PageTest
from playwright.sync_api import Page, expect

MOVES = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5"
GAME = f'[Event "Cup"]\n[White "Anna"]\n[Black "Boris"]\n[Result "0-1"]\n\n{MOVES} 0-1'
UNFINISHED = '[White "Anna"]\n[Black "Boris"]\n\n1. e4 e5 2. Nf3 *'
ENGINE_TO_MOVE = "1r1r2k1/p4ppp/2p5/4Pb2/3b1P2/1PP2N2/3BQ1PP/2KR3R b - - 0 18"


class LoadedGames(PageTest):
    def expect_the_game_whole(self):
        self.expect_still(MOVES)
        saved = self.saved()
        for part in ['[White "Anna"]', '[Date "????.??.??"]', "6. Re1 b5 0-1"]:
            self.assertIn(part, saved.replace("b5\n", "b5 "))

    def test_a_position_waits_for_resume(self):
        self.load_fen(ENGINE_TO_MOVE)
        expect(self.status).to_contain_text("Paused")
        self.page.reload()
        self.expect_value("#fen", ENGINE_TO_MOVE)
        self.expect_still("")
        self.press("Resume")
        expect(self.moves).to_have_count(1)

    def test_a_move_in_a_loaded_position_is_answered_unless_engines_were_paused(self):
        self.load_fen(ENGINE_TO_MOVE.replace(" b ", " w "))
        self.type_moves("Nxd4")
        expect(self.moves).to_have_count(2)
        self.press("Pause")
        self.type_moves("h3")
        self.settle()
        expect(self.moves).to_have_count(3)
        self.assertEqual(len(self.searches), 1)

    def test_the_moves_that_were_played_step_forward(self):
        self.load(GAME)
        self.press("First position")
        self.type_moves("e4 e7e5")
        self.expect_cursor("e5")
        self.square("g1").drag_to(self.square("f3"))
        self.expect_cursor("Nf3")
        expect(self.page.locator(".variation")).to_be_hidden()
        self.expect_the_game_whole()

    def test_other_moves_make_variations_that_last(self):
        self.load(GAME)
        self.press("First position")
        self.type_moves("e4 c5 Nf3")
        self.expect_still("e4 c5 Nf3")
        self.press("First position")
        self.type_moves("d4")
        self.expect_still("d4")
        self.page.reload()
        lines = self.page.locator(".variation")
        expect(lines).to_have_text(["1.d4", "1...c5 2.Nf3"])
        self.press("c5")
        self.expect_still("e4 c5 Nf3")
        self.press("Back to the game")
        self.expect_cursor("e4")
        self.expect_the_game_whole()
        self.type_moves("c5")
        self.expect_still("e4 c5 Nf3")
        expect(lines).to_have_count(2)

    def test_undo_takes_nothing_from_it(self):
        self.load(GAME)
        self.press("Undo")
        self.expect_cursor("Re1")
        self.moves.get_by_text("O-O").click()
        self.press("Undo")
        self.expect_cursor("Nf6")
        self.type_moves("d3")
        expect(self.moves.last).to_have_text("d3")
        self.press("Undo")
        self.expect_cursor("Nf6")
        expect(self.page.locator(".variation")).to_be_hidden()
        self.expect_the_game_whole()

    def test_it_comes_back_as_it_was(self):
        self.load(UNFINISHED)
        self.press("New game")
        self.press("Bring it back")
        self.expect_still("e4 e5 Nf3")
        self.load(GAME)
        self.load(ENGINE_TO_MOVE)
        self.press("New game")
        self.settle()
        self.page.reload()
        expect(self.status).to_contain_text("Your move")
        earlier = self.earlier()
        expect(earlier).to_have_text(["Anna – Boris, to 6... b5", "Anna – Boris, to 2. Nf3", ENGINE_TO_MOVE])
        earlier.first.click()
        self.expect_the_game_whole()

    def test_its_result_stands(self):
        self.load('[White "A"] [Black "B"] 1. e4 e5 2. Nf3 1-0')
        expect(self.status).to_contain_text("White wins")
        self.load("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 0-1")
        expect(self.status).to_contain_text("Black wins")
        self.assertIn('[Result "0-1"]', self.saved())

    def test_it_can_be_played_on_after_a_resignation(self):
        self.load(GAME)
        self.type_moves("Bb3")
        self.expect_still(f"{MOVES} Bb3")
        self.press("Resume")
        expect(self.moves).to_have_count(14)
        played_on = r"\(6\.\.\. b5 7\. Bb3 {White [^}]+: Human} 7\.\.\. \S+ {Black [^}]+: shallow}\)"
        self.assertRegex(" ".join(self.saved().split()), rf'"Boris"] \[Result "0-1"].* b5 {played_on} 0-1')
        self.press("Back to the game")
        expect(self.status).to_contain_text("Black wins")
        self.expect_still(MOVES, searches=1)

    def test_an_engine_steps_from_the_position_shown(self):
        self.load("1. e4 Nf6 2. Qh5 e5 3. Qf3 1-0")
        self.moves.get_by_text("Qh5").click()
        self.press("Step")
        expect(self.moves.last).to_have_text("Nxh5")
        self.press("Back to the game")
        self.expect_still("e4 Nf6 Qh5 e5 Qf3", searches=1)


class OwnGames(PageTest):
    def test_going_back_loses_nothing_and_the_engine_answers_in_the_new_line(self):
        self.type_moves("e4")
        expect(self.moves).to_have_count(2)
        played = " ".join(self.moves.all_inner_texts())
        self.press("Previous move")
        self.press("Undo")
        self.expect_still(played, searches=1)
        self.type_moves("d4")
        expect(self.moves.first).to_have_text("d4")
        expect(self.moves).to_have_count(2)
        self.page.locator(".variation button").first.click()
        self.expect_still(played, searches=2)

    def test_a_failed_request_during_a_reload_costs_nothing(self):
        self.load(GAME)
        for route, fail in [
            ("game", lambda request: request.abort()),
            ("game", lambda request: request.fulfill(status=503, body="busy")),
            ("players", lambda request: request.abort()),
        ]:
            self.page.route(f"**/api/{route}", fail)
            self.page.reload()
            expect(self.notice).to_contain_text("tercet play")
            self.assertIn("Boris", self.page.evaluate("localStorage.tercet"))
            self.page.unroute(f"**/api/{route}")
            expect(self.moves).to_have_text(MOVES.split())
            expect(self.notice).to_be_hidden()

    def test_a_game_that_is_refused_on_a_reload_is_kept(self):
        self.load(GAME)
        self.page.route("**/api/game", lambda request: request.fulfill(status=400, json={"error": "slow"}), times=1)
        self.page.reload()
        expect(self.notice).to_contain_text("slow")
        self.press("Load")
        self.page.click("#earlier button")
        self.expect_still(MOVES)

    def test_a_move_that_cannot_be_sent_changes_nothing(self):
        self.page.route("**/api/game", lambda request: request.abort(), times=1)
        self.square("e2").drag_to(self.square("e4"))
        expect(self.notice).to_contain_text("No answer")
        expect(self.square("e2").locator(".piece")).to_be_visible()
        self.expect_still("")


class FormatOne(PageTest):
    def restore(self, name, **changes):
        stored = json.loads((ROOT / "tests/data/board-v1.json").read_text())[name] | changes
        self.page.evaluate("text => { sessionStorage.clear(); localStorage.tercet = text }", json.dumps(stored))
        self.page.reload()
        expect(self.moves).to_have_count(len(stored["record"]["moves"]))

    def test_a_game_against_an_engine_goes_on(self):
        self.restore("played")
        for menu, value in [("player", "material"), ("search", "alphabeta"), ("strength", "depth=2")]:
            self.expect_value(f"#black-{menu}", value)
        expect(self.page.locator(".square").first).to_have_attribute("data-square", "h1")
        expect(self.page.locator("#overlay")).to_be_checked()
        self.type_moves("d4")
        expect(self.moves).to_have_count(4)
        self.assertIn('[White "Human"]\n[Black "material,search=alphabeta,depth=2"]', self.saved())

    def test_a_loaded_game_keeps_its_names_and_result(self):
        self.restore("loaded")
        expect(self.status).to_contain_text("White wins")
        expect(self.page.locator(".name")).to_have_text(["B", "A"])
        self.expect_still("e4 e5 Nf3")

    def test_no_other_player_moves_for_one_that_is_gone(self):
        self.restore("played", seats={"white": {"player": "runs/old", "strength": ""}, "black": {"player": ""}})
        expect(self.notice).to_contain_text("runs/old is no longer on offer")
        expect(self.status).to_contain_text("Paused")


class FormatTwo(PageTest):
    def test_variations_and_earlier_games_come_back(self):
        stored = (ROOT / "tests/data/board-v2.json").read_text()
        self.page.evaluate("text => { sessionStorage.clear(); localStorage.tercet = text }", stored)
        self.page.reload()
        self.expect_still("d4 d5 Bf4")
        self.press("Back to the game")
        self.expect_still("d4 d5 c4")
        self.earlier().click()
        self.expect_still("e4 e5 Nf3")
        expect(self.page.locator(".name")).to_have_text(["Boris", "Anna"])
        self.page.reload()
        expect(self.status).to_contain_text("Black wins")
        self.earlier().click()
        self.expect_still("d4 d5 c4")
        self.assertIn("1. d4 d5 2. c4 (2. Bf4) *", self.saved())


class KeyForEachGame(PageTest):
    """Formats 3 and 4."""

    def restore(self, version: int) -> None:
        stored = json.loads((ROOT / f"tests/data/board-v{version}.json").read_text(encoding="utf-8"))
        texts = {key: json.dumps(value, ensure_ascii=False, separators=(",", ":")) for key, value in stored.items()}
        self.page.evaluate("texts => { sessionStorage.clear(); Object.assign(localStorage, texts) }", texts)
        self.page.reload()

    def expect_the_tree_the_place_in_it_and_earlier_games(self) -> None:
        self.expect_still("e4! c5 Nf3")
        self.expect_cursor("c5")
        variation = "({Or} 1... c5 2. Nf3 {White from this move on: Human})"
        self.assertIn(f"{{Open}} 1. e4! {{Best}} 1... e5 {variation} 2. Nf3 $14 1-0", " ".join(self.saved().split()))
        self.press("New game")
        self.press("Play White")
        self.settle()
        earlier = self.earlier()
        expect(earlier).to_have_text(["Anna – Boris, to 2. Nf3", "Human – Human, to 1... d5"])
        earlier.last.click()
        self.expect_still("d4 d5")
        self.expect_value("#black-player", "")

    def test_format_three_opens(self) -> None:
        self.restore(3)
        self.expect_the_tree_the_place_in_it_and_earlier_games()

    def test_format_four_opens(self) -> None:
        self.restore(4)
        self.expect_the_tree_the_place_in_it_and_earlier_games()


class EarlierGames(PageTest):
    def setUp(self) -> None:
        super().setUp()
        self.press("Two humans")

    def play_in(self, tab: Page, moves: str) -> None:
        self.page = tab
        self.type_moves(moves)
        self.settle()

    def reopen(self) -> None:
        context = self.page.context
        for tab in context.pages:
            tab.close()
        self.visit(context.new_page())

    def fill_storage(self) -> None:
        self.settle()
        self.page.evaluate("""() => {
            localStorage.ballast = "";
            for (let size = 1 << 23; size; size >>= 1) try { localStorage.ballast += "x".repeat(size) } catch {}
        }""")

    def test_a_flip_in_another_tab_loses_no_game(self) -> None:
        first = self.page
        self.load(GAME)
        self.press("New game")
        self.settle()
        self.visit(first.context.new_page())
        second = self.page
        self.play_in(first, "d4 d5 c4 e6 Nc3")
        self.play_in(second, "")
        self.reopen()
        expect(self.earlier()).to_have_text(["Human – Human, to 3. Nc3", "Anna – Boris, to 6... b5"])

    def test_two_tabs_that_play_on_in_one_game_keep_both_versions(self) -> None:
        first = self.page
        self.play_in(first, "d4 d5")
        self.visit(first.context.new_page())
        second = self.page
        self.play_in(first, "c4")
        self.play_in(second, "Bf4")
        self.reopen()
        self.expect_still("d4 d5 Bf4")
        expect(self.earlier()).to_have_text(["Human – Human, to 2. c4"])

    def test_a_tab_that_takes_moves_back_leaves_the_other_tabs_game(self) -> None:
        for undoing, opening in [(1, "e4 e5 Nf3 Nc6 Bb5 a6"), (0, "c4 e5 g3 Nc6 Bg2 h6")]:
            self.press("New game")
            self.play_in(self.page, opening)
            self.visit(self.page.context.new_page())
            self.play_in(self.page.context.pages[undoing], "h3")
            for _ in range(7):
                self.press("Undo")
            self.play_in(self.page, "d4")
            self.reopen()
            self.expect_still("d4")
            expect(self.earlier().first).to_have_text(f"Human – Human, to 3... {opening[-2:]}")
            self.press("Cancel")

    def test_a_game_that_goes_on_over_reloads_is_listed_once(self) -> None:
        for move in ["e4", "e5", "Nf3"]:
            self.play_in(self.page, move)
            self.reopen()
        self.play_in(self.page, "Nc6")
        expect(self.earlier()).to_have_count(0)
        self.press("Cancel")
        self.press("New game")
        self.settle()
        expect(self.earlier()).to_have_text(["Human – Human, to 2... Nc6"])

    def test_pasted_positions_push_out_no_game(self) -> None:
        self.type_moves("d4 d5")
        self.load(GAME)
        for number in range(1, 34):
            self.load(f"4k3/8/8/8/8/8/4P3/4K3 w - - 0 {number}")
        earlier = self.earlier()
        expect(earlier).to_have_count(32)
        expect(earlier.nth(0)).to_have_text("Human – Human, to 1... d5")
        expect(earlier.nth(1)).to_have_text("Anna – Boris, to 6... b5")

    def test_a_loaded_game_never_takes_the_room_of_a_played_one(self) -> None:
        self.load(f'[White "Old"] 1. e4 {{{"x" * 20_000}}} *')
        self.type_moves("e5")
        self.press("New game")
        self.fill_storage()
        self.load(f'[White "New"] 1. d4 {{{"x" * 5_000}}} *')
        expect(self.notice).to_contain_text("storage is full")
        expect(self.earlier()).to_have_text(["Old – Human, to 1... e5"])

    def test_unplayed_chess960_starts_are_not_listed(self) -> None:
        self.type_moves("d4 d5")
        for _ in range(13):
            self.press("Chess960")
        self.settle()
        expect(self.earlier()).to_have_text(["Human – Human, to 1... d5"])

    def test_a_double_click_on_load_lists_the_game_once(self) -> None:
        self.press("Load")
        self.page.fill("#source", GAME)
        self.page.dblclick("#confirm")
        self.expect_still(MOVES)
        expect(self.notice).to_be_hidden()
        self.load(GAME)
        self.press("New game")
        self.settle()
        expect(self.earlier()).to_have_count(1)

    def test_escape_keeps_the_pasted_text_until_it_is_loaded(self) -> None:
        self.press("Load")
        self.page.fill("#source", GAME)
        self.page.keyboard.press("Escape")
        self.press("Load")
        self.expect_value("#source", GAME)
        self.page.click("#confirm")
        self.expect_still(MOVES)
        self.press("Load")
        self.expect_value("#source", "")

    def test_a_full_browser_gives_up_its_oldest_game_for_the_newest(self) -> None:
        for name in ["Old", "New"]:
            self.load(f'[White "{name}"] 1. e4 {{{"x" * 20_000}}} *')
        self.press("New game")
        self.fill_storage()
        self.type_moves("d4")
        self.settle()
        self.reopen()
        self.expect_still("d4")
        expect(self.earlier()).to_have_text(["New – ?, to 1. e4"])
