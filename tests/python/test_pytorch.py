"""With PyTorch in the same process, if it is installed."""

import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest
from common import ROOT, SMALL, assert_same_batches

import tercet

data = pytest.importorskip("torch.utils.data")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning", "ignore:This DataLoader will create")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_share_out_the_streams_own_batches(store: Path, start: str) -> None:
    stream = tercet.triplets(SMALL, store, 32, fens=True)
    next(stream)
    loader = data.DataLoader(stream, batch_size=None, num_workers=2, multiprocessing_context=start)
    assert_same_batches(islice(loader, 5), islice(stream, 5))

    held_out = tercet.triplets(SMALL, store, 100, split="validation")
    loader = data.DataLoader(
        held_out, batch_size=None, num_workers=2, multiprocessing_context=start, persistent_workers=True
    )
    for _ in range(2):
        assert_same_batches(loader, held_out)


def test_a_stream_from_before_pytorch_was_imported_is_a_dataset(store: Path) -> None:
    program = f"""
import sys, tercet
stream = tercet.triplets({str(SMALL)!r}, {str(store)!r}, 7)
assert "torch" not in sys.modules
from torch.utils.data import DataLoader
print(next(iter(DataLoader(stream, batch_size=None)))["q"].shape[0])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "7\n"


@pytest.mark.parametrize("first", ["torch", "tercet"])
def test_the_example_runs_whichever_is_imported_first(first: str) -> None:
    pytest.importorskip("matplotlib")
    program = f"import {first}, runpy; runpy.run_path({str(ROOT / 'examples/conv_net.py')!r}, run_name='__main__')"
    arguments = ["--seconds", "0.5", "--games-per-pairing", "2", "--nodes", "2"]
    printed = subprocess.check_output([sys.executable, "-c", program, *arguments], text=True)
    assert all(name in printed for name in ["convolutional", "linear", "Tercet", "material"])
    assert Path("runs/conv-net/result.png").read_bytes().startswith(b"\x89PNG")
