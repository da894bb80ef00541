"""One search: tuning one objective on one outer fold, for every tuning metric at once."""
