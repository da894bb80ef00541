description: Regression on numerical features, from Grinsztajn, Oyallon and Varoquaux (2022).
extends: regression
datasets:
  - {openml_suite: 336}
