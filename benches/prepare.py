#!/usr/bin/env python3
"""Measures `tercet prepare`. Run it on an idle Linux machine, after `make build`.

benches/prepare.py speed GAMES.pgn[.bz2]   against pgn-extract, on one plain file
benches/prepare.py scale 1000000 10000000  time and peak memory on generated distinct games
benches/prepare.py binary 10000000         the same for each binary format, and at a tenth
"""

import argparse
import bz2
import json
import os
import random
import re
import shutil
import statistics
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, permutations, product
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KNIGHT_TRIPS = {
    "white": [("Na3", "Nb1"), ("Nc3", "Nb1"), ("Nf3", "Ng1"), ("Nh3", "Ng1")],
    "black": [("Na6", "Nb8"), ("Nc6", "Nb8"), ("Nf6", "Ng8"), ("Nh6", "Ng8")],
}
TRIPS_PER_GAME = 3
WALK_PLIES = 100
GAMES_PER_CHUNK = 5000


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: bytes


def measure(command: list[str], feed: Iterable[bytes] = ()) -> Cost:
    """Runs a command, with `feed` on its standard input."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, stderr=errors)
        assert process.stdin
        with process.stdin as pipe:
            pipe.writelines(feed)
        peak = 0
        # The exit status's own figure would count this script's memory, inherited at the fork.
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        _, process.returncode, usage = ended
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"{command[0]} failed: {errors.read().decode(errors='replace')}")
        output.seek(0)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, peak * 1024 / 1e6, output.read())


def speed(tercet: str, games: Path, runs: int, folder: Path) -> None:
    reference = shutil.which("pgn-extract") or shutil.which("pgn-extract", path="/usr/games")
    if not reference:
        raise SystemExit("pgn-extract is not installed")
    plain = folder / "games.pgn"
    raw = games.read_bytes()
    plain.write_bytes(bz2.decompress(raw) if raw.startswith(b"BZh") else raw)
    commands = {
        "pgn-extract -r -s": [reference, "-r", "-s", str(plain)],
        "tercet prepare": [tercet, "prepare", str(plain), "-o", str(folder / "store"), "--overwrite"],
    }
    rounds = [[measure(command).seconds for command in commands.values()] for _ in range(runs)]
    medians = []
    for name, times in zip(commands, zip(*rounds, strict=True), strict=True):
        medians.append(statistics.median(times))
        print(f"{name}: {medians[-1]:.2f} s (median of {runs}, {min(times):.2f} to {max(times):.2f})")
    print(f"ratio: {medians[0] / medians[1]:.1f}")


def generate(count: int) -> Iterator[bytes]:
    """Each bundled game again and again, after different knight moves that restore the start.

    The games keep their move numbers, which the reader does not rely on.
    """
    entries = subprocess.check_output(["zstd", "-dc", ROOT / "data/games.pgn.zst"]).split(b"\n\n")
    pairs = list(islice(zip(entries[::2], entries[1::2], strict=False), count))
    template = b"".join(tags + b"\n\n@" + moves + b"\n\n" for tags, moves in pairs)
    trips = [f"{w[0]} {b[0]} {w[1]} {b[1]} " for w, b in product(*KNIGHT_TRIPS.values())]
    for prefix in product(trips, repeat=TRIPS_PER_GAME):
        if count < len(pairs):
            template = b"".join(tags + b"\n\n@" + moves + b"\n\n" for tags, moves in pairs[:count])
        yield template.replace(b"@", "".join(prefix).encode())
        count -= len(pairs)
        if count <= 0:
            return


def scale(tercet: str, counts: list[int], folder: Path) -> None:
    print("games | plies | seconds | CPU seconds | peak MB | store MB | bytes a ply")
    for count in counts:
        store = folder / f"{count}.store"
        cost = measure([tercet, "prepare", "-", "-o", str(store), "--json"], generate(count))
        summary, size = json.loads(cost.output), store.stat().st_size
        if summary["games"] != count:
            raise SystemExit(f"expected {count} distinct games, not {summary}")
        print(
            f"{count:,} | {summary['plies']:,} | {cost.seconds:.1f} | {cost.cpu_seconds:.1f} | "
            f"{cost.peak_megabytes:.0f} | {size / 1e6:.0f} | {size / summary['plies']:.2f}",
            flush=True,
        )


def knight_walk(rng: random.Random) -> bytes:
    """What follows the board in a binpack game, in which knights roam without capture or check."""
    sides = [set(range(16)), set(range(48, 64))]
    knights, ranks = [[1, 6], [57, 62]], [range(2, 5), range(3, 6)]

    def jumps(start: int, side: int) -> list[int]:
        reached = (to for to in range(64) if abs((to % 8 - start % 8) * (to // 8 - start // 8)) == 2)
        return [to for to in reached if to not in sides[side]]

    first, bits = 0, ""
    for ply in range(WALK_PLIES):
        side = ply % 2
        moves = [(start, to) for start in knights[side] for to in jumps(start, side)]
        start, to = rng.choice([m for m in moves if m[1] // 8 in ranks[side] and m[1] not in sides[1 - side]])
        if ply == 0:
            first = start << 8 | to << 2
        else:
            targets = jumps(start, side)
            width = (len(targets) - 1).bit_length()
            target = f"{targets.index(to):0{width}b}" if width else ""
            bits += f"{sorted(sides[side]).index(start):04b}{target}00000"
        sides[side] ^= {start, to}
        knights[side][knights[side].index(start)] = to
    bits += "0" * (-len(bits) % 8)
    return struct.pack(">5H", first, 40, 0, 0, WALK_PLIES - 1) + int(bits, 2).to_bytes(len(bits) // 8, "big")


def binpack_games() -> Iterator[bytes]:
    """Each walk from every order of the other pieces, which changes none of its bits."""

    def rank(pieces: Iterable[int], side: int) -> bytes:
        codes = [2 * piece + side for piece in pieces]
        return bytes(low | high << 4 for low, high in zip(codes[::2], codes[1::2], strict=True))

    orders = [(a, 1, *middle, 1, h) for a, *middle, h in sorted(set(permutations([2, 2, 3, 3, 4, 5])))]
    # The bishops must stand on both colours.
    orders = [order for order in orders if sum(file for file in range(8) if order[file] == 2) % 2]
    whites = [rank([*order, *[0] * 8], 0) for order in orders]
    blacks = [rank([*[0] * 8, *order], 1) for order in orders]
    occupied = bytes.fromhex("ffff00000000ffff")
    rng = random.Random(1)
    while True:
        walk = knight_walk(rng)
        yield from (occupied + white + black + walk for white, black in product(whites, blacks))


def binary(tercet: str, count: int, folder: Path) -> None:
    print("format | positions | records kept | seconds | positions a second | peak MB")
    store = str(folder / "binary.store")
    for games in (count // 10 // WALK_PLIES, count // WALK_PLIES):
        made = islice(binpack_games(), games)
        with (folder / "data.binpack").open("wb") as file:
            while chunk := b"".join(islice(made, GAMES_PER_CHUNK)):
                file.write(b"BINP" + struct.pack("<I", len(chunk)) + chunk)
        positions = games * WALK_PLIES
        for extension in ("binpack", "vf", "bullet"):
            path = str(folder / f"data.{extension}")
            if extension != "binpack":
                measure([tercet, "export", store, "-o", path, "--overwrite"])
            cost = measure([tercet, "prepare", path, "-o", store, "--overwrite", "--json"])
            summary = json.loads(cost.output)
            if summary["scored"] + summary["duplicates"] != positions:
                raise SystemExit(f"expected {positions} positions, not {summary}")
            print(
                f"{extension} | {positions:,} | {summary['games']:,} | {cost.seconds:.2f} | "
                f"{positions / cost.seconds:,.0f} | {cost.peak_megabytes:.0f}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tercet", default=str(ROOT / "target/release/tercet"))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the stores here, to train on")
    modes = parser.add_subparsers(dest="mode", required=True)
    speed_mode = modes.add_parser("speed")
    speed_mode.add_argument("games", type=Path)
    speed_mode.add_argument("--runs", type=int, default=3)
    modes.add_parser("scale").add_argument("counts", type=int, nargs="+")
    modes.add_parser("binary").add_argument("count", type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.mode == "speed":
            speed(args.tercet, args.games, args.runs, Path(folder))
        elif args.mode == "binary":
            binary(args.tercet, args.count, args.keep or Path(folder))
        else:
            scale(args.tercet, args.counts, args.keep or Path(folder))


if __name__ == "__main__":
    main()
