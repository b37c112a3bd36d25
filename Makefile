PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
CODE := python_plugin integration_tests benchmarks

export DO_NOT_TRACK := 1

.PHONY: help demo test lint bench

help:
	@echo "make demo    build the demo bank, show its tags and trip the gate"
	@echo "make test    run the tests; ARGS goes to pytest"
	@echo "make lint    check style, types and layers"
	@echo "make bench   measure speed; ARGS=--help lists the options"

demo: $(INSTALLED)
	@$(BIN)/python integration_tests/demo.py

# The tests of one file share a dbt build, so a file stays on one worker.
test: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadfile -ra $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check $(CODE)
	$(BIN)/ruff format --check $(CODE)
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	@$(BIN)/python -m benchmarks $(ARGS)

$(INSTALLED): pyproject.toml
	@echo "Installing dbt-inherit, dbt and the development tools into $(VENV) ..."
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
