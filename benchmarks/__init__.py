"""What is compared: datasets, splits, objectives, metrics, diagnosis, strategies and result records."""

import os

# MLflow reads this as it is imported. Every package of ours imports this one first.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
