"""Runs the manual's Python, and holds its readers of nets to `tercet eval`. NumPy also reads `tercet sample`.

Usage: manual_python.py PATH_OF_TERCET, in an environment that has the package
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
FENS = [
    "2r3k1/p3bp1p/2Bp1np1/4p3/1r6/B1R5/P1PP1P1P/R5K1 b - - 0 1",
    "r1bqk2r/pp2bppp/2n1pn2/2pp4/3P1B2/2N1PN2/PPPQ1PPP/2KR1B1R w kq - 0 8",
    "8/1k3p2/8/4P3/8/8/5R2/6K1 b - - 0 50",
]


def run_blocks(page, smaller=()):
    """The names that a page's Python defines, with each (text, replacement) of `smaller` made."""
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL))
    for text, replacement in smaller:
        assert text in code, text
        code = code.replace(text, replacement)
    names = {}
    exec(code, names)  # noqa: S102
    return names


namespace = run_blocks("docs/reference/formats.md")


def tercet(*arguments):
    return json.loads(subprocess.check_output([sys.argv[1], *arguments, "--json"]))


def assert_reads_alike(net, rounding=3):
    for fen in FENS:
        native, documented = tercet("eval", net, "--fen", fen)["score"], namespace["score"](net, fen)
        assert abs(native - np.clip(documented, -2000, 2000)) <= rounding, (net, fen, native, documented)


def test_stored_nets_read_as_documented(_folder):
    for net in ["tests/data/run-v1-strong/best.safetensors", "tests/data/run-v1/best.safetensors"]:
        assert_reads_alike(ROOT / net)
    assert_reads_alike(ROOT / "tests/data/imported-v3.safetensors", rounding=10)
    assert_reads_alike("default", rounding=15)


def test_the_guide_trains_a_model_and_rates_it(_folder):
    smaller = [("stream, 1000", "stream, 30"), ("games=100, nodes=300", "games=2, nodes=20, max_moves=5")]
    names = run_blocks("docs/guides/python.md", smaller)
    assert np.mean(names["margins"] > 0) > 0.6
    assert {player["name"] for player in names["result"]["players"]} == {"material", "linear", "heuristic"}


def test_a_net_written_as_documented_opens_and_plays(folder):
    random, net = np.random.default_rng(1), folder / "own.safetensors"
    for activation in ["elu", "relu", "crelu", "screlu"]:
        shapes = [(768, 24), (24, 8), (8, 1)]
        layers = [(random.normal(0, 0.3, shape), random.normal(0, 0.3, shape[1])) for shape in shapes]
        namespace["save"](net, layers, activation)
        assert_reads_alike(net)
    layers[1] = (random.normal(0, 0.2, (48, 8)), layers[1][1])
    namespace["save"](net, layers, "screlu", both_sides=True)
    assert_reads_alike(net)
    assert tercet("match", net, "random", "--games", "2", "--depth", "1")["games"] == 2


def write_engines_net(path, width, king_buckets, outputs):
    """Neuron 0 counts material, so that the net is not refused, and the others add noise."""
    random = np.random.default_rng(3)
    rows = random.integers(-20, 21, (king_buckets, 12, 64, width))
    rows[..., 0] = np.array([3, 9, 9, 15, 27, 0, -3, -9, -9, -15, -27, 0])[:, None]
    weights = random.integers(-3, 4, (outputs, 2, width))
    weights[..., 0] = [127, -127]
    parts = [rows, np.full(width, 100), weights, random.integers(-900, 900, outputs)]
    numbers = b"".join(part.astype("<i2").tobytes() for part in parts)
    path.write_bytes(numbers + b"?" * (-len(numbers) % 64))


def test_an_engines_net_gives_the_very_integers_of_the_documented_reader(folder):
    file, net, fens = folder / "own.bin", folder / "own.safetensors", folder / "fens.txt"
    positions = [*FENS, "4k3/8/8/8/8/8/8/1N2K3 b - - 0 1", "k7/8/8/8/8/8/1QQQQ3/7K b - - 0 1"]
    fens.write_text("\n".join(positions))
    for layout in [
        {},
        {"mirror": True, "table": [square % 5 for square in range(32)], "outputs": 8, "scale": 1000},
        {"squared": False, "table": [square % 3 for square in range(64)], "outputs": 3, "qa": 181, "qb": 50},
    ]:
        table, outputs = layout.get("table", []), layout.get("outputs", 1)
        write_engines_net(file, 10, max(table, default=0) + 1, outputs)
        flags = [f"--{name}={layout[name]}" for name in ["qa", "qb", "scale"] if name in layout]
        flags += [f"--king-buckets={table}", f"--output-buckets={outputs}"]
        flags += ["--mirror"] if "mirror" in layout else []
        flags += ["--activation=crelu"] if "squared" in layout else []
        tercet("import", file, "-o", net, "--overwrite", *flags)
        documented = [namespace["engine_score"](file, fen, 10, **layout) for fen in positions]
        assert tercet("eval", net if layout else file, "--fens", fens)["scores"] == documented, layout


def test_sampled_arrays_are_the_inputs_of_the_leaves(folder):
    net, archive = folder / "linear.safetensors", folder / "triplets.npz"
    weights = np.random.default_rng(2).normal(0, 0.2, (768, 1))
    namespace["save"](net, [(weights, [0.0])], mirror=True)
    command = ["sample", ROOT / "tests/data/small.toml", "-n", "300"]
    rows = tercet(*command, "--net", net)["samples"]
    tercet(*command, "-o", archive)
    with np.load(archive) as arrays:
        for name in "pqr":
            values = 100 * (arrays[name] @ weights)[:, 0] * arrays[f"{name}_sign"]
            assert len(values) == 300 and np.abs(values).max() > 10, name
            assert np.allclose(values, [row[f"{name}_value"] or 0 for row in rows], atol=1.5), name
        assert arrays["outcome"].tolist() == [row["outcome"] for row in rows]


def test_sampled_arrays_lie_in_the_bucket_of_the_king(folder):
    archive, table = folder / "triplets.npz", [square % 3 for square in range(64)]
    tercet("sample", "nnue", "--set", f"model.king_buckets={table}", "-n", "300", "-o", archive)
    with np.load(archive) as arrays:
        for inputs in [*arrays["q"], *arrays["q_opponent"]]:
            buckets, planes, squares = inputs.reshape(3, 12, 64).nonzero()
            assert set(buckets) == {table[squares[planes == 5][0]]}


tests = [test for name, test in list(globals().items()) if name.startswith("test_")]
for test in tests:
    with tempfile.TemporaryDirectory() as folder:
        test(Path(folder))
print(f"{len(tests)} passed, 0 failed")
