PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
TEST_TOOLS := $(VENV)/.test-tools
BENCH_TOOLS := $(VENV)/.bench-tools

.PHONY: demo test test-all lint bench

demo: $(INSTALLED)
	$(BIN)/mark1 train digits

test: lint
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

test-all: lint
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

$(BENCH_TOOLS): $(TEST_TOOLS)
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	touch $@
