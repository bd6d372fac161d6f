PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
EXTRAS := dev,fastdfs,operator

.PHONY: demo test test-fabric test-e2e browser lint bench images generate lock

demo: $(READY)
	$(BIN)/fedkg demo

test: $(READY) browser
	$(BIN)/pytest

test-fabric: $(READY)
	$(BIN)/pytest tests/fabric

test-e2e: $(READY)
	$(BIN)/pytest tests/e2e

# The review page is tested in a real browser. Where this cannot install one, that test says what to do.
browser:
	-command -v chromium || { apt-get update -qq && apt-get install -qq -y chromium; }

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(if $(DATA),,$(error Give the data folder: make bench DATA=path. See docs/benchmarks.md))
	$(BIN)/pip install --quiet --no-compile --constraint requirements.lock --editable '.[bench]'
	rm -rf build/bench
	$(BIN)/python -m benchmarks $(DATA) $(ONLY)

images:
	images/build.sh $(BUILD_ARGS)

generate: $(READY)
	$(BIN)/python -m fedkg.kube.crds charts/fedkg/crds
	$(BIN)/python -m fedkg.monitoring.dashboard charts/fedkg/files/dashboard.json

lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install --quiet --editable '.[$(EXTRAS)]'
	build/lock/bin/pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock

# compileall uses every core, which pip does not. It fails on a few files that are meant for a later Python.
$(READY): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[$(EXTRAS)]'
	$(BIN)/python -m compileall -qq -j0 .venv/lib || true
	touch $@
