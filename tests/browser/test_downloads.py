"""Saving the charts and tables of a report and of a sweep's page."""

import csv
import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import MARKUP, ROOT, make_run, new_page, shared
from playwright.sync_api import Locator, expect

FORMULA = '=SUM(1,2)&"x"'


def texts(svg: ElementTree.Element) -> list[str]:
    return [(text.text or "").strip() for text in svg.iterfind(".//{*}text")]


class Downloads(unittest.TestCase):
    def setUp(self) -> None:
        if shared.firefox:
            self.skipTest("Playwright does not hear of Firefox's downloads")
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = new_page()
        self.addCleanup(self.page.context.close)

    def tercet(self, *arguments: object) -> None:
        subprocess.run([shared.tercet, *map(str, arguments)], check=True, capture_output=True, cwd=self.scratch)

    def saved(self, button: Locator, extension: str) -> str:
        with self.page.expect_download() as download:
            button.click()
        self.assertRegex(download.value.suggested_filename, rf"^\w[\w-]*\.{extension}$")
        # Chromium drops the downloads that come faster than ten a second.
        self.page.wait_for_timeout(150)
        return Path(download.value.path()).read_text(encoding="utf-8-sig")

    def charts(self) -> list[ElementTree.Element]:
        files = [self.saved(button, "svg") for button in self.page.get_by_role("button", name="Save SVG").all()]
        self.assertFalse([file for file in files if "var(" in file or "NaN" in file])
        return [ElementTree.fromstring(file) for file in files]

    def tables(self) -> list[list[dict[str, str]]]:
        buttons = self.page.get_by_role("button", name="Save CSV")
        expect(buttons).to_have_count(self.page.get_by_role("table").count())
        return [list(csv.DictReader(self.saved(button, "csv").splitlines())) for button in buttons.all()]

    def test_a_report_gives_its_charts_and_tables(self) -> None:
        runs = [make_run(self.scratch / FORMULA), make_run(self.scratch / MARKUP, finished=False)]
        rating = {"step": 1, "opponent": "-1", "wins": 10, "draws": 0, "losses": 30, "elo": -191, "elo_error": 99}
        (runs[0] / "ratings.jsonl").write_text(json.dumps(rating) + "\n")
        self.tercet("report", *runs)
        self.page.goto((self.scratch / "report.html").as_uri())

        charts = {texts(chart)[0]: chart for chart in self.charts()}
        self.assertEqual(len(charts), self.page.locator(".chart, .heat").count())
        self.assertLessEqual({"examples seen", FORMULA, MARKUP}, set(texts(charts["Learning rate"])))
        self.assertGreater(len(texts(charts["Knight"])), 64)

        overview, matches, values, *_ = self.tables()
        self.assertEqual([row["Run"] for row in overview], ["'" + FORMULA, MARKUP])
        expected = {"Run": "'" + FORMULA, "Against": "'-1", "Elo": "-191", "Elo error": "99"}
        self.assertEqual({key: matches[0][key] for key in expected}, expected)
        self.assertGreater(float(values[-1]["Net"]), float(values[0]["Net"]))
        self.assertGreater(float(values[-1]["Results error"]), 0)

    def test_a_sweep_gives_its_charts_and_its_table(self) -> None:
        config, games = ROOT / "tests/data/small.toml", ROOT / "tests/data/pgn-forms/clean.pgn"
        size = ["--seeds", 2, "--steps", 4, "--games-per-net", 6, "--nodes", 2]
        self.tercet("sweep", config, "--games", games, "--vary", "objective.kappa=[0,1]", "-o", "out", *size)
        [page] = (self.scratch / "out").glob("*.html")
        self.page.goto(page.as_uri())

        ranking, effects = self.charts()
        self.assertIn("Against the best", " ".join(texts(ranking)))  # A phone wraps it.
        self.assertIn("objective.kappa", texts(effects))
        marks = self.page.locator("#ranking .track i").count()
        self.assertGreater(marks, 0)
        self.assertGreaterEqual(len(ranking.findall("{*}rect")), marks)

        [rows] = self.tables()
        settings = json.loads((self.scratch / "out/sweep.json").read_text())["settings"]
        self.assertEqual([row["Setting"] for row in rows], [setting["name"] for setting in settings])
        self.assertEqual([row["Samples"] for row in rows], ["1024", "1024"])
        self.assertAlmostEqual(float(rows[0]["Elo by seed 2"]), settings[0]["runs"][1]["elo"], delta=0.5)
