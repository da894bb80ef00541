"""The verdict on a user's table, in words that describe the model that ships."""

import shlex
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Self

lazy from scipy import stats

from analysis.numbers import counted, difference, number
from analysis.report import glossary, wording
from analysis.report.sections.segments import Segments
from analysis.results import Dataset, Results
from analysis.statistics.ratios import Result
from analysis.statistics.verdict import Gain, Judgement, compare_with_baselines
from benchmarks.strategies import ADVICE, CONSTANT, HALF_AND_HALF, INCUMBENT, PLUG_IN, SERIES_BASELINES, SINGLE, UNTUNED
from benchmarks.summaries import OtherUse, Verdict

_SMALL_GAIN = 0.05
_TOO_GOOD = 0.15
"""A model that surely beats ours by this share has seen the targets, or columns that we have not."""
_BY_CHANCE = 0.998
"""A quantile missed if its coverage lies outside the binomial's interval of this probability."""
_ADDING_UP = ("cost", "mae", "pinball")
"""The metrics that are a mean amount per row, so that a saving grows with the number of rows."""


@dataclass(frozen=True)
class Reading:
    """A stored verdict, ready to be put into words."""

    dataset: Dataset
    verdict: Verdict
    learner: str
    trials: int
    tie: float
    saved: Path | None = None
    """Where the model was exported to, if that is known."""

    @classmethod
    def of(cls, results: Results, tie: float, saved: Path | None = None) -> Self | None:
        """None unless the results are one table's, with a verdict."""
        if not results.datasets or not (verdict := results.datasets[0].summary.verdict):
            return None
        return cls(
            results.datasets[0],
            verdict,
            glossary.learner(results.manifest.budget),
            results.manifest.budget["trials"],
            tie,
            saved,
        )

    @cached_property
    def judged(self) -> Judgement:
        """The model that ships, against each baseline."""
        judged = compare_with_baselines(
            self.dataset.summary, self.verdict.shipped, self.verdict.business_metric, self.tie
        )
        assert judged
        return judged

    @cached_property
    def segments(self) -> Segments:
        """The test rows by segment, of a verdict that has them."""
        assert self.verdict.breakdown
        rival = "your model" if self.verdict.roles.incumbent_column else "the strongest baseline"
        return Segments(self.verdict.breakdown, self.target, self.metric, rival, self.verdict.level)

    @property
    def gains(self) -> dict[str, Gain]:
        """By name, the strongest baseline first. Under RMSE two of them are one model, which is listed once."""
        distinct = {each.score: each for each in self.judged.comparisons}.values()
        ranked = sorted(distinct, key=lambda each: (each.baseline != INCUMBENT, each.score))
        return {self.name(each.baseline): each for each in ranked}

    def compare(self, strategy: str, baseline: str) -> Gain | None:
        """One strategy's gain over another, or None unless both were scored on every fold."""
        judged = compare_with_baselines(
            self.dataset.summary, strategy, self.verdict.business_metric, self.tie, [baseline]
        )
        return judged.comparisons[0] if judged and judged.comparisons else None

    @property
    def metric(self) -> str:
        return glossary.metric(self.verdict.business_metric)

    @property
    def target(self) -> str:
        """What is predicted."""
        exposure = self.verdict.roles.exposure_column
        return self.dataset.summary.target_name + (f" per unit of {exposure}" if exposure else "")

    @property
    def horizon(self) -> int | None:
        """For series, how many periods ahead they are predicted."""
        return self.verdict.roles.horizon or (1 if self.verdict.roles.series_columns else None)

    @property
    def is_constant(self) -> bool:
        return [each.objective for each in self.verdict.members] == [CONSTANT]

    def name(self, strategy: str) -> str:
        """The model that a strategy gives."""
        own = self.metric if self.dataset.scores("matched", self.verdict.business_metric) else "squared error"
        safety = " plus safety stock" * (self.verdict.level not in (None, 0.5))
        tuned = "tuned" if self.trials > 1 else "stopped early"
        return {
            UNTUNED: f"untuned {self.learner} trained on {own}{' itself' * (own == self.metric)}",
            CONSTANT: "the recent level" if self.verdict.roles.time_column else "the best constant",
            "default": f"{self.learner} trained on squared error and {tuned} on RMSE",
            "matched": f"{self.learner} trained on {self.metric} itself and {tuned}",
            "selected": "the best single model",
            "blend": "the blend",
            SINGLE: "one booster",
            INCUMBENT: "your model",
            "recent_mean": f"each series' recent mean{safety}",
            "last_season": f"the same period of last season{safety}",
            PLUG_IN: "the model of centre and spread",
        }[strategy]

    def question(self) -> str:
        """What was asked."""
        verdict = self.verdict
        judged = f"judged by {self.metric}"
        if verdict.costs:
            columns = verdict.roles.under_cost_column, verdict.roles.over_cost_column
            under, over = (f"its row's {a}" if a else number(b) for a, b in zip(columns, verdict.costs, strict=True))
            judged = f"where each unit too low costs {under} and each unit too high costs {over}"
        weights = f", with rows weighted by {verdict.roles.weight_column}" if verdict.roles.weight_column else ""
        return f"The question: how best to predict {self.target}, {judged}{weights}."

    def warnings(self) -> list[str]:
        """What is doubtful about the table. It comes before the answer, which may rest on it."""
        found, rival = list(self.dataset.summary.warnings), self.judged.rival
        if rival and rival.baseline == INCUMBENT and rival.high < -_TOO_GOOD * rival.score:
            found.append(
                f"{self.verdict.roles.incumbent_column!r} is so much better than any model of the other columns that "
                "it was probably fitted on these rows. If so, the comparison is void: give predictions that were made "
                "before their outcomes were known."
            )
        return [f"Warning: {each}" for each in found]

    def answer(self) -> list[str]:
        """What to use, what it saves, how sure that is, and for which rows. The first sentence is the advice."""
        gains = {each.baseline: each for each in self.judged.comparisons}
        rival = self.judged.rival
        planner = next((each for each in self.gains.values() if each.baseline in SERIES_BASELINES), None)
        return [
            *self._yours(),
            self._advice(),
            *self._overruled(),
            *self._why_a_constant(gains.get(CONSTANT)),
            f"On rows that it had not seen, its {self.metric} was {number(self.judged.score)}{self._per}.",
            *(self._saving(each) for each in dict.fromkeys([rival, planner]) if each),
            *self._mixed(),
            self._which_rows(),
            *map(self._other_use, self.verdict.other_uses),
        ]

    def worst(self) -> list[str]:
        """A sentence on the segment that falls furthest short, if any does."""
        return self.segments.worst_sentence() if self.verdict.breakdown else []

    def cautions(self) -> list[str]:
        """What to know before using the predictions."""
        verdict, sentences = self.verdict, []
        if verdict.coverage is not None and verdict.level not in (None, 0.5):
            sentences.append(
                f"For the least {self.metric}, a prediction should be high enough {verdict.level * 100:.3g}% of the "
                f"time. On unseen rows it was, {verdict.coverage:.1%} of the time."
            )
        if verdict.total_ratio is not None:
            aims_elsewhere = verdict.coverage is not None or verdict.business_metric in ("mape", "rmsle")
            off = aims_elsewhere and abs(verdict.total_ratio - 1) > 0.02
            sentences.append(
                f"Its predictions added up to {verdict.total_ratio:.1%} of the actual total"
                + (", so do not sum them to forecast a total." if off else ".")
            )
        elif verdict.bias is not None:
            way = "high" if verdict.bias > 0 else "low"
            sentences.append(f"On average its predictions were {number(abs(verdict.bias))} too {way}.")
        return [*sentences, *self._missed_quantiles(), *self._capped()]

    def steps(self) -> list[tuple[str, Gain]]:
        """From the untuned model to the one that ships: what each step does, and what it gains."""
        shipped, metric = self.verdict.shipped, self.verdict.business_metric
        tuned = "matched" if self.dataset.scores("matched", metric) else "default"
        path = {UNTUNED: "", tuned: "tuning" if self.trials > 1 else "stopping early with lossbench's fixed settings"}
        if shipped in ADVICE:
            path["selected" if shipped == "blend" else shipped] = "choosing the loss and the kind of model"
            path.setdefault(shipped, "blending")
        found = [(path[to], gain) for start, to in pairwise(path) if (gain := self.compare(to, start))]
        return found if shipped in path else []

    @property
    def _unit(self) -> str | None:
        """The column that a score is an amount per unit of; "" for per row; None if scores do not add up."""
        verdict = self.verdict
        if verdict.business_metric.partition(":")[0] not in _ADDING_UP:
            return None
        return " x ".join(filter(None, [verdict.roles.exposure_column, verdict.roles.weight_column])) or ""

    @property
    def _per(self) -> str:
        return "" if self._unit is None else f" per unit of {self._unit}" if self._unit else " per row"

    def _yours(self) -> list[str]:
        if not self.verdict.roles.incumbent_column or not (rival := self.judged.rival):
            return []
        return [
            {
                Result.BETTER: f"The new model beats yours, by {rival.gain / (rival.score or 1):.1%}.",
                Result.WORSE: f"Keep your model: its {self.metric} is lower than the best that lossbench found.",
            }.get(rival.result, "Keep your model: the new one was not shown to be better.")
        ]

    def _mixed(self) -> list[str]:
        ours, yours = (self.compare(HALF_AND_HALF, name) for name in (self.verdict.shipped, INCUMBENT))
        if not ours or not yours:
            return []
        found = "beats both" if ours.result is yours.result is Result.BETTER else "was not shown to beat both"
        return [f"The average of the two models {found}: its {self.metric} was {number(ours.score - ours.gain)}."]

    def _advice(self) -> str:
        members = self.verdict.members
        if self.is_constant:
            level = "the recent level" if self.verdict.roles.time_column else "a constant"
            each_row = "times its series' recent level for each row" if self.horizon else "for every row"
            return f"Use {level}: predict {number(members[0].adjustment.shift)} {each_row}."
        shares: dict[str, float] = {}
        for each in members:
            name = self.name(UNTUNED) if each.objective == UNTUNED else glossary.model(each.objective, self.learner)
            shares[name] = shares.get(name, 0) + each.weight
        parts = [f"{name} ({share:.0%})" for name, share in sorted(shares.items(), key=lambda each: -each[1])]
        model = f"a weighted average of {wording.listed(parts)}" if len(parts) > 1 else next(iter(shares))
        which = f"the model saved in {self.saved}" if self.saved else "the model that --export saves"
        if self.verdict.roles.incumbent_column:
            return f"The new one is {which}: {model}."
        return f"Use {which}, as it is: {model}."

    def _overruled(self) -> list[str]:
        loser = self.verdict.overruled
        if not loser or not (gain := self.compare(self.verdict.shipped, loser)):
            return []
        return [
            f"The test rows decided this. Validation had picked {self.name(loser)}, but its {self.metric} there was "
            f"{number(gain.score)}, against {number(self.judged.score)}. "
            "Picking on test rows flatters the winner a little."
        ]

    def _why_a_constant(self, gain: Gain | None) -> list[str]:
        verdict, target = self.verdict, self.dataset.summary.target_name
        if (verdict.smallest_weight or 0) > 0.5:
            return [
                f"MAPE divides each error by the target, so the 2% of rows nearest zero carry "
                f"{verdict.smallest_weight:.0%} of the weight and pull predictions towards zero. "
                "WAPE does not: use --business-metric wape."
            ]
        if not self.is_constant and (gain is None or gain.result is Result.BETTER):
            return []
        value, share = verdict.commonest or (0, 0)
        if verdict.level and share > 0.5 and value == verdict.constant:
            point = "median" if verdict.level == 0.5 else f"{verdict.level:g} quantile"
            fitting = "tweedie_deviance:1.5" if value == 0 and verdict.total_ratio is not None else "rmse"
            return [
                f"{target} is {number(value)} in {share:.0%} of rows, and {self.metric} rewards the {point}, so always "
                f"predicting {number(value)} is hard to beat. To tell rows apart or to get totals right, use a metric "
                f"that rewards the mean: --business-metric {fitting}."
            ]
        if not self.is_constant and gain and (verdict.wild_rows or gain.gain > _SMALL_GAIN * gain.score):
            return ["A few wild targets weigh on every score here, and hide how models differ."] * bool(
                verdict.wild_rows
            )
        found = "No model did better" if self.is_constant else "No model was shown to do better"
        later = " beyond that" if self.horizon else " at later times" if verdict.roles.time_column else ""
        return [f"{found} than {self.name(CONSTANT)}: these rows and columns tell little about {target}{later}."]

    def _saving(self, gain: Gain) -> str:
        strongest = "the strongest baseline, " * (gain == self.judged.rival and gain.baseline != INCUMBENT)
        against = f"Against {strongest}{self.name(gain.baseline)} ({number(gain.score)})"
        won = f" It won {gain.folds_won} of {gain.folds} folds." * (gain.folds > 1)
        if gain.result is Result.TIE:
            return f"{against}, it is a tie: the two are within {self.tie * 100:g}%."
        sign = 1 if gain.gain >= 0 else -1
        low, high = (difference(end, gain.score) for end in sorted((sign * gain.low, sign * gain.high)))
        size = f"{difference(abs(gain.gain), gain.score)}{self._per}" + (
            f" ({abs(gain.gain) / gain.score:.1%})" if gain.score else ""
        )
        if self._unit is not None:
            size += f", or {number(1000 * abs(gain.gain))} per 1,000 {'units' if self._unit else 'rows'}"
        if gain.result is Result.CANNOT_TELL:
            return (
                f"{against}, this test cannot tell which is better. It measured a {'saving' if sign > 0 else 'loss'} "
                f"of {size}, but the 95% interval runs from a loss of {difference(-gain.low, gain.score)} "
                f"to a saving of {difference(gain.high, gain.score)}.{won}"
            )
        result = "better: it saves" if gain.result is Result.BETTER else "worse: it loses"
        return f"{against}, it is {result} {size}. The 95% interval is {low} to {high}{self._per}.{won}"

    def _which_rows(self) -> str:
        verdict, summary = self.verdict, self.dataset.summary
        rows = f"{sum(each.test_rows for each in summary.folds):,} rows"
        rows += f" in {len(summary.folds)} folds" if len(summary.folds) > 1 else " that were set aside"
        group = f"values of {verdict.roles.group_column}" if verdict.roles.group_column else "groups"
        if self.horizon:
            return (
                f"This holds for predictions {counted(self.horizon, 'period')} ahead: it was tested on the latest "
                f"{rows}, each from the targets that were known by then. Other columns are taken as known in advance."
            )
        if "time" in verdict.split_by:
            new = f" of new {group}" * ("group" in verdict.split_by)
            order = f" by {verdict.roles.time_column}" if verdict.roles.time_column else ""
            return f"This holds for later rows{new}: it was tested on {rows}, each later{order} than its training rows."
        if "group" in verdict.split_by:
            return f"This holds for new {group}: it was tested on {rows}, with no group on both sides of a split."
        return f"This holds for new rows like these, from the same period: it was tested on {rows}, split at random."

    def _other_use(self, use: OtherUse) -> str:
        where = (
            f"later dates of {use.column}" if use.split == "time" else f"values of {use.column} that it had not seen"
        )
        whose, usual = ("its", self.judged.score) if use.usual is None else ("a quick model's", use.usual)
        return (
            f"On {where}, {whose} {self.metric} was {number(use.score)}, against {number(usual)} "
            "on random rows. If that is how you will use it, run again with "
            f"--{use.split}-column {shlex.quote(use.column)}."
        )

    def _missed_quantiles(self) -> list[str]:
        if not self.verdict.breakdown:
            return []
        rows, missed = self.verdict.breakdown.overall, []
        for level, covered in rows.at_or_below.items():
            fewest, most = stats.binom.interval(_BY_CHANCE, rows.rows, level)
            if covered * rows.rows < fewest or rows.below[level] * rows.rows > most:
                missed.append(f"{covered:.1%} were at or below the {level:g} quantile")
        return [f"Do not rely on every quantile: of unseen rows, {wording.listed(missed[:3])}."] if missed else []

    def _capped(self) -> list[str]:
        shipped = {each.objective for each in (*self.verdict.members, *self.verdict.centre) if each.capped}
        names = dict.fromkeys([*sorted(shipped), *(n for n in self.dataset.objectives if any(self.dataset.capped(n)))])
        fits = [glossary.objective(name) + " (part of this model)" * (name in shipped) for name in names]
        if not fits:
            return []
        return [f"Still improving at the cap on rounds: {wording.listed(fits)}. A higher --max-rounds may do better."]
