"""Training the advice on all rows."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from xgboost import Booster

from benchmarks.boosting import Boosting
from benchmarks.datasets.encoding import Encoder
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
    trained: Sequence[list[Boosting]] = (),
) -> Model:
    """The chosen members, built on the comparison's last fold exactly as the outer folds built theirs.

    `trained` holds each member's inner models, where the search has kept them.
    """
    table, fold, advice = comparison.table, comparison.folds[-1], comparison.question.advice
    assert advice
    objectives = {objective.name: objective for objective in comparison.question.objectives}
    workers = min(cores, len(choice))

    def build(index: int) -> tuple[Component, tuple[Booster, ...]]:
        # Matrices of its own, since they serve one objective at a time.
        data, member = FoldData(table, fold, comparison.budget.seed, cores // workers), choice[index]
        params, objective = dict(settings[index]), objectives[member.objective]
        rounds, move = int(params.pop("rounds")), Move(params.pop("factor"), params.pop("shift"))
        inner = trained[index] if trained else [Boosting(each, objective, params) for each in data.inner]
        parts = ensemble(fold, inner, Boosting(data.whole, objective, params), rounds)
        boosters = tuple(part.booster[:rounds].reset() for part in parts)
        for booster in boosters:
            booster.set_param({"nthread": cores})
        component = Component(
            objective=member.objective,
            params=params | {"rounds": rounds},
            weight=member.weight,
            move=move,
            parts=tuple(Part(scaling=part.scaling, share=part.share) for part in parts),
        )
        return component, boosters

    with ThreadPoolExecutor(workers) as pool:
        components, boosters = zip(*pool.map(build, range(len(choice))), strict=True)
    description = Description(
        target=table.target_name,
        business_metric=advice.metric.name,
        exposure_column=exposure_column,
        floor=prediction_floor(table.target[fold.train]) if advice.metric.floored else None,
        columns=schema,
        encoder=Encoder.fit(table.features, fold.train),
        components=tuple(components),
    )
    return Model(description, tuple(boosters))
