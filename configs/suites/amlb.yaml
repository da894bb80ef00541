description: The regression tasks of the AutoML Benchmark (Gijsbers et al. 2024).
extends: regression
datasets:
  - {openml_suite: 269}
