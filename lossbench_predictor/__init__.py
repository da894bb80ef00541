"""Predicting with a lossbench model. This is the only code that is exported, so its imports are relative."""
