"""Runs the Python in docs/formats.md, and holds it to `tercet eval`.

Usage: formats_doc.py PATH_OF_TERCET
"""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FENS = [
    "2r3k1/p3bp1p/2Bp1np1/4p3/1r6/B1R5/P1PP1P1P/R5K1 b - - 0 1",
    "r1bqk2r/pp2bppp/2n1pn2/2pp4/3P1B2/2N1PN2/PPPQ1PPP/2KR1B1R w kq - 0 8",
    "8/1k3p2/8/4P3/8/8/5R2/6K1 b - - 0 50",
]

namespace = {}
for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/formats.md").read_text(encoding="utf-8"), re.DOTALL):
    exec(block, namespace)  # noqa: S102

for net in ["checkpoints/default.safetensors", "tests/data/run-v1/best.safetensors"]:
    for fen in FENS:
        printed = subprocess.check_output([sys.argv[1], "eval", ROOT / net, "--fen", fen, "--json"])
        native, documented = json.loads(printed)["score"], namespace["score"](ROOT / net, fen)
        assert abs(native - documented) <= 2, (net, fen, native, documented)
print(f"{2 * len(FENS)} passed, 0 failed")
