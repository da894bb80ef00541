"""Training the advice on all rows."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from benchmarks.boosting import Boosting
from benchmarks.datasets.files.schema import Schema
from benchmarks.metrics import prediction_floor
from benchmarks.recentring import Move
from benchmarks.records import Params
from benchmarks.strategies import Choice
from runner.comparison import Comparison
from runner.model import Component, Description, Model, Part
from runner.tune.ensemble import FoldData, ensemble


def refit(
    comparison: Comparison,
    choice: Choice,
    settings: Sequence[Params],
    schema: Schema,
    cores: int,
    exposure_column: str | None = None,
) -> Model:
    """The chosen members, built on the comparison's last fold exactly as the outer folds built theirs."""
    table, fold, advice = comparison.table, comparison.folds[-1], comparison.question.advice
    assert advice
    objectives = {objective.name: objective for objective in comparison.question.objectives}
    splits = 1 if fold.ordered else 1 + len(fold.inner)
    workers = min(cores, splits)
    data = FoldData(table, fold, comparison.budget.seed, cores // workers)
    components, boosters = [], []
    for member, setting in zip(choice, settings, strict=True):
        params = dict(setting)
        rounds, move = int(params.pop("rounds")), Move(params.pop("factor"), params.pop("shift"))
        matrices = [data.whole] if fold.ordered else [data.whole, *data.inner]
        models = [Boosting(each, objectives[member.objective], params) for each in matrices]
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(Boosting.grow, models, [rounds] * splits))
        parts = ensemble(fold, models[1:], models[0], rounds)
        boosters.append(tuple(part.booster.reset() for part in parts))
        for booster in boosters[-1]:
            booster.set_param({"nthread": cores})
        components.append(
            Component(
                objective=member.objective,
                params=params | {"rounds": rounds},
                weight=member.weight,
                move=move,
                parts=tuple(Part(scaling=part.scaling, share=part.share) for part in parts),
            )
        )
    description = Description(
        target=table.target_name,
        business_metric=advice.metric.name,
        exposure_column=exposure_column,
        floor=prediction_floor(table.target[fold.train]) if advice.metric.floored else None,
        columns=schema,
        encoder=data.encoder,
        components=tuple(components),
    )
    return Model(description, tuple(boosters))
