"""What to run, and its identity."""
