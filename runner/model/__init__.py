"""Training the advice on all rows, and exporting it."""
