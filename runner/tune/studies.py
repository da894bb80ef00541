"""One Optuna study per tuning metric. They take turns to propose, and each hears of every trial."""

from collections.abc import Mapping, Sequence

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution

from benchmarks.objectives.base import Range
from benchmarks.records import Params

PORTFOLIO = "portfolio"


def distributions(space: Mapping[str, Range]) -> dict[str, BaseDistribution]:
    """The space in Optuna's terms."""
    return {
        name: IntDistribution(int(limits.low), int(limits.high), log=limits.log)
        if limits.integer
        else FloatDistribution(limits.low, limits.high, log=limits.log)
        for name, limits in space.items()
    }


class Studies:
    """Proposes the portfolio, then whatever TPE makes of the results."""

    def __init__(self, names: Sequence[str], space: Mapping[str, Range], portfolio: list[Params], seed: int) -> None:
        self._space, self._portfolio, self._told = distributions(space), portfolio, 0
        self._asked: tuple[str, optuna.Trial] | None = None
        optuna.logging.get_logger("optuna.storages._in_memory").setLevel(optuna.logging.WARNING)
        optuna.logging.get_logger("optuna.study.study").setLevel(optuna.logging.WARNING)
        # The portfolio stands in for TPE's random start. Studies that shared a seed would propose alike.
        self._studies = {
            name: optuna.create_study(sampler=optuna.samplers.TPESampler(n_startup_trials=1, seed=seed + offset))
            for offset, name in enumerate(names)
        }

    def ask(self) -> tuple[str, Params]:
        """Who proposes the next trial, and its parameters."""
        turn = self._told - len(self._portfolio)
        if turn < 0:
            return PORTFOLIO, self._portfolio[self._told]
        name = list(self._studies)[turn % len(self._studies)]
        self._asked = name, self._studies[name].ask(self._space)
        return name, self._asked[1].params

    def tell(self, params: Params, scores: Mapping[str, float]) -> None:
        """Give every study its own score of the trial."""
        for name, study in self._studies.items():
            # Rounded, so that noise in the last digits cannot reorder two equal trials.
            score = float(f"{scores[name]:.10g}")
            if self._asked and self._asked[0] == name:
                study.tell(self._asked[1], score)
            else:
                study.add_trial(optuna.trial.create_trial(params=params, distributions=self._space, value=score))
        self._told += 1
