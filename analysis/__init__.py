"""Read MLflow, compute statistics, draw figures and write the report. Nothing here trains."""

import benchmarks  # noqa: F401  (turns MLflow's telemetry off)
