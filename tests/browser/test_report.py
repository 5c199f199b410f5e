"""The report, opened as a file."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import MARKUP, PHONE, ROOT, make_run, new_page, shared
from playwright.sync_api import expect


class Report(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = new_page(viewport=PHONE)
        self.addCleanup(self.page.context.close)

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

    def test_an_open_page_follows_a_live_run_to_its_end(self):
        run = make_run(self.scratch / "live", finished=False)
        self.page.goto(self.write(run))
        expect(self.page.locator("#live")).to_be_visible()
        # A place in the address must not turn the reload into a mere jump.
        self.page.get_by_role("link", name="Training").click()
        shutil.copy(ROOT / "checkpoints/default.safetensors", run / "final.safetensors")
        self.write(run)
        expect(self.page.locator(".heat")).to_have_count(6)
        expect(self.page.locator("#live, meta[http-equiv=refresh]")).to_have_count(0)
        expect(self.page.locator("h2")).to_have_text(["How strong is it?", "What did it learn?", "How did training go?"])
