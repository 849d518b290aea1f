PYTHON ?= python3
BIN := .venv/bin
# sqlite or postgresql
DB ?= sqlite

.PHONY: demo test lint

demo: .venv/installed
	@REVIEWFLOW_HOME="$${REVIEWFLOW_HOME:-.demo}" exec $(BIN)/reviewflow demo

test: .venv/installed-dev
	TEST_DATABASE=$(DB) $(BIN)/pytest --numprocesses 2 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "reviewflow needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/installed
