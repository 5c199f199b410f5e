"""A report says what was measured, and on what terms."""

import json

from harness import make_run, shared
from playwright.sync_api import expect
from results import SCRATCH, ResultsTest, matches, sweep, tercet

EQUAL = "against material at nodes=20 in 10 games"


class Terms(ResultsTest):
    def test_the_headline_is_the_final_net_on_equal_terms(self) -> None:
        self.open(matches() / "mine/report.html")
        expect(self.page.locator(".figures .result")).to_contain_text(EQUAL)
        self.assert_fits()

    def test_every_row_names_what_differs(self) -> None:
        self.open(matches() / "mine/report.html")
        rows = self.page.locator(".matchups tbody th").all_text_contents()
        final = "its net at step 20 · match"
        expected = [
            f"material{final} · nodes=20",
            f"material{final} · nodes=200 · the net at nodes=20",
            f"material{final} · depth=1 · the net set to search=minimax",
            f"material{final} · nodes=20 · the net set to without=singular · the net named plain",
            f"material (heuristic, search=basic){final} · nodes=20",
            f"material{final} · nodes=20 · Chess960",
            f"material{final} · nodes=20 · drawn at move 3",
            "materialits net at step 10 · match · nodes=20",
            f"heuristic{final} · nodes=20 · Chess960",
            "heuristicits net at step 10 · match · nodes=20 · Chess960",
        ]
        self.assertCountEqual(rows, expected)

    def test_matches_of_two_checkpoints_are_drawn(self) -> None:
        self.open(matches() / "mine/report.html")
        titles = ["Elo against material at nodes=20", "Elo against heuristic at nodes=20 (Chess960)"]
        self.assertCountEqual(self.page.locator("#ratings h3").all_text_contents(), titles)
        for chart in self.page.locator("#ratings .chart").all():
            expect(chart.locator("circle, polygon")).to_have_count(2)

    def test_an_overlay_compares_only_like_with_like(self) -> None:
        self.open(matches() / "report.html")
        expect(self.page.locator(".overview .result")).to_contain_text([EQUAL, EQUAL])
        chart = self.page.get_by_role("img", name="Elo against material at nodes=20", exact=True)
        expect(chart.locator("circle, polygon")).to_have_count(3)
        # The tournament had four games a player.
        expect(self.page.locator("#ratings figure")).to_have_count(2)
        expect(self.page.locator(".cross").get_by_text("too few games")).to_have_count(2)

    def test_the_overlays_first_table_is_all_on_the_screen(self) -> None:
        self.open(matches() / "report.html")
        cells = self.page.locator(".overview td")
        edges = cells.evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")
        self.assertLessEqual(max(edges), shared.viewport["width"] - 16)
        self.assert_fits()

    def test_the_headline_explains_its_words_and_its_accuracy(self) -> None:
        self.open(matches() / "mine/report.html")
        card = self.page.locator(".card:has(.figures)")
        for sentence in ["material is Tercet's own search", "nodes are the positions", "tercet eval --games draws other"]:
            expect(card).to_contain_text(sentence)

    def test_a_shut_out_is_a_bound_and_a_few_games_are_no_rating(self) -> None:
        run = make_run(SCRATCH / "bounds", finished=False)
        records = [(0, 2, -280), (0, 20, -645), (10, 10, 0), (20, 0, 645)]
        with (run / "ratings.jsonl").open("w") as file:
            for step, (wins, losses, elo) in enumerate(records, 1):
                line = {"step": step, "opponent": "material", "wins": wins, "draws": 0, "losses": losses}
                print(json.dumps(line | {"elo": elo, "elo_error": 400}), file=file)
        tercet("report", run)
        self.open(run / "report.html")
        elos = ["above +245", "+0 ± 400", "below -245", "too few games"]
        expect(self.page.locator(".matchups td:last-child")).to_have_text(elos)
        expect(self.page.locator("#ratings circle")).to_have_count(1)
        expect(self.page.locator("#ratings polygon")).to_have_count(2)
        expect(self.page.locator("#ratings .note")).to_contain_text("An arrow is a bound")


class Sweep(ResultsTest):
    def test_it_explains_its_rows_and_its_links_are_on_the_screen(self) -> None:
        self.open(sweep() / "sweep.html")
        for sentence in ["Orange rows are fixed opponents", "nodes are the positions"]:
            expect(self.page.get_by_text(sentence)).to_be_visible()
        edges = self.page.locator("td a").evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")
        self.assertEqual(len(edges), 4)
        self.assertLessEqual(max(edges), shared.viewport["width"] - 16)

    def test_a_setting_that_diverged_has_no_rank(self) -> None:
        self.open(sweep() / "sweep.html")
        expect(self.page.locator("#ranking .row:not(.opponent) .rank")).to_have_text(["1", "2", ""])
        self.assertRegex((sweep() / "sweep.csv").read_text().splitlines()[-1], "^,learning_rate=1e30")

    def test_a_nets_rating_leads_to_a_page_that_shows_it_and_leads_back(self) -> None:
        self.open(sweep() / "sweep.html")
        link = self.page.locator("td a").first
        rating = link.inner_text()
        link.click()
        in_sweep, strength = self.page.locator(".figures .result dd").all()
        self.assertEqual(in_sweep.inner_text().split()[0], rating)
        expect(strength).to_contain_text("too few to tell")
        expect(strength).not_to_contain_text("%")
        self.assert_fits()
        self.page.get_by_role("link", name="Back to the sweep").click()
        expect(self.page.locator("#ranking")).to_be_visible()

    def test_an_overlay_of_its_runs_draws_no_rating_from_too_few_games(self) -> None:
        tercet("report", *sweep().glob("*0.02_seed-*"), "-o", "pages/overlay.html")
        self.open(SCRATCH / "pages/overlay.html")
        expect(self.page.locator(".matchups td:last-child")).to_have_text(["too few games"] * 4)
        expect(self.page.locator("#ratings")).to_have_count(0)
        self.assert_fits()
        self.page.get_by_role("link", name="Back to the sweep").first.click()
        expect(self.page.locator("#ranking")).to_be_visible()
