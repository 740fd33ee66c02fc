"""Fit the HMM: start from the parser's labels or a fitted HMM, then refine by Baum-Welch."""

from typing import Any

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from scipy import sparse
from scipy.special import xlogy

from yingping.core.arrays import Floats, Integers, bounds_of, consecutive_batches, time_major
from yingping.core.keys import Keys
from yingping.core.progress import Progress, no_progress
from yingping.core.settings import HmmSettings
from yingping.core.threads import limited_threads
from yingping.hmm.mhmm import Hmm
from yingping.hmm.observations import Observations, choose_symbols, symbols_of

_TRANSITION_PSEUDO_COUNT = 0.1
# Enough rows for fast matrix products, and few enough for their arrays to stay in cache.
_PAIRS_PER_BATCH = 6000


class BatchedHMM(CategoricalHMM):
    """hmmlearn's model, with an E-step that takes many sequences through each matrix product."""

    progress: Progress = staticmethod(no_progress)
    state_counts: Floats

    def run(self, symbols: Integers, lengths: Integers, passes: int, progress: Progress) -> None:
        self.progress = progress
        self.n_iter = self.monitor_.n_iter = passes
        self.fit(symbols[:, None], lengths)

    def fitted(self, relations: list[str], keys: Keys, prior_visits: Floats | float) -> Hmm:
        frequency = _normalised(self.state_counts + prior_visits)
        parameters = self.startprob_, self.transmat_, self.emissionprob_, frequency
        return Hmm(relations, keys, *(np.ascontiguousarray(p, np.float32) for p in parameters))

    def _init(self, X: Integers, lengths: Integers | None = None) -> None:
        """Parameters are set already. hmmlearn's own would count B's zeros and log a warning."""

    def _do_estep(self, X: Integers, lengths: Integers) -> tuple[dict[str, Any], float]:
        stats = self._initialize_sufficient_statistics()
        emissions = np.ascontiguousarray(self.emissionprob_.T)
        seen = np.zeros_like(emissions)
        starts = bounds_of(lengths)[:-1]
        by_length = np.argsort(lengths, kind="stable")
        log_likelihood = 0.0
        for batch in consecutive_batches(lengths[by_length].tolist(), _PAIRS_PER_BATCH):
            rows = by_length[batch]
            bounds = bounds_of(lengths[rows])
            order, steps = time_major(bounds)
            symbols = X[order + np.repeat(starts[rows] - bounds[:-1], lengths[rows])[order], 0]
            posteriors, scales = self._forward_backward(emissions[symbols], steps, stats)
            distinct, groups = np.unique(symbols, return_inverse=True)
            members = (np.ones(len(symbols)), groups, np.arange(len(symbols) + 1))
            seen[distinct] += sparse.csc_array(members) @ posteriors
            log_likelihood += float(np.log(scales).sum())
        stats["trans"] *= self.transmat_
        stats["obs"], stats["nobs"] = seen.T, len(lengths)
        self.state_counts = seen.sum(axis=0)
        self.progress("Baum-Welch", self.monitor_.iter + 1, self.n_iter)
        return stats, log_likelihood

    def _forward_backward(
        self, likelihood: Floats, steps: list[slice], stats: dict[str, Any]
    ) -> tuple[Floats, Floats]:
        """Posteriors and scaling factors. `likelihood` is [pair, state], and is overwritten."""
        alpha = np.empty_like(likelihood)
        scales = np.empty(len(likelihood))
        ones = np.ones(self.n_components)
        for before, step in zip([None, *steps], steps, strict=False):
            now = alpha[step]
            if before is None:
                now[:] = self.startprob_
            else:
                np.matmul(alpha[before][: len(now)], self.transmat_, out=now)
            now *= likelihood[step]
            scales[step] = now @ ones
            now *= (1 / scales[step])[:, None]
        likelihood *= (1 / scales)[:, None]
        # Going back, `likelihood` gathers beta, and `alpha` becomes the posterior.
        for step, after in zip(steps[-2::-1], steps[:0:-1], strict=True):
            message = likelihood[after]
            continuing = slice(step.start, step.start + len(message))
            stats["trans"] += alpha[continuing].T @ message
            beta = message @ self.transmat_.T
            alpha[continuing] *= beta
            likelihood[continuing] *= beta
        stats["start"] += alpha[steps[0]].sum(axis=0)
        return alpha, scales

    def _compute_lower_bound(self, curr_logprob: float) -> float:
        """Add the log priors. With pseudo-counts, EM raises the posterior, not the likelihood."""
        priors = (
            (self.startprob_prior, self.startprob_),
            (self.transmat_prior, self.transmat_),
            (self.emissionprob_prior, self.emissionprob_),
        )
        return curr_logprob + sum(float(xlogy(prior - 1, p).sum()) for prior, p in priors)


def from_labels(
    model_class: Any, symbols: Integers, observations: Observations, shape: tuple[int, int]
) -> Any:
    """An hmmlearn model of [states, symbols] whose parameters count the parser's labels."""
    states, symbol_count = shape
    # Each state may always emit its bare relation, so no state and no symbol is impossible.
    emission_pseudo_counts = np.eye(states, symbol_count)
    model = model_class(
        n_components=states,
        n_features=symbol_count,
        startprob_prior=1 + _TRANSITION_PSEUDO_COUNT,
        transmat_prior=1 + _TRANSITION_PSEUDO_COUNT,
        emissionprob_prior=1 + emission_pseudo_counts,
        init_params="",
        implementation="scaling",
        tol=-np.inf,
    )
    labels = observations.relation.astype(np.int64)
    firsts = observations.bounds[:-1]
    follows = np.delete(np.arange(len(labels)), firsts)
    starts = np.bincount(labels[firsts], minlength=states)
    transitions = _table(labels[follows - 1], labels[follows], (states, states))
    model.startprob_ = _normalised(starts + _TRANSITION_PSEUDO_COUNT)
    model.transmat_ = _normalised(transitions + _TRANSITION_PSEUDO_COUNT)
    model.emissionprob_ = _normalised(_table(labels, symbols, shape) + emission_pseudo_counts)
    return model


@limited_threads()
def fit_hmm(
    observations: Observations,
    relations: list[str],
    settings: HmmSettings,
    progress: Progress = no_progress,
) -> tuple[Hmm, list[float]]:
    """The model, and Baum-Welch's objective before each pass."""
    observations = observations.take(observations.lengths > 0)
    keys = choose_symbols(observations, settings.min_count, settings.max_symbols)
    states = len(relations)
    symbols = symbols_of(observations, keys, states)
    model = from_labels(BatchedHMM, symbols, observations, (states, states + len(keys)))
    model.state_counts = np.bincount(observations.relation, minlength=states)
    if settings.iterations and len(symbols):
        model.run(symbols, observations.lengths, settings.iterations, progress)
    return model.fitted(relations, keys, 1.0), list(model.monitor_.history)


@limited_threads()
def refine_hmm(
    base: Hmm, reviews: int, observations: Observations, settings: HmmSettings, progress: Progress
) -> tuple[Hmm, list[float]]:
    """Baum-Welch from `base`, whose states and symbols stay.

    Its parameters are also the prior, with the weight of the `reviews` that it was fitted to. So
    a few new reviews move it a little, and the network can still read its features.
    """
    observations = observations.take(observations.lengths > 0)
    if not (settings.iterations and len(observations)):
        return base, []
    model = BatchedHMM(len(base.relations), init_params="", implementation="scaling", tol=-np.inf)
    model.n_features = base.emissions.shape[1]
    model.startprob_, model.transmat_, model.emissionprob_ = (
        _normalised(each.astype(float)) for each in (base.start, base.transitions, base.emissions)
    )
    visits = base.frequency * reviews * observations.lengths.mean()
    model.startprob_prior = 1 + reviews * model.startprob_
    model.transmat_prior = 1 + visits[:, None] * model.transmat_
    model.emissionprob_prior = 1 + visits[:, None] * model.emissionprob_
    model.run(base.symbols(observations), observations.lengths, settings.iterations, progress)
    return model.fitted(base.relations, base.symbol_keys, visits), list(model.monitor_.history)


def _table(rows: Integers, columns: Integers, shape: tuple[int, int]) -> Integers:
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def _normalised(counts: Floats) -> Floats:
    result: Floats = counts / counts.sum(axis=-1, keepdims=True)
    return result
