"""Where tables come from, and how their columns become a matrix."""
