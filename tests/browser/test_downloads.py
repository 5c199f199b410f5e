"""Saving the charts and tables of a report and of a sweep's page."""

import json

from harness import MARKUP, make_run
from playwright.sync_api import expect
from results import SCRATCH, ResultsTest, matches, sweep, tercet, words

FORMULA = '=SUM(1,2)&"x"'


class Downloads(ResultsTest):
    def tables(self) -> list[list[dict[str, str]]]:
        cards = self.page.locator(".card").filter(has=self.page.get_by_role("table"))
        expect(self.page.get_by_role("button", name="Save CSV")).to_have_count(cards.count())
        return [self.table(card) for card in cards.all()]

    def test_a_report_gives_its_charts_and_tables(self) -> None:
        runs = [make_run(SCRATCH / FORMULA), make_run(SCRATCH / MARKUP, finished=False)]
        rating = {"step": 1, "opponent": "-a", "wins": 10, "draws": 0, "losses": 30, "elo": -191, "elo_error": 99}
        (runs[0] / "ratings.jsonl").write_text(json.dumps(rating) + "\n")
        line = json.loads((runs[0] / "metrics.jsonl").read_text()) | {"samples": 2_867_200, "seconds": 125}
        (runs[0] / "metrics.jsonl").write_text(json.dumps(line) + "\n")
        tercet("report", *runs, "-o", "names.html")
        self.open(SCRATCH / "names.html")

        cards = self.page.locator(".card:has(.chart, .heat)").all()
        charts = {card.locator("h3").inner_text(): words(self.chart(card)) for card in cards}
        for title, text in charts.items():
            self.assertIn(title, text)
            self.assertIn(FORMULA, text)
        for expected in ["examples seen", "thousandths", MARKUP]:
            self.assertIn(expected, charts["Learning rate"])
        self.assertNotIn(MARKUP, charts["Knight"])

        overview, played, values, *_ = self.tables()
        self.assertEqual([row["Run"] for row in overview], ["'" + FORMULA, MARKUP])
        expected = {"Points (%)": "25", "Elo": "-191", "Examples": "2867200", "Seconds": "125"}
        self.assertEqual({key: overview[0][key] for key in expected}, expected)
        expected = {"Run": "'" + FORMULA, "Against": "'-a", "Won": "10", "Elo": "-191", "Elo error": "99"}
        self.assertEqual({key: played[0][key] for key in expected}, expected)
        self.assertGreater(float(values[-1]["Net"]), float(values[0]["Net"]))
        self.assertGreater(float(values[-1]["Results error"]), 0)

    def test_a_chart_of_one_run_has_its_name_title_unit_and_colour_key(self) -> None:
        self.open(matches() / "mine/report.html")
        heat = words(self.chart(self.page.locator(".card:has(.heat)").nth(1)))
        for expected in ["mine", "Where each piece wants to stand", "Knight", "Hundredths of", "above (green)"]:
            self.assertIn(expected, heat)
        ratings = words(self.chart(self.page.locator("#ratings .card").first))
        self.assertRegex(ratings, r"^mine Elo against .* Elo examples seen")
        expect(self.page.locator(".captions")).to_have_count(0)

    def test_a_row_of_matches_is_saved_with_its_terms(self) -> None:
        self.open(matches() / "mine/report.html")
        rows = self.table(self.page.locator(".card:has(.matchups)"))
        terms = {(row["Step"], row["Against"], row["Limit"], row["Conditions"]) for row in rows}
        self.assertEqual(len(terms), len(rows))
        self.assertIn(("20", "material", "nodes=200", "the net at nodes=20"), terms)
        for row in rows:
            [elo] = [row[column] for column in ["Elo", "Elo above", "Elo below"] if row[column]]
            self.assertLess(abs(float(elo)), 1000)

    def test_a_sweep_gives_its_charts_and_tables(self) -> None:
        self.open(sweep() / "sweep.html")
        stored = json.loads((sweep() / "sweep.json").read_text())
        best = stored["settings"][0]

        ranking, effects = map(self.chart, self.page.locator(".card:has(.track)").all())
        for expected in ["rates #1", "Ranking", "Elo, where 0 is", "Orange rows", "nodes=10", "Against the best"]:
            self.assertIn(expected, words(ranking))
        for expected in ["rates #1", "What each choice is worth", "Green is better", "optimiser.learning_rate"]:
            self.assertIn(expected, words(effects))
        marks = self.page.locator("#ranking .track i").count()
        self.assertGreater(marks, 0)
        self.assertGreaterEqual(len(ranking.findall("{*}rect")), marks)

        ranks, [effect], runs = self.tables()
        [first] = [row for row in ranks if row["Rank"] == "1"]
        self.assertEqual(first["Setting"], best["name"])
        self.assertAlmostEqual(float(first["Elo error"]), best["elo_error"], places=2)
        self.assertEqual((ranks[-1]["Rank"], ranks[-1]["Kind"]), ("", "diverged"))
        self.assertAlmostEqual(float(effect["Elo"]), stored["effects"][0]["elo"], places=2)
        self.assertEqual([row["Samples"] for row in runs], ["5120", "5120", ""])
        for seed, run in zip([7, 8], best["runs"]):
            self.assertAlmostEqual(float(runs[0][f"Elo of seed {seed}"]), run["elo"], places=2)
