"""Suites and presets: the YAML files, and the models that check them."""
