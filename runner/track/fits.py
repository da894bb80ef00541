"""An estimator's fit as an MLflow run."""

import uuid
from pathlib import Path

import pandas as pd

from analysis import store
from runner.model.export import export
from runner.model.predictor import Model
from runner.plan.comparison import Comparison
from runner.track.experiment import Entry, Experiment

EXPERIMENT = "LossSearchRegressor"


def log_fit(uri: str, comparison: Comparison, model: Model, results: pd.DataFrame) -> None:
    """Log the candidates' validation scores and the model. Each fit is a run of its own."""

    def write_artifacts(folder: Path) -> None:
        results.to_json(folder / "results.json", orient="records")
        export(model, folder / "model", overwrite=False)

    metric, objective = model.description.business_metric, model.description.components[0].objective
    best = results.groupby("objective")["validation_score"].min().dropna()
    entry = Entry(
        kind=store.FIT,
        identity=uuid.uuid4().hex,
        name=f"{comparison.table.target_name} / {objective} / {metric}",
        write_artifacts=write_artifacts,
        params={
            store.OBJECTIVE: objective,
            store.TUNING_METRIC: metric,
            **comparison.budget.model_dump(exclude={"folds"}),
        },
        metrics={store.metric_key(f"validation/{name}"): score for name, score in best.items()},
        table=comparison.table,
    )
    Experiment(store.tracking_uri(uri), EXPERIMENT).write(entry)
