"""The fixed comparisons table by table, and again on some of the tables."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from analysis.numbers import TIE
from analysis.report import wording
from analysis.report.document import Block, Text, TextTable
from analysis.results import Dataset
from analysis.statistics.contrasts import Contrast, Tally, fixed_comparisons
from analysis.statistics.ratios import Ratio, log_ratio
from analysis.study.sweeps import Study, label

TUNING_TABLES = (
    "ames", "auction_verification", "biomass", "california_housing", "check_times", "college_gpa", "computers",
    "cps88wages", "cpu_activity", "diamonds", "doctor_visits", "food_share", "grid_stability", "hotel_rates",
    "kin8nm", "naval_propulsion_plant", "physiochemical_protein", "wage",
)  # fmt: skip
"""Those on which the search's starting points and pruning were tuned."""

_TRIMMED = 3
_KINDS = {
    "squared error": ("squared_error",),
    "a robust loss": ("pseudo_huber", "student_t"),
    "a log link": ("poisson", "gamma", "tweedie", "log_squared_error"),
}


def tables_section(study: Study) -> list[Block]:
    """Every table's four ratios."""
    fixed = fixed_comparisons(study.regression.groups[0], TIE)
    columns = [{each.dataset: each for each in tally.contrasts} for tally in fixed]
    rows = [
        [first.dataset.name, _prescriptions(first.dataset), *(_short(each.get(first.dataset)) for each in columns)]
        for first in sorted(fixed[0].contrasts, key=lambda each: each.signed)
    ]
    return [
        Text("The fixed comparisons, best first. An empty square is the same model on both sides."),
        TextTable(("table", "prescribed, by fold", *map(label, fixed)), rows, 2),
    ]


def subsets_section(study: Study) -> list[Block]:
    """With each subset's number of tables on which the sides differ."""
    fixed = fixed_comparisons(study.regression.groups[0], TIE)
    columns = [_subsets(tally) for tally in fixed]
    return [
        Text("The fixed comparisons again. After each ratio comes its number of tables."),
        TextTable(("tables", *map(label, fixed)), [[name, *(each[name] for each in columns)] for name in columns[0]]),
    ]


def _subsets(tally: Tally) -> dict[str, str]:
    def together(some: Sequence[Contrast]) -> str:
        return f"{wording.ratio(replace(tally, contrasts=some).ratio)}, {len(some)}" if some else ""

    ranked = sorted(tally.differing, key=lambda each: each.signed)
    return {
        "all on which the sides differ": together(ranked),
        "their median": wording.times(median(each.signed for each in ranked)) if ranked else "",
        "with test rows pooled over folds": together([_over_all_rows(each, tally) for each in ranked if each.ratio]),
        f"without the {_TRIMMED} best and {_TRIMMED} worst": together(ranked[_TRIMMED:-_TRIMMED]),
        "not used to tune the search": together([each for each in ranked if each.dataset.name not in TUNING_TABLES]),
        **{
            f"mostly prescribed {kind}": together([each for each in ranked if _kind(each.dataset) == kind])
            for kind in _KINDS
        },
    }


def _over_all_rows(found: Contrast, tally: Tally) -> Contrast:
    """A mean of log ratios gives a fold with a rare, huge error no more say than any other. This does."""
    dataset, power = found.dataset, 2 if tally.metric == "rmse" else 1
    sides = [dataset.strategy(name, tally.metric) for name in (tally.side, tally.baseline)]
    folds = [each for each in dataset.summary.folds if all(each.fold in side for side in sides)]
    ours, theirs = (sum(each.test_rows * (side[each.fold] or 0) ** power for each in folds) for side in sides)
    return replace(found, ratio=Ratio(log_ratio(ours, theirs) / power))


def _kind(dataset: Dataset) -> str:
    prescribed = [each.objective for each in dataset.diagnoses.values()]
    return max(_KINDS, key=lambda kind: sum(each in _KINDS[kind] for each in prescribed))


def _prescriptions(dataset: Dataset) -> str:
    return wording.votes(each.objective for each in dataset.diagnoses.values())


def _short(found: Contrast | None) -> str:
    if found is None or found.same:
        return ""
    return wording.times(found.ratio.log) if found.ratio else "failed"
