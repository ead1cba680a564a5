PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

demo: .venv/installed
	$(BIN)/demur demo

# Ladybug cannot share a process with Kùzu, so it has a run of its own.
test: .venv/tools
	$(BIN)/demur setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile
	$(BIN)/pytest --numprocesses 2 --ladybug tests/graph/test_contract.py tests/adjudication/test_state_machine.py::test_random_histories

# torch goes first, at the tested version, so that sentence-transformers does not pick another.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/tools: .venv/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
