"""The one way to compare two models."""
