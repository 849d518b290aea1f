PYTHON ?= python3
BIN := .venv/bin
# Wheels only, so that a missing one fails at once and is not built for minutes. Python
# compiles only the modules that are used, which is quicker than pip compiling them all.
INSTALL := $(BIN)/pip install --quiet --no-compile --only-binary :all: --constraint constraints.txt
# sqlite or postgresql
DB ?= sqlite
WORKERS ?= 2

.PHONY: demo test lint

demo: .venv/installed
	@REVIEWFLOW_HOME="$${REVIEWFLOW_HOME:-.demo}" exec $(BIN)/reviewflow demo

test: .venv/installed-dev
	TEST_DATABASE=$(DB) $(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "reviewflow needs Python 3.15 or later. Name one: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/installed
