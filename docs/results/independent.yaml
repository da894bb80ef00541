description: Two objectives again, with one unpruned search for each tuning metric
extends: regression
objectives: [squared_error, pseudo_huber]
tuning_metrics: [rmse, mae]
share_trials: false
prune: false
