"""Materialise MHMM features: formula 2 for each symbol, and polarity features for each pair."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from storage.artifacts import Artifact
from storage.shards import read_shard, read_shards, shard_paths, shard_rows, to_table, write_table
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition, trained_keys
from yingping.hmm.features import featurise_out_of_fold
from yingping.hmm.mhmm import Hmm
from yingping.hmm.observations import Observations
from yingping.hmm.polarity import PolarityHmm, fit_polarity
from yingping.parser.pairs import Pairs

_POLARITY = "polarity.safetensors"
# Reviews that are not trained on have no fold, and use the fit on all training reviews.
_NO_FOLD = -1


@stage("features", sources=("base_model",), settings=("features",))
def featurise(job: Job, pairs: Artifact, split: Artifact, fitted: Artifact) -> Summary:
    """Compute the features, out of fold for training reviews since polarity fits see labels."""
    from yingping.corpus.split import assign_folds

    settings, partition, base = job.settings.features, read_partition(split), job.sources.base_model
    hmm, met, prior = Hmm.load(fitted.folder), trained_keys(base), None
    if base and (base / _POLARITY).exists() and not partition.holds(met):
        prior = PolarityHmm.load(base / _POLARITY)
    learned, labels, weights = partition.to_learn(met), partition.labels, partition.weights
    folds = np.full(len(learned), _NO_FOLD, np.int8)
    films, keys = partition.films[learned].tolist(), partition.keys[learned]
    folds[learned] = assign_folds(films, keys, labels[learned], settings.folds)
    observations = Observations.join(
        Observations.of(shard, hmm.relations) for _, shard in read_shards(Pairs, pairs.folder)
    )

    fits: dict[int, PolarityHmm] = {}
    for fold in [*range(settings.folds), _NO_FOLD]:
        job.progress("polarity fits", len(fits), settings.folds + 1)
        rows, states = learned & (folds != fold), len(hmm.relations)
        fit = fit_polarity(
            observations.take(rows), labels[rows], weights[rows], states, settings.iterations
        )
        fits[fold] = prior.plus(fit) if prior else fit

    for index, path in enumerate(shards := shard_paths(pairs.folder)):
        job.progress("shards", index, len(shards))
        own = folds[shard_rows(index)]
        features = featurise_out_of_fold(read_shard(Pairs, path), own, hmm, fits)
        write_table(job.output / path.name, to_table(features, {"fold": own}))
    fits[_NO_FOLD].save(job.output / _POLARITY)
    _write_formula_2(hmm, job.output / "gamma.parquet")
    return {"pairs": len(observations.head), "folds": settings.folds}


def _write_formula_2(hmm: Hmm, path: Path) -> None:
    """Write one row for each symbol, since a row for each pair would take 400 bytes a pair."""
    vectors = {"gamma": hmm.gamma(slice(None)), "mhmm": hmm.paper_vectors(slice(None))}
    columns = {
        name: pa.FixedSizeListArray.from_arrays(values.ravel(), len(hmm.relations))
        for name, values in vectors.items()
    }
    table = pa.table({"symbol": np.arange(hmm.emissions.shape[1], dtype=np.int32), **columns})
    write_table(path, table, use_dictionary=False, compression="snappy", row_group_size=None)
