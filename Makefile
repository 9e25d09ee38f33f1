PYTHON ?= python3
VENV := .venv/bin
INSTALLED := .venv/.installed
# The cluster tests mostly wait, so there are more workers than a small machine has cores.
WORKERS ?= 4
# A test file owns its cluster, so it stays on one worker. The order is kept: the longest files start early.
PYTEST := $(VENV)/python -m pytest --numprocesses=$(WORKERS) --dist=loadfile --no-loadscope-reorder

# What this machine lacks for real nodes. CI runs them regardless, so that it fails rather than skips.
ifdef CI
else ifneq ($(shell id -u),0)
NODES_LACK := root
else ifeq ($(wildcard /sys/fs/cgroup/unified),)
NODES_LACK := the hybrid cgroup layout
else ifeq ($(shell command -v containerd),)
NODES_LACK := the Debian packages that .ci/run installs
endif
NOT_RUN := NOT RUN: tests/nodes and tests/conformance. Their real kubelets need $(NODES_LACK). See docs/testing.md.

# Every Pulumi command starts Python several times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help install demo sandbox test lint bench conformance conformance-upgrade good-updates chart-takeover generate

help:
	@sed -n 's/^\([a-z-]*\):.*## /make \1\t/p' Makefile | expand -t 26

install: $(INSTALLED) ## Create .venv with Eyewall and the development tools

$(INSTALLED): pyproject.toml requirements.txt requirements-dev.txt
	@echo "==> Installing the Python packages into .venv"
	@test -x $(VENV)/python || $(PYTHON) -m venv .venv
	@$(VENV)/python -m pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	@touch $@

demo: install ## Install a network on simulated nodes, then see a bad update undone
	@exec $(VENV)/python -m sandbox.demo

sandbox: install ## Open a shell with the demo's cluster, for docs/tutorial.md
	@exec $(VENV)/python -m sandbox.shell

test: install ## Run every test; those on real nodes need root
ifeq ($(NODES_LACK),)
	$(PYTEST) tests/unit tests/conformance tests/nodes tests/engine $(PYTEST_FLAGS)
else
	@echo "$(NOT_RUN)"
	$(PYTEST) tests/unit tests/engine $(PYTEST_FLAGS)
	@echo "$(NOT_RUN)"
endif

lint: install ## Check style, format and types
	$(VENV)/ruff check .
	$(VENV)/ruff format --check .
	$(VENV)/mypy --strict

bench: install ## Run the benchmarks, or those named in BENCH
	$(VENV)/python -m benchmarks $(BENCH)

conformance: install ## Run Cilium's own agent on our settings, for the minors in CILIUM; needs root
	EYEWALL_CILIUM="$(CILIUM)" $(PYTEST) tests/conformance $(PYTEST_FLAGS)

conformance-upgrade: install ## Upgrade a running Cilium minor by minor; needs root
	$(VENV)/python -m pytest tests/conformance/upgrade.py $(PYTEST_FLAGS)

good-updates: install ## Stage twenty good updates in a row on real nodes; needs root
	$(VENV)/python -m pytest tests/nodes/good_updates.py $(PYTEST_FLAGS)

chart-takeover: install ## Compare with Cilium's official chart at the path CHART, and take it over; needs root
	@test -e "$(CHART)" || { echo "Give the path of Cilium's chart: make $@ CHART=cilium-1.18.12.tgz" >&2; exit 2; }
	EYEWALL_CHART="$(CHART)" $(VENV)/python -m pytest tests/chart/compare.py tests/chart/computed_values.py tests/chart/takeover.py $(PYTEST_FLAGS)

generate: install ## Rewrite the committed files that follow from the code
	$(VENV)/python -m sandbox.generate
