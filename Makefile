PYTHON ?= python3
BIN := .venv/bin
# A process for each core, up to four, is quicker than threads in one.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
CATALOGUES := $(wildcard moderation/locale/*/LC_MESSAGES/*.po)
# Each build of torch pins its own GPU libraries, so the lock names neither.
ANY_TORCH_BUILD := sed -E -e 's/^(torch==[0-9.]+).*/\1/' -e '/^(nvidia-|cuda-|triton=)/d'

.PHONY: install run test test-all test-cuda lint lock messages

install: .venv/installed

.venv/installed: pyproject.toml requirements.lock $(CATALOGUES)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Ghirbal needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

run: install
	@exec $(BIN)/ghirbal serve --sample $(if $(PORT),--port $(PORT))

test: install
	$(PYTEST) -m "not slow"

test-all: lint test
	$(PYTEST) -m slow

test-cuda:
	$(BIN)/python -m pytest -o addopts=--import-mode=importlib -m cuda tests/classifiers/test_contract.py

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	GHIRBAL_HOME=.mypy_cache/home $(BIN)/mypy
	$(BIN)/lint-imports

# Pins the newest versions that pyproject.toml allows, but for torch.
lock:
	$(PYTHON) -m venv --clear .venv/lock
	.venv/lock/bin/pip install --quiet --editable '.[dev]' torch==2.13.0
	.venv/lock/bin/pip freeze --exclude-editable | $(ANY_TORCH_BUILD) > requirements.lock
	rm -r .venv/lock

# Adds new strings to the Arabic catalogue. Needs gettext.
messages: install
	cd moderation && GHIRBAL_HOME=../.mypy_cache/home ../$(BIN)/ghirbal makemessages --locale ar --no-location --no-obsolete --no-wrap
