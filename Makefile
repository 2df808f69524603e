PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
AGENT := sb3(path=out/holdem.zip)

.PHONY: demo test test-slow lint bench docs

demo: $(VENV)/.train
	$(BIN)/gamelab train holdem --seconds 60 --seed 0 --out out/holdem.zip
	$(BIN)/gamelab evaluate holdem '$(AGENT)' random call equity --pairs 20000 --seed 1
	$(BIN)/python examples/record_hands.py '$(AGENT)' out/demo.db
	$(BIN)/gamelab replay --db out/demo.db --no-wait

test: $(VENV)/.test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --quiet

test-slow: $(VENV)/.test
	$(BIN)/python -m pytest -m slow --quiet

# mypy needs the three folders under their installed name, so it reads the checkout through a link called gamelab.
lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	link=$$(mktemp -d) && trap 'rm -r "$$link"' EXIT && ln -s "$(CURDIR)" "$$link/gamelab" && \
	MYPYPATH="$$link" $(BIN)/mypy -p gamelab.envs -p gamelab.wrappers -p gamelab.lab

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks --write

docs: $(VENV)/.train
	$(BIN)/python docs/generate.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.train: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[train]'
	touch $@

$(VENV)/.test $(VENV)/.bench: $(VENV)/.%: $(VENV)/.train
	$(INSTALL) '.[train,$*]'
	touch $@
