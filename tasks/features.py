"""Materialise MHMM features: formula 2 for each symbol, and polarity features for each pair."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from storage.artifacts import Artifact
from storage.shards import (
    MANY_SHARDS,
    read_shard,
    read_shards,
    shard_paths,
    shard_rows,
    to_table,
    write_table,
)
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition, trained_keys
from yingping.core.arrays import Integers
from yingping.hmm.features import featurise_out_of_fold
from yingping.hmm.mhmm import Hmm
from yingping.hmm.observations import Observations
from yingping.hmm.polarity import PolarityHmm
from yingping.parser.pairs import Pairs

_POLARITY = "polarity.safetensors"


def _load_libraries() -> None:
    import yingping.hmm.folds  # noqa: F401


@stage("features", sources=("base_model",), settings=("features",), load=_load_libraries)
def featurise(job: Job, pairs: Artifact, split: Artifact, fitted: Artifact) -> Summary:
    from yingping.hmm.folds import NO_FOLD, fit_without_each_fold, folds_of

    settings, partition, base = job.settings.features, read_partition(split), job.sources.base_model
    hmm, met, prior = Hmm.load(fitted.folder), trained_keys(base), None
    if base and (base / _POLARITY).exists() and not partition.holds(met):
        prior = PolarityHmm.load(base / _POLARITY)
    folds = folds_of(partition, partition.to_learn(met), settings)
    observations = Observations.join(
        Observations.of(shard, hmm.relations) for _, shard in read_shards(Pairs, pairs.folder)
    )

    job.scratch.mkdir(exist_ok=True)
    fits = {fold: job.scratch / f"without-{fold}.safetensors" for fold in range(settings.folds)}
    fits[NO_FOLD] = job.output / _POLARITY
    for fold, fit in fit_without_each_fold(
        observations, partition, folds, len(hmm.relations), settings, job.progress
    ):
        (prior.plus(fit) if prior else fit).save(fits[fold])

    calls = [
        (path, folds[shard_rows(index)], fitted.folder, tuple(fits.items()), job.output)
        for index, path in enumerate(shard_paths(pairs.folder))
    ]
    job.map(feature_shard, calls, is_light=len(calls) < MANY_SHARDS)
    _write_formula_2(hmm, job.output / "gamma.parquet")
    return {"pairs": len(observations.head), "folds": settings.folds}


def feature_shard(
    pairs: Path, folds: Integers, hmm: Path, fits: tuple[tuple[int, Path], ...], output: Path
) -> None:
    features = featurise_out_of_fold(read_shard(Pairs, pairs), folds, *_load(hmm, fits))
    write_table(output / pairs.name, to_table(features, {"fold": folds}))


@lru_cache(maxsize=1)
def _load(hmm: Path, fits: tuple[tuple[int, Path], ...]) -> tuple[Hmm, dict[int, PolarityHmm]]:
    return Hmm.load(hmm), {fold: PolarityHmm.load(path) for fold, path in fits}


def _write_formula_2(hmm: Hmm, path: Path) -> None:
    """A row for each symbol. Repeating it for each pair would take 400 bytes a pair."""
    vectors = {"gamma": hmm.gamma(slice(None)), "mhmm": hmm.paper_vectors(slice(None))}
    columns = {
        name: pa.FixedSizeListArray.from_arrays(values.ravel(), len(hmm.relations))
        for name, values in vectors.items()
    }
    table = pa.table({"symbol": np.arange(hmm.emissions.shape[1], dtype=np.int32), **columns})
    write_table(path, table, use_dictionary=False, compression="snappy", row_group_size=None)
