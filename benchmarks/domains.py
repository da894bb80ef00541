"""The targets on which an objective or a metric is defined."""

from enum import Enum

import numpy as np


class Domain(Enum):
    """Each value reads as the end of "needs ..."."""

    REAL = "any target"
    NON_NEGATIVE = "a target of zero or more"
    POSITIVE = "a target above zero"
    NON_ZERO = "a target without zeros"

    def objection(self, name: str, target: np.ndarray) -> str | None:
        """Why `name` does not apply to this target, or None if it does.

        >>> Domain.POSITIVE.objection("gamma", np.array([0.0, 1.0, 2.0]))
        'gamma needs a target above zero (1 of 3 rows are outside that)'
        """
        if self is Domain.REAL:
            return None
        negative = 0 if self is Domain.NON_ZERO else int((target < 0).sum())
        zero = 0 if self is Domain.NON_NEGATIVE else int((target == 0).sum())
        if negative + zero == 0:
            return None
        return f"{name} needs {self.value} ({negative + zero:,} of {len(target):,} rows are outside that)"
