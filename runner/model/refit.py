"""Training the advice on all rows."""

from collections import ChainMap
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from xgboost import Booster

from benchmarks.boosting import Boosting
from benchmarks.datasets.encoding import Encoder
from benchmarks.metrics import prediction_floor
from benchmarks.recentring import Move
from benchmarks.records import Params
from benchmarks.strategies import Choice
from lossbench_predictor.schema import Schema
from runner.model.predictor import Component, Description, Model, Part
from runner.plan.comparison import Comparison
from runner.tune.ensemble import FoldData

Built = tuple[Component, tuple[Booster, ...]]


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
    names = list(dict.fromkeys(member.objective for member in choice))
    encoder, workers = Encoder.fit(table.features, fold.train), min(cores, len(names))

    def build_all(name: str) -> dict[int, Built]:
        data = FoldData(table, fold, encoder, objectives[name], comparison.budget.seed, cores // workers)
        return {index: build(index, data) for index, member in enumerate(choice) if member.objective == name}

    def build(index: int, data: FoldData) -> Built:
        member, params = choice[index], dict(settings[index])
        rounds, move = int(params.pop("rounds")), Move(params.pop("factor"), params.pop("shift"))
        parts = data.ensemble(params, rounds, trained[index] if trained else None)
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
        built = ChainMap(*pool.map(build_all, names))
    components, boosters = zip(*(built[index] for index in range(len(choice))), strict=True)
    description = Description(
        target=table.target_name,
        business_metric=advice.metric.name,
        exposure_column=exposure_column,
        floor=prediction_floor(table.target[fold.train]) if advice.metric.floored else None,
        columns=schema,
        encoder=encoder,
        components=tuple(components),
    )
    return Model(description, tuple(boosters))
