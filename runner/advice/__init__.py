"""Advice on one table: the recipe, the model that follows it, and the facts of the verdict."""
