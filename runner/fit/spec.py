"""What is asked for: a `Spec`, and how a suite's names become one."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analysis.store import MEASURES
from benchmarks.boosting import Trainer
from benchmarks.domains import Domain
from benchmarks.errors import InputError, unknown_name
from benchmarks.metrics import METRIC_NAMES, CustomMetric, Metric, get_metric
from benchmarks.objectives import OBJECTIVES
from benchmarks.objectives.custom import CustomObjective
from benchmarks.strategies import ADVICE
from benchmarks.user_code import UserFunction
from configs.models import Budget, Custom, Settings
from runner.fit.kinds import Trees, get_member
from runner.fit.member import Member

MOST_QUANTILES = 99
_GENERAL = ("squared_error", "pseudo_huber", "student_t", "poisson", "gamma", "tweedie", "log_squared_error")


@dataclass(frozen=True)
class Spec:
    """What to fit, on whichever table: the members, the metrics, the budget, and for a model to ship its strategy.

    Parameters
    ----------
    members : tuple of Member
        Those that were named. With none, a model to ship takes the ones that suit its training targets.
    tuning_metrics : tuple of Metric
        What each search minimises on validation rows.
    business_metrics : tuple of Metric
        What results are judged by. A model to ship is chosen for the first.
    matched : Member
        Trains on that first metric itself, or on squared error if it has no objective of its own.
    budget : Budget
    strategy : str, optional
        How a model to ship weighs its members. Without one this is a suite, which keeps predictions and no models.
    quantiles : tuple of float
        Levels that the model predicts too, from the lowest.
    diagnose, plug_in : bool
        Whether each fold is diagnosed, and whether it fits the member `plug_in`.
    untuned : bool
        Whether a model to ship is fitted beside the learner at its defaults. Only test rows can favour that.
    seconds_a_search : float
        A limit on each member's time. Results then depend on the machine's speed.
    """

    members: tuple[Member, ...]
    tuning_metrics: tuple[Metric, ...]
    business_metrics: tuple[Metric, ...]
    matched: Member
    budget: Budget
    strategy: str | None = None
    quantiles: tuple[float, ...] = ()
    diagnose: bool = True
    plug_in: bool = True
    untuned: bool = True
    seconds_a_search: float = math.inf

    @property
    def trainer(self) -> Trainer:
        """A model to ship hurries along long curves, unless a cap on rounds has set its rate."""
        return Trainer(
            self.budget.learner, self.budget.seed, hurries=bool(self.strategy) and not self.budget.max_rounds
        )

    @property
    def metric(self) -> Metric:
        """The business metric that a model to ship is chosen for."""
        return self.business_metrics[0]


def build_spec(
    settings: Settings,
    objectives: Sequence[str] = (),
    tuning_metrics: Sequence[str] = (),
    strategy: str | None = None,
    quantiles: Sequence[float | str] = (),
    business_metric: Metric | None = None,
) -> Spec:
    """What the suite asks for, narrowed by the flags.

    With a `strategy` it asks for a model to ship, for `business_metric` or else for the suite's first.
    """
    suite = settings.suite
    custom_metrics = _customs([*suite.business_metrics, *suite.tuning_metrics])

    def metric(entry: str | Custom) -> Metric:
        entry = custom_metrics.get(entry, entry) if isinstance(entry, str) else entry
        if isinstance(entry, str):
            return get_metric(entry, suite.under_cost, suite.over_cost)
        _refuse_taken(entry, [*METRIC_NAMES, *MEASURES])
        function = UserFunction.load(entry.function, settings.folder)
        return CustomMetric(entry.name, None, entry.matched, function, domain=Domain[entry.domain.upper()])

    def member(entry: str | Custom) -> Member:
        entry = _customs(suite.objectives).get(entry, entry) if isinstance(entry, str) else entry
        if isinstance(entry, str):
            return get_member(entry)
        _refuse_taken(entry, OBJECTIVES)
        function = UserFunction.load(entry.function, settings.folder)
        return Trees(entry.name, CustomObjective(entry.name, function, loss_domain=Domain[entry.domain.upper()]))

    business = [metric(entry) for entry in suite.business_metrics or suite.tuning_metrics]
    tuning = [metric(entry) for entry in tuning_metrics or suite.tuning_metrics]
    if strategy is not None:
        if strategy not in ADVICE:
            raise unknown_name("strategy", strategy, ADVICE)
        business = [business_metric, *business] if business_metric else business or [metric("rmse")]
        tuning += [business[0], metric("rmse")]
    tuning = tuning or business or [metric("rmse"), metric("mae")]
    members = [*map(member, objectives or suite.objectives or ([] if strategy else usual_objectives(tuning)))]
    members += [get_member(each.objective.name) for each in members if each.builds_on_centres]
    return Spec(
        members=_distinct(members),
        # Sorted, because the studies' turns must depend on the set of metrics and not on its spelling.
        tuning_metrics=tuple(sorted(_distinct(tuning), key=lambda each: each.name)),
        business_metrics=_distinct([*business, *tuning]),
        matched=member((strategy and business[0].matched) or "squared_error"),
        budget=settings.budget,
        strategy=strategy,
        quantiles=_levels(quantiles),
        diagnose=not strategy if suite.diagnose is None else suite.diagnose,
        plug_in=suite.plug_in or bool(strategy),
    )


def usual_objectives(metrics: Iterable[Metric]) -> list[str]:
    """The default, the metrics' own objectives, and all that a diagnosis can call for."""
    return list(dict.fromkeys([_GENERAL[0], *(each.matched for each in metrics if each.matched), *_GENERAL]))


def _levels(quantiles: Sequence[float | str]) -> tuple[float, ...]:
    try:
        levels = tuple(sorted({round(float(level), 6) for level in quantiles}))
    except TypeError, ValueError:
        levels = (0,)
    if not all(0 < level < 1 for level in levels) or len(levels) > MOST_QUANTILES:
        raise InputError(f"Give up to {MOST_QUANTILES} quantiles, each between 0 and 1, as in 0.1,0.5,0.9.")
    return levels


def _customs(entries: Iterable[str | Custom]) -> dict[str, Custom]:
    return {entry.name: entry for entry in entries if isinstance(entry, Custom)}


def _refuse_taken(entry: Custom, taken: Iterable[str]) -> None:
    if entry.name in taken:
        raise InputError(
            f"{entry.name} is a built-in name. Write {{name: my_{entry.name}, function: {entry.function}}}."
        )


def _distinct[Named: (Metric, Member)](items: Iterable[Named]) -> tuple[Named, ...]:
    by_name: dict[str, Named] = {}
    for item in items:
        if by_name.setdefault(item.name, item).fingerprint != item.fingerprint:
            raise InputError(f"Two different functions are named {item.name}; give one of them another `name`.")
    return tuple(by_name.values())
