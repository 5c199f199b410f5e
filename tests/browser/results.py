"""The runs and the sweep that the tests of reports share, and a reader's acts on their pages."""

import atexit
import csv
import functools
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import ROOT, new_page, shared
from playwright.sync_api import Locator

CONFIG = ROOT / "tests/data/small.toml"
SCRATCH = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, SCRATCH)

EARLY = "mine/checkpoints/step-00000010.safetensors"
# Each is at least as long as the match on equal terms, and later.
UNEQUAL = [
    "mine,nodes=20 material --nodes 200",
    "mine,search=minimax material --depth 1",
    "mine,name=plain,without=singular material --nodes 20",
    "mine heuristic,name=material,search=basic --nodes 20",
    "mine material --nodes 20 --openings chess960",
    "mine material --nodes 20 --max-moves 3",
    f"{EARLY} material --nodes 20",
]


def tercet(*arguments: object) -> None:
    subprocess.run([shared.tercet, *map(str, arguments)], check=True, capture_output=True, cwd=SCRATCH)


@functools.cache
def matches() -> Path:
    """The folder of `mine`, which has played on many terms, and of `copy`, which has played on equal ones."""
    tercet("train", CONFIG, "--steps", 20, "--set", "train.checkpoint_every=10", "-o", "mine")
    shutil.copytree(SCRATCH / "mine", SCRATCH / "copy")
    # Each match would write the report again, which takes longer than its games.
    for run in ["mine", "copy"]:
        (SCRATCH / run / "run.json").rename(SCRATCH / f"{run}.json")
    for run in ["mine", "copy"]:
        tercet("match", run, "material", "--nodes", 20, "--games", 10)
    for line in UNEQUAL:
        tercet("match", *line.split(), "--games", 12)
    for net in [EARLY, "mine/final.safetensors"]:
        tercet("match", net, "heuristic", "--nodes", 20, "--games", 10, "--openings", "chess960")
    tercet("compare", "copy", "random", "--all-checkpoints", "--nodes", 20, "--games", 2)
    for run in ["mine", "copy"]:
        (SCRATCH / f"{run}.json").rename(SCRATCH / run / "run.json")
    tercet("report", "mine")
    tercet("report", "mine", "copy")
    return SCRATCH


@functools.cache
def sweep() -> Path:
    """Of three settings, of which one diverges, with seeds 7 and 8."""
    varied = "optimiser.learning_rate=[1e30,1e-9,0.02]"
    size = ["--seed", 7, "--seeds", 2, "--steps", 20, "--games-per-net", 10, "--nodes", 10]
    tercet("sweep", CONFIG, "--vary", varied, *size, "-o", "rates #1")
    return SCRATCH / "rates #1"


def words(svg: ElementTree.Element) -> str:
    """All that a drawing shows in writing, however its lines were broken."""
    return " ".join(" ".join(text.text or "" for text in svg.iterfind(".//{*}text")).split())


class ResultsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.page = new_page()
        self.addCleanup(self.page.context.close)

    def open(self, file: Path) -> None:
        self.page.goto(file.as_uri())

    def assert_fits(self) -> None:
        self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), shared.viewport["width"])

    def table(self, card: Locator) -> list[dict[str, str]]:
        return list(csv.DictReader(self.saved(card, "csv").splitlines()))

    def chart(self, card: Locator) -> ElementTree.Element:
        text = self.saved(card, "svg")
        self.assertNotRegex(text, r"var\(|NaN")
        return ElementTree.fromstring(text)

    def saved(self, card: Locator, extension: str) -> str:
        button = card.get_by_role("button", name=f"Save {extension.upper()}")
        if shared.firefox:
            return self.saved_unannounced(button, extension)
        with self.page.expect_download() as download:
            button.click()
        self.assertRegex(download.value.suggested_filename, rf"^\w[\w-]*\.{extension}$")
        # Chromium drops the downloads that come faster than ten a second.
        self.page.wait_for_timeout(150)
        return Path(download.value.path()).read_text(encoding="utf-8-sig")

    def saved_unannounced(self, button: Locator, extension: str) -> str:
        """Playwright does not hear of Firefox's downloads."""
        before = set(shared.downloads.glob(f"*.{extension}"))
        button.click()
        for _ in range(300):
            for file in set(shared.downloads.glob(f"*.{extension}")) - before:
                if text := file.read_text(encoding="utf-8-sig"):
                    return text
            self.page.wait_for_timeout(100)
        self.fail("nothing was saved")
