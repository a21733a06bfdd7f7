# Every target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint chaos bench

demo: .venv/with-demo
	$(BIN)/streamsent demo $(ARGS)

# Most tests wait on Kafka, so more workers than cores still pay.
test: .venv/with-dev
	$(BIN)/pytest -n 3 --dist loadfile $(ARGS)

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

chaos: .venv/with-dev
	$(BIN)/python -u -m tests.chaos $(ARGS)

# docs/benchmarks.md says what ARGS must name. The rivals need other versions of some libraries.
bench:
	$(PYTHON) -m venv build/bench
	build/bench/bin/pip install --quiet --disable-pip-version-check -e '.[bench]'
	build/bench/bin/python -m benchmarks.speed $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("streamsent needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

# The warm-up compiles the Numba code once, for every later process.
.venv/with-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[$*]'
	$(BIN)/python -m streamsent.service.warm_up
	touch $@
