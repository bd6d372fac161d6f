PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip
RUNS := .venv/.runs
READY := .venv/.ready
EXTRAS := dev,fastdfs,operator,privacy
CUDA := $(filter cuda%,$(FEDKG_DEVICE))

# The lock's releases have no builds for a later Python. There pip chooses within the package's ranges.
LOCK = $(shell $(BIN)/python -c 'import sys; sys.version_info < (3, 15) and print("--constraint requirements.lock")')
# On Linux, PyPI's torch is the CUDA build of about 3 GB. Empty means pip's own sources.
OWN_INDEX = $(shell $(PIP) config list | grep -E '^[^=]*\.(index-url|extra-index-url|find-links|no-index)=' | cut -d= -f1)
LINUX = $(filter Linux,$(shell uname))
TORCH_INDEX_URL ?= $(if $(CUDA)$(OWN_INDEX),,$(if $(LINUX),https://download.pytorch.org/whl/cpu))

.PHONY: demo test test-fabric test-e2e browser lint bench images generate lock

demo: $(RUNS)
	$(BIN)/fedkg demo

test: $(READY) browser
	$(BIN)/pytest

test-fabric: $(READY)
	$(BIN)/pytest tests/fabric

test-e2e: $(READY)
	$(BIN)/pytest tests/e2e

# The review page is tested in real browsers. Where this cannot install one, its test says what to do.
browser:
	-command -v chromium || { apt-get update -qq && apt-get install -qq -y chromium; }
	-command -v firefox-esr || command -v firefox || { apt-get update -qq && apt-get install -qq -y --no-install-recommends firefox-esr; }

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(if $(DATA),,$(error Give the data folder: make bench DATA=path. See docs/benchmarks.md))
	$(PIP) install --no-compile $(LOCK) --editable '.[bench]'
	rm -rf build/bench
	$(BIN)/python -m benchmarks $(DATA) $(ONLY)

images:
	images/build.sh $(BUILD_ARGS)

generate: $(READY)
	$(BIN)/python -m fedkg.kube.crds charts/fedkg/crds
	$(BIN)/python -m fedkg.monitoring.dashboard charts/fedkg/files/dashboard.json

# Every library moves to its newest release but torch, whose line is changed by hand.
lock: | $(BIN)/pip
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install $(if $(TORCH_INDEX_URL),--index-url $(TORCH_INDEX_URL)) --no-deps $$(grep ^torch== requirements.lock)
	build/lock/bin/pip install hatchling --editable '.[$(EXTRAS)]'
	build/lock/bin/pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock

# compileall uses every core, which pip does not. It fails on a few files that are meant for a later Python.
define install
	$(PIP) install --no-compile $(LOCK) --editable '$(1)'
	$(BIN)/python -W ignore -m compileall -qq -j0 .venv/lib || true
	touch $@
endef

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("fedkg needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# A CPU build that is already there would satisfy pip.
.venv/.cuda: | $(BIN)/pip
	$(PIP) uninstall --yes torch
	touch $@

.venv/.torch: requirements.lock $(if $(CUDA),.venv/.cuda) | $(BIN)/pip
	$(if $(TORCH_INDEX_URL),$(PIP) install --no-compile --no-deps $(LOCK) --index-url $(TORCH_INDEX_URL) 'torch<3' \
		|| { echo "No torch came from that index. To take PyPI's (3 GB on Linux): make $(MAKECMDGOALS) TORCH_INDEX_URL=" >&2; exit 1; })
	touch $@

$(RUNS): pyproject.toml .venv/.torch
	$(call install,.)

$(READY): pyproject.toml .venv/.torch
	$(call install,.[$(EXTRAS)])
	touch $(RUNS)
