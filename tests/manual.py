"""Holds the manual to the program.

It runs every `sh` block of the README, the tutorial and the guides at a tiny size, checks that the reference names
each JSON field that they print, and follows every link.

Usage: manual.py FOLDER_OF_THE_PROGRAMS
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES_THAT_RUN = [ROOT / "README.md", ROOT / "docs/tutorial.md", *sorted((ROOT / "docs/guides").glob("*.md"))]
SHORT_RUN = {"--steps": "3"}
SHORT_GAMES = {"--games": "2", "--nodes": "20", "--max-moves": "5"}
# For each command, the flags that replace or join those of the manual.
TINY = {
    "train": SHORT_RUN,
    "sweep": {**SHORT_RUN, "--seeds": "1", "--games-per-net": "8", "--nodes": "5"},
    "match": SHORT_GAMES,
    "compare": SHORT_GAMES,
    "selfplay": SHORT_GAMES,
    "label": {"--nodes": "5"},
    "annotate": {"--nodes": "20"},
}
# Only a net that has learned some chess can be read as an engine's, so those get more steps and more games.
NNUE_STEPS = {"--steps": "500"}
NNUE_GAMES = ["--games", "all.store"]


def shrink(arguments):
    is_nnue = arguments[:2] == ["train", "nnue"]
    flags = NNUE_STEPS if is_nnue else TINY.get(arguments[0], {})
    kept, words = [], iter(arguments)
    for word in words:
        if word in flags or word in ["--seconds", "--movetime"]:
            next(words)
        else:
            kept.append(word)
    small_batches = ["--set", "train.batch=512"] if "--steps" in flags else []
    return [*kept, *(word for flag in flags.items() for word in flag), *small_batches, *(NNUE_GAMES if is_nnue else [])]


def stand_in_for_tercet(program, arguments):
    """Runs one of the manual's commands, and holds its result to the reference."""
    if arguments[0] == "play":
        with subprocess.Popen([program, *arguments, "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
            printed = server.stdout.readline()
            server.terminate()
    else:
        printed = subprocess.check_output([program, *shrink(arguments), "--json"])
    reference = (ROOT / "docs/reference/json.md").read_text(encoding="utf-8")
    sections = [section for section in reference.split("\n## ") if arguments[0] in section.splitlines()[0].split()]
    section = sections[0] if sections else next(row for row in reference.splitlines() if row.startswith(f"| `{arguments[0]}`"))
    unnamed = [field for field in json.loads(printed) if f"`{field}`" not in section]
    assert not unnamed, f"docs/reference/json.md lacks {unnamed} for {arguments[0]}"


def write_program(path, command):
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)


def make_users_files(folder, programs):
    """The files that the manual supposes a reader to have, and the programs that it calls."""

    def tercet(*arguments):
        subprocess.run([programs / "tercet", *arguments], cwd=folder, check=True, capture_output=True)

    tercet("prepare", ROOT / "data/games.pgn.zst", "-o", "all.store")
    tercet("export", "all.store", "-o", "all.pgn")
    games = ["[Event" + game for game in (folder / "all.pgn").read_text().split("[Event")[1:401]]
    for part in range(8):
        (folder / f"downloads/part-{part + 1}").mkdir(parents=True)
        (folder / f"downloads/part-{part + 1}/games.pgn").write_text("".join(games[part::8]))
    (folder / "game.pgn").write_text(games[0])
    (folder / "engines.pgn").write_text("1. e4 {pv=e4 c5 Nf3 d6 d4 cxd4 Nxd4, wv=0.31} e5 1-0\n")
    (folder / "served.gz").write_bytes(gzip.compress("".join(games).encode()))
    tercet("selfplay", "material", "--depth", "1", "--games", "40", "-o", "played.store")
    tercet("export", "played.store", "-o", "data.vf")
    tercet(*shrink(["train", "nnue", "--set", "model.hidden=[32]", "-o", "run"]))
    tercet("export", "run", "-o", "mine.bin")

    (folder / "bin").mkdir()
    write_program(folder / "bin/tercet", f'exec "{sys.executable}" "{__file__}" --stand-in "{programs}/tercet" "$@"')
    write_program(folder / "bin/tercet-uci", f'exec "{programs}/tercet-uci" "$@"')
    write_program(folder / "bin/curl", 'for url; do :; done; cp served.gz "${url##*/}"')


def run_page(page, users_files):
    script = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
    if "$ID" in script:
        # Each command with a job's number is run for every job.
        script = re.sub(r"(?m)^.*\$ID.*$", r"for ID in 1 2 3 4 5 6 7 8; do \g<0>; done", script)
    if "masters.store" in script and "-o masters.store" not in script:
        script = "tercet prepare downloads -o masters.store\n" + script
    with tempfile.TemporaryDirectory() as parent:
        folder = shutil.copytree(users_files, Path(parent) / "user")
        environment = {**os.environ, "PATH": f"{folder}/bin{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(["sh", "-exc", script], cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{page}:\n{done.stderr[-3000:]}"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)$", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links():
    broken = []
    for page in [*ROOT.glob("*.md"), ROOT / "data/README.md", *(ROOT / "docs").rglob("*.md")]:
        prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert not broken, "\n".join(broken)


def main():
    if sys.argv[1] == "--stand-in":
        return stand_in_for_tercet(sys.argv[2], sys.argv[3:])
    check_links()
    with tempfile.TemporaryDirectory() as users_files:
        make_users_files(Path(users_files), Path(sys.argv[1]).resolve())
        for page in PAGES_THAT_RUN:
            run_page(page, users_files)
            print(f"{page.relative_to(ROOT)} ok", flush=True)


main()
