description: Absolute and squared error again, with five times the rounds
extends: regression
objectives: [absolute_error, squared_error]
tuning_metrics: [mae]
max_rounds: 1500
trials: 8
