"""One day's share against the days before it, allowing for how much ordinary days differ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaln, gammaln

from yingping.core.arrays import Integers

WEEK = 7
HISTORY = 28
"""A baseline, and the estimate of daily variation, reach back at most this many days."""
FEWEST_ON_A_DAY = 20
FEWEST_IN_A_BASELINE = 30
_FEWEST_IN_A_WEEK = 50
_AMPLE_BASELINE = 200
# This is a grid of daily standard deviations on the scale 2 asin √p: 0.05 is 2.5 points at 50%.
_VARIATIONS = np.geomspace(0.01, 0.5, 60)
_LOG_PRIOR = -0.5 * (np.log(_VARIATIONS / 0.045) / 0.9) ** 2
# This density floor keeps one past turn from being taken for high daily variation.
_STEP_DENSITY = 0.02


@dataclass(frozen=True)
class Shift:
    count: int
    total: int
    count_before: int
    total_before: int
    days_before: int
    p_higher: float
    """The chance that an ordinary day has a share at least this high."""

    @property
    def share(self) -> float:
        return self.count / self.total

    @property
    def share_before(self) -> float:
        return self.count_before / self.total_before

    @property
    def change(self) -> float:
        return self.share - self.share_before

    @property
    def p_value(self) -> float:
        """Give the one-sided p-value, in the direction of the change."""
        return self.p_higher if self.change > 0 else 1 - self.p_higher


@dataclass(frozen=True)
class DailyShare:
    """Both arrays are indexed by age: 0 is the day that is judged, and 1 the day before."""

    counts: Integers
    totals: Integers

    def shift(self, age: int = 0, days: int | None = None) -> Shift | None:
        """Compare a day with the `days` before it: by default a week, or more if reviews are few.

        Return None if there are too few reviews to compare.
        """
        if self.totals[age] < FEWEST_ON_A_DAY:
            return None
        if days is None:
            reached = np.cumsum(self.totals[age + 1 : age + 1 + HISTORY])
            days = max(WEEK, int(np.searchsorted(reached, min(_AMPLE_BASELINE, reached[-1]))) + 1)
            if reached[-1] < FEWEST_IN_A_BASELINE:
                return None
        return self._compared(slice(age, age + 1), slice(age + 1, age + 1 + days))

    def weekly_shift(self, oldest: int) -> Shift | None:
        """Compare the last week with the days before it, back to the age `oldest`."""
        week, before = slice(WEEK), slice(WEEK, oldest + 1)
        fewest = min(self.totals[week].sum(), self.totals[before].sum())
        return self._compared(week, before) if fewest >= _FEWEST_IN_A_WEEK else None

    def _compared(self, now: slice, before: slice) -> Shift:
        count, count_before = int(self.counts[now].sum()), int(self.counts[before].sum())
        total, total_before = int(self.totals[now].sum()), int(self.totals[before].sum())
        # The variance sums each day's variation, by its weight, and the baseline's sampling error.
        parts = np.append(self.totals[now] / total, self.totals[before] / total_before)
        variance = self._variance * np.sum(parts**2) + 1 / total_before
        usual = (count_before + 0.5) / (total_before + 1)
        p_higher = upper_tail(count, total, usual, max(1 / variance - 1, 1))
        spanned = int(np.flatnonzero(self.totals[before])[-1]) + 1
        return Shift(count, total, count_before, total_before, spanned, p_higher)

    @cached_property
    def _variance(self) -> float:
        """Estimate the daily variance, as a posterior median, from earlier day-to-day steps."""
        counts, totals = (each[1 : 1 + HISTORY] for each in (self.counts, self.totals))
        counts, totals = counts[totals >= 10], totals[totals >= 10]
        # Anscombe's transform gives every share the sampling variance 1 / (n + 1/2).
        steps = np.diff(2 * np.arcsin(np.sqrt((counts + 0.375) / (totals + 0.75))))
        sampling = 1 / (totals + 0.5)
        variances = sampling[1:] + sampling[:-1] + 2 * _VARIATIONS[:, None] ** 2
        densities = np.exp(-0.5 * steps**2 / variances) / np.sqrt(2 * np.pi * variances)
        log_posterior = _LOG_PRIOR + np.log(densities + _STEP_DENSITY).sum(axis=1)
        mass = np.cumsum(np.exp(log_posterior - log_posterior.max()))
        return float(_VARIATIONS[np.searchsorted(mass, mass[-1] / 2)] ** 2)


def upper_tail(count: int, total: int, mean: float, precision: float) -> float:
    """Give the beta-binomial mid-p value, which holds even for small days and rare events."""
    a, b, k = mean * precision, (1 - mean) * precision, np.arange(count, total + 1)
    ways = gammaln(total + 1) - gammaln(k + 1) - gammaln(total - k + 1)
    chances = np.exp(ways + betaln(k + a, total - k + b) - betaln(a, b))
    return float(np.clip(chances.sum() - chances[0] / 2, 0, 1))
