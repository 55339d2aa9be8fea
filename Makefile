PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
CLIENTS := .venv/clients/.installed
AIRFLOW := .venv/airflow/.installed
export DO_NOT_TRACK := 1

.PHONY: install demo test test-airflow test-cluster test-llama fuzz bench lint docs lock

# An editable install leaves the source uncompiled, and some machines forbid Python to keep what it compiles.
install: $(INSTALLED)
	@$(BIN)/python -m compileall -q src

$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

demo: install
	$(BIN)/onetruth demo

# A few tests need these programs. Where neither they nor micromamba are to be had those skip, which fails in CI.
$(BIN)/actionlint: PACKAGE := actionlint
$(BIN)/initdb: PACKAGE := postgresql
$(BIN)/tofu: PACKAGE := opentofu
$(BIN)/weed: PACKAGE := seaweedfs
$(BIN)/fish: PACKAGE := fish
$(BIN)/zsh: PACKAGE := zsh
$(BIN)/trino-server: PACKAGE := trino-server
$(BIN)/trino-server: BUILD := =434
$(BIN)/llama-server: PACKAGE := llama.cpp
$(BIN)/llama-server: BUILD := =*=cpu*
$(BIN)/actionlint $(BIN)/initdb $(BIN)/llama-server $(BIN)/tofu $(BIN)/trino-server $(BIN)/weed $(BIN)/fish $(BIN)/zsh: | $(INSTALLED)
	if ! command -v $(@F) >/dev/null && command -v micromamba >/dev/null; then \
		micromamba create --yes --quiet --prefix $(CURDIR)/.venv/$(PACKAGE) --channel conda-forge '$(PACKAGE)$(BUILD)' \
		&& ln -sf ../$(PACKAGE)/bin/$(@F) $@; fi

# The server's real clients, and Airflow, pin older libraries than ours.
$(CLIENTS): tests/clients/requirements.lock
$(AIRFLOW): tests/orchestration/requirements.lock
$(CLIENTS) $(AIRFLOW): | $(INSTALLED)
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --requirement $<
	touch $@

# One worker more than there are cores, since many tests wait for a server or the disk.
test: install $(CLIENTS) $(BIN)/actionlint $(BIN)/initdb $(BIN)/tofu $(BIN)/weed $(BIN)/fish $(BIN)/zsh
	$(BIN)/pytest --numprocesses $$(($$(getconf _NPROCESSORS_ONLN) + 1))

# Apart from `test`, because Airflow is slow to install and to start.
test-airflow: install $(AIRFLOW)
	$(BIN)/pytest tests/orchestration/with_airflow.py

# Apart from `test`, because Trino is a download of 750 MB and its two nodes need 4 GB of memory.
test-cluster: install $(BIN)/initdb $(BIN)/weed $(BIN)/trino-server
	$(BIN)/pytest tests/cluster

# Apart from `test`, because it downloads a language model and a server for it.
test-llama: install $(BIN)/llama-server
	$(BIN)/pytest tests/agents/with_llama.py

fuzz: install $(CLIENTS)
	ONETRUTH_FUZZ=long $(BIN)/pytest tests/server/test_fuzz.py

# About an hour, on a machine that does nothing else.
bench: install
	$(BIN)/python benchmarks/runs.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/lineage_walk.py
	$(BIN)/python benchmarks/governed_query.py
	$(BIN)/python benchmarks/mastering_speed.py 100000
	$(BIN)/python benchmarks/search_speed.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python docs/generate.py

# Needs uv. Keeps the versions already pinned wherever pyproject.toml still allows them.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		--output-file requirements.lock pyproject.toml
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--output-file tests/clients/requirements.lock tests/clients/requirements.in
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--output-file tests/orchestration/requirements.lock tests/orchestration/requirements.in
