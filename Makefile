PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test lint editor

run: install
	$(BIN)/gdc-writer

install: .venv/installed

# Most tests cannot keep two threads busy, so two processes of one thread each finish sooner.
test: .venv/installed-dev tests/browser_tools/node_modules
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rebuilds the committed CodeMirror bundle. Needs Node.
editor:
	cd ui/editor && npm install --no-package-lock && npm run build

# Without Node, the accessibility check skips.
tests/browser_tools/node_modules: tests/browser_tools/package.json
	-npm install --silent --no-package-lock --prefix tests/browser_tools && touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "GDC Writer needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
