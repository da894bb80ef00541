description: Absolute error again, for Python 3.13, where XGBoost smooths it
extends: regression
objectives: [absolute_error]
tuning_metrics: [mae]
