PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
TEST_TOOLS := $(VENV)/.test-tools
BENCH_TOOLS := $(VENV)/.bench-tools
FRAMEWORKS := $(VENV)/.frameworks
# For the tests on AVR and in LiteX, which skip without them.
DEBIAN_PACKAGES := gcc-avr avr-libc simavr gcc-riscv64-unknown-elf g++ libevent-dev libjson-c-dev zlib1g-dev

.PHONY: demo test test-all lint bench

demo: $(INSTALLED)
	$(BIN)/mark1 train digits

test: lint
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

test-all: lint $(FRAMEWORKS)
	$(BIN)/pytest -n auto --dist worksteal

lint: $(TEST_TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(BENCH_TOOLS)
	$(BIN)/python -m bench

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(TEST_TOOLS): $(INSTALLED)
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@

$(FRAMEWORKS): $(TEST_TOOLS)
	$(BIN)/python -m pip install --quiet --editable ".[frameworks]"
	if command -v apt-get >/dev/null && [ "$$(id -u)" = 0 ]; then \
		apt-get update -qq && apt-get install -y -qq --no-install-recommends $(DEBIAN_PACKAGES); \
	else \
		echo "Some tests skip without these Debian packages: $(DEBIAN_PACKAGES)"; \
	fi
	touch $@

$(BENCH_TOOLS): $(FRAMEWORKS)
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	touch $@
