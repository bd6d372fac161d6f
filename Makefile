PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test test-fabric test-e2e lint bench lock

demo: $(READY)
	$(BIN)/fedkg demo

test: $(READY)
	$(BIN)/pytest

test-fabric: $(READY)
	$(BIN)/pytest tests/fabric

test-e2e: $(READY)
	$(BIN)/pytest tests/e2e

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev,operator]'
	touch $@
