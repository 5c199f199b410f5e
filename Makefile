# make demo          train on the bundled games, then play material
# make build         target/release/tercet and tercet-uci
# make test          the Rust tests
# make check         formatting, lints, and the build without libtorch
# make python-test   the engine under python-chess, and the Python in docs/formats.md
# make browser-test  both pages in headless Chromium
# make bench         training speed beside PyTorch, and evaluation speed
# make study         train and rate every method: GAMES="a.pgn b.store" MINUTES=30 OUT=runs/study
# make ladder        the shipped engine against whichever others are installed
# make EXE=path [EVALFILE=net]   the engine alone, as OpenBench builds it

CARGO ?= cargo
TARGET := $(or $(CARGO_TARGET_DIR),target)
TERCET := $(TARGET)/release/tercet
VENV := $(TARGET)/venv
PYTHON_PROGRAMS = $(shell grep -l '^\#!/usr/bin/env python' scripts/* benches/*)

.DEFAULT_GOAL := $(if $(EXE),engine,build)
.PHONY: demo build test check python-test browser-test bench study ladder engine libtorch debug

demo: build
	$(TERCET) demo

build: libtorch
	$(CARGO) build --release --locked

test: libtorch
	$(CARGO) test --locked

check: libtorch $(VENV)/.complete
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- --deny warnings
	$(CARGO) build --locked --no-default-features --config 'profile.dev.package.tercet.opt-level=0'
	$(VENV)/bin/ruff check tests $(PYTHON_PROGRAMS)
	$(VENV)/bin/mypy --strict --scripts-are-modules --ignore-missing-imports $(PYTHON_PROGRAMS)

python-test: debug $(VENV)/.complete
	$(VENV)/bin/python tests/uci_python_chess.py $(TARGET)/debug/tercet-uci tests/data/syzygy
	$(VENV)/bin/python tests/formats_doc.py $(TARGET)/debug/tercet

browser-test: debug $(VENV)/.complete
	$(VENV)/bin/python tests/browser/test_pages.py $(TARGET)/debug/tercet

bench: build
	$(TERCET) bench
	benches/training --tercet $(TERCET) $(addprefix --games ,$(GAMES))

study: build
	scripts/study --tercet $(TERCET) $(addprefix --games ,$(GAMES)) $(addprefix --minutes ,$(MINUTES)) $(addprefix --out ,$(OUT))

ladder: build
	scripts/ladder --tercet $(TERCET)

# A target folder of its own keeps another net out of target/release.
engine:
	TERCET_EVALFILE="$(EVALFILE)" $(CARGO) build --release --locked --no-default-features --bin tercet-uci --target-dir $(TARGET)/engine
	cp $(TARGET)/engine/release/tercet-uci "$(or $(EXE),tercet-uci)"

# Tells cargo where libtorch is, so that plain `cargo test` and editors work from now on.
libtorch:
	@folder=$$(scripts/libtorch) && mkdir -p .cargo && \
	printf '# Written by make.\n[env]\nLIBTORCH = "%s"\n' "$$folder" > .cargo/config.toml

# `cargo build` would compile the programs again, as it leaves out the tests' dependencies.
debug: libtorch
	$(CARGO) test --locked --no-run --test uci

$(VENV)/.complete: tests/requirements.txt tests/browser/requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet $(addprefix --requirement ,$^)
	touch $@
