PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test lint detector

demo: .venv/base-installed
	@$(BIN)/whyflag scan examples/posts.csv --format text

test: .venv/dev-installed
	$(BIN)/pytest -q

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rebuilds the embedded model from the corpora under WHYFLAG_DATA.
detector: build/student
	$(BIN)/whyflag train recipes/detector/polish.toml -o src/whyflag/assets/detector --overwrite

build/student: build/teacher
build/teacher build/student: build/%: recipes/detector/%.toml | .venv/dev-installed
	$(BIN)/whyflag train $< -o $@ --overwrite

$(BIN)/python:
	$(PYTHON) -m venv .venv

# The demo needs no torch, so it has the quick install to itself.
.venv/base-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	@touch $@
