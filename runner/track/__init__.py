"""Writing to MLflow, and finding out what it already holds."""
