"""The report, opened as a file."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import MARKUP, PHONE, make_run, shared
from playwright.sync_api import expect


class Report(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = self.enterContext(shared.browser.new_context(viewport=PHONE)).new_page()

    def write(self, run):
        subprocess.run([shared.tercet, "report", run], check=True, stdout=subprocess.DEVNULL)
        return (run / "report.html").as_uri()

    def test_it_stands_alone_and_fits_a_phone(self):
        address, requests = self.write(make_run(self.scratch / MARKUP)), []
        self.page.on("request", lambda request: requests.append(request.url))
        self.page.goto(address)
        expect(self.page.locator("h1")).to_have_text(MARKUP)
        expect(self.page.locator(".heat")).to_have_count(6)
        expect(self.page.locator(".positions .board")).to_have_count(8)
        self.assertLessEqual(len(requests), 1)
        self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), PHONE["width"])
