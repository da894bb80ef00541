PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
RUNS := $(VENV)/.runs
READY := $(VENV)/.ready
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
export MLFLOW_DISABLE_TELEMETRY := true

.PHONY: run test test-services test-examples test-long lint bench study ui lock

run: $(RUNS)
	$(BIN)/python -m runner $(if $(filter --suite% --data --data=%,$(ARGS)),,--suite regression) $(ARGS)

# Three at a time, as some tests only wait. Idle threads must not spin, or they slow the other tests.
test: $(READY)
	$(BIN)/python -m compileall -q analysis benchmarks configs lossbench_predictor runner
	OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist loadfile \
		-m "not services and not examples and not long" $(ARGS)

test-services test-examples test-long: test-%: $(READY)
	$(BIN)/pytest -m $* $(ARGS)

bench: $(READY) $(VENV)/peers/.ready
	$(BIN)/python -m perf $(ARGS)

# One of its sweeps needs XGBoost 3.2, and is skipped under any other.
study: $(READY)
	$(BIN)/python -m perf.study all

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

ui: $(RUNS)
	$(BIN)/lossbench ui $(ARGS)

# AutoGluon needs an older Python and pandas, and skips its fastai model under a newer torch or plum-dispatch.
# Our own settings for uv leave out NCCL, without which torch does not import.
$(VENV)/peers/.ready: $(RUNS)
	$(BIN)/uv venv --quiet --no-config --clear --python 3.13 $(VENV)/peers
	$(BIN)/uv pip install --quiet --no-config --compile-bytecode --python $(VENV)/peers/bin/python torch==2.13.0 "plum-dispatch<2.9" \
		"autogluon.tabular[fastai,catboost,lightgbm,xgboost]==1.6.3"
	touch $@

lock: $(RUNS)
	$(BIN)/uv pip compile pyproject.toml --all-extras --upgrade --universal --python-version 3.15 \
		--no-header --no-annotate --quiet -o requirements.txt

# Only what a sweep needs. uv installs it many times as fast as pip does.
$(RUNS): requirements.txt pyproject.toml
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/pip install --quiet uv
	$(INSTALL) --constraint requirements.txt --editable .
	touch $@

# The tests start Python hundreds of times, so the libraries are compiled once, here.
$(READY): $(RUNS)
	$(INSTALL) --requirement requirements.txt
	$(BIN)/python -m compileall -qq -j0 $(VENV)/lib || true  # a few packages ship files that do not compile
	touch $@
