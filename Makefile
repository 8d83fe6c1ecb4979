PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-install lint generate bench clean

demo: $(VENV)/with-base
	mkdir -p out
	$(BIN)/dissim compute sample_data/penguins.csv -s schemas/penguins.yaml -o out/penguins.csv

test: $(VENV)/with-test
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup

test-install: $(VENV)/with-test
	$(BIN)/pytest -q -m install

lint: $(VENV)/with-test $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The command reference, the catalogue of measures and the JSON Schema. A test fails if one is stale.
generate: $(VENV)/with-base
	$(BIN)/python -m docs.generate

# Imports are timed with bytecode compiled. BLAS is free to choose its best kernels, unless AVX2=1
# holds it, NumPy and Numba to the instructions of a processor with no AVX-512.
ONLY_AVX2 := NUMBA_CPU_NAME=znver3 NUMBA_CPU_FEATURES= OPENBLAS_CORETYPE=Haswell \
	NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR"
bench: $(VENV)/with-bench
	$(BIN)/python -m compileall -q dissim_cli
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(if $(AVX2),$(ONLY_AVX2)) \
		$(BIN)/python -m benchmarks $(ONLY)

clean:
	rm -rf $(VENV) out

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.$(if $(filter base,$*),,[$*])'
	$(BIN)/python -m compileall -q dissim_cli
	touch $@
