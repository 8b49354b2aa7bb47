# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-avx2 lint bench accuracy wheel oldest

demo: .venv/.installed
	@$(BIN)/knnbet demo

test: .venv/.with-test
	$(BIN)/pytest -q -n 2

# The tests as on a processor without AVX-512, where sums round differently.
AVX512 := import numpy; \
	found = numpy.show_config("dicts")["SIMD Extensions"].get("found", []); \
	print(*(name for name in found if "512" in name or name == "X86_V4"))
test-avx2: .venv/.with-test
	set -e; held=$$($(BIN)/python -c '$(AVX512)'); \
	if [ -z "$$held" ]; then echo "This processor has no AVX-512, so make test covers it."; exit; fi; \
	NPY_DISABLE_CPU_FEATURES="$$held" NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES= $(BIN)/pytest -q -n 2

lint: .venv/.with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.with-bench
	$(BIN)/python -m benchmarks.speed $(JOBS)

accuracy: .venv/.with-bench
	$(BIN)/python -m benchmarks.accuracy
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.markets

# Install a built wheel away from the checkout, and run the main jobs from it.
wheel: | $(BIN)/python
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/pip wheel -q --no-deps -w "$$away" .; \
	cp data/simulated_history.csv "$$away"; \
	$(PYTHON) -m venv "$$away/env"; cd "$$away"; env/bin/pip install -q knnbet-*.whl; \
	env/bin/knnbet demo > demo.txt; grep SIMULATED demo.txt; \
	env/bin/knnbet backtest --history simulated_history.csv --report report.html > backtest.txt; \
	grep -c '<svg' report.html

# Run the tests on the oldest versions that pyproject.toml allows.
oldest: | $(BIN)/python
	$(BIN)/pip install -q uv
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(PYTHON) -m venv "$$away"; \
	$(BIN)/uv pip install -q -p "$$away" --resolution lowest-direct -e '.[test]'; \
	"$$away/bin/pytest" -q

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	@touch $@

.venv/.with-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e '.[$*]'
	@touch $@
