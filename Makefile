# make demo          train on the bundled games, then play material
# make build         target/release/tercet and tercet-uci
# make test          the Rust tests
# make check         formatting, lints, the library's documentation, and a tuning build without libtorch
# make example-test  the Rust examples, at a tiny size
# make python-test   the engine under python-chess, and the manual's commands and links
# make package-test  the Python package, its stubs, its examples and the manual's Python; with PyTorch too, if python3 has it
# make browser-test  both pages in headless Chromium
# make bench         training speed beside PyTorch, and evaluation speed
# make study         what each ingredient of the recipe is worth: GAMES="a.pgn b.store" OUT=runs/study;
#                    STEPS=N a net, or about MINUTES=N in all on two cores
# make net           the shipped net anew: GAMES=humans.store ENGINE_GAMES=engines.pgn OUT=runs/net
# make ladder        the shipped engine against whichever others are installed
# make tune          target/tune/release/tercet and tercet-uci, with the search's parameters as options
# make arm-test      the unit tests and the bench on aarch64, under emulation
# make cross-check   `cargo check` for Windows and macOS
# make fuzz          each of our parsers under cargo-fuzz: SECONDS=180 apiece
# make EXE=path [EVALFILE=net] [FEATURES=tune]   the engine alone, as OpenBench builds it

CARGO ?= cargo
FEATURES ?=
TARGET := $(or $(CARGO_TARGET_DIR),target)
TERCET := $(TARGET)/release/tercet
VENV := $(TARGET)/venv
PYTHON_PACKAGE := python examples/*.py tests/python
PYTHON_PROGRAMS = $(shell grep -l '^\#!/usr/bin/env python' scripts/* benches/*)

.DEFAULT_GOAL := $(if $(EXE),engine,build)
.PHONY: demo build test check example-test python-test package-test browser-test bench study net ladder tune arm-test cross-check fuzz engine libtorch debug

demo: build
	$(TERCET) demo

build: libtorch
	$(CARGO) build --release --locked

test: libtorch
	$(CARGO) test --locked --workspace

check: libtorch $(VENV)/.complete
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets --features python -- --deny warnings
	RUSTDOCFLAGS='--deny warnings' $(CARGO) doc --locked --workspace --no-deps --features python
	$(CARGO) test --locked --no-default-features --features tune --config 'profile.dev.package.tercet.opt-level=0' \
		--test uci spsa
	$(VENV)/bin/ruff check tests $(PYTHON_PROGRAMS)
	$(VENV)/bin/mypy --strict --scripts-are-modules --ignore-missing-imports $(PYTHON_PROGRAMS)

# With --workspace this shares the build of `make test`.
example-test: libtorch
	$(CARGO) build --locked --workspace --examples
	python3 tests/examples.py $(TARGET)/debug/examples

python-test: debug $(VENV)/.complete
	$(VENV)/bin/python tests/uci_python_chess.py $(TARGET)/debug/tercet-uci tests/data/syzygy
	$(VENV)/bin/python tests/manual.py $(TARGET)/debug

# The wheel is installed as users get it, but for the profile, which compiles in a fraction of the time.
# The .pth file lends the tests' environment any PyTorch that python3 has.
package-test: $(VENV)/.complete
	$(VENV)/bin/ruff check $(PYTHON_PACKAGE)
	$(VENV)/bin/mypy --strict $(PYTHON_PACKAGE)
	MATURIN_PEP517_ARGS='--profile dev --config profile.dev.package.tercet.opt-level=0' PATH="$(abspath $(VENV))/bin:$$PATH" \
		$(VENV)/bin/pip install --quiet --no-build-isolation --no-deps --force-reinstall .
	$(VENV)/bin/python -m mypy.stubtest tercet._native
	python3 -c 'import importlib.util as util; torch = util.find_spec("torch"); print(torch.origin.removesuffix("torch/__init__.py") if torch else "")' \
		> "$$($(VENV)/bin/python -c 'import site; print(site.getsitepackages()[0])')/pytorch.pth"
	$(VENV)/bin/pytest --quiet tests/python
	$(VENV)/bin/python tests/manual_python.py $(VENV)/bin/tercet

browser-test: debug $(VENV)/.complete
	$(VENV)/bin/python tests/browser/test_pages.py $(TARGET)/debug/tercet
	$(VENV)/bin/python tests/browser/test_pages.py $(TARGET)/debug/tercet --phone
	$(VENV)/bin/python tests/browser/test_pages.py $(TARGET)/debug/tercet --sideways --board

bench: build
	$(TERCET) bench
	benches/training --tercet $(TERCET) $(addprefix --games ,$(GAMES))

study: build
	$(TERCET) sweep benches/study.toml --resume --out $(or $(OUT),runs/study) $(addprefix --games ,$(GAMES)) \
		$(addprefix --steps ,$(STEPS)) $(if $(MINUTES),--seconds $$(awk 'BEGIN { print 3 * $(MINUTES) }'))

net: build
	TERCET=$(TERCET) scripts/net "$(GAMES)" "$(ENGINE_GAMES)" $(or $(OUT),runs/net)

ladder: build
	scripts/ladder --tercet $(TERCET)

tune:
	$(CARGO) build --release --locked --no-default-features --features tune --target-dir $(TARGET)/tune

arm-test:
	scripts/cross test

cross-check:
	scripts/cross check

# It needs `cargo install cargo-fuzz`. The sanitisers would need a nightly compiler.
fuzz:
	for name in $$(ls tests/fuzz/seeds); do \
		mkdir -p tests/fuzz/corpus/$$name && cp tests/fuzz/seeds/$$name tests/fuzz/corpus/$$name && \
		$(CARGO) fuzz run --fuzz-dir tests/fuzz --dev --sanitizer none $$name -- \
			-max_total_time=$(or $(SECONDS),180) -rss_limit_mb=2048 -timeout=10 || exit; \
	done

# A target folder of its own keeps another net out of target/release.
engine:
	TERCET_EVALFILE="$(EVALFILE)" $(CARGO) build --release --locked --package tercet-engine --features "$(FEATURES)" --target-dir $(TARGET)/engine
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
