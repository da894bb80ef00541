PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
export MLFLOW_DISABLE_TELEMETRY := true

.PHONY: run test test-services test-examples test-long lint bench ui lock

run: $(READY)
	$(BIN)/python -m runner $(if $(filter --suite% --data --data=%,$(ARGS)),,--suite regression) $(ARGS)

test: $(READY)
	$(BIN)/pytest -n 2 -m "not services and not examples and not long" $(ARGS)

test-services test-examples test-long: test-%: $(READY)
	$(BIN)/pytest -m $* $(ARGS)

bench: $(READY)
	$(BIN)/python -m benchmarks.speed $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

ui: $(READY)
	MLFLOW_MODEL_CATALOG_URI="" MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false $(BIN)/mlflow server --workers 1 \
		--backend-store-uri "$${MLFLOW_TRACKING_URI:-sqlite:///mlflow.db}" $(ARGS)

lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate \
		--quiet -o requirements.txt

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps -e .
	touch $@
