"""Fit A, B and π to the training side's pairs, rated or not, or refine a trained model's."""

from storage.artifacts import Artifact
from storage.shards import read_shards, read_table, shard_paths
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition, trained_keys
from yingping.hmm.mhmm import Hmm
from yingping.hmm.observations import OTHER_RELATION, Observations
from yingping.parser.pairs import Pairs


def _load_libraries() -> None:
    import yingping.hmm.baum_welch  # noqa: F401


@stage("hmm", sources=("base_model",), settings=("hmm",), load=_load_libraries)
def fit_hmm(job: Job, pairs: Artifact, split: Artifact) -> Summary:
    from yingping.hmm import baum_welch

    folder, settings = job.sources.base_model, job.settings.hmm
    base = Hmm.load(folder) if folder and (folder / "hmm.safetensors").exists() else None
    relations, met = base.relations if base else _relations(pairs), trained_keys(folder)
    learned = read_partition(split).to_learn(met)
    observations = Observations.join(
        Observations.of(shard, relations).take(learned[rows])
        for rows, shard in read_shards(Pairs, pairs.folder)
    )

    if base:
        hmm, objective = baum_welch.refine_hmm(base, len(met), observations, settings, job.progress)
    else:
        hmm, objective = baum_welch.fit_hmm(observations, relations, settings, job.progress)

    hmm.save(job.output)
    return {"states": len(relations), "symbols": hmm.emissions.shape[1], "objective": objective}


def _relations(pairs: Artifact) -> list[str]:
    met: set[str] = set()
    for path in shard_paths(pairs.folder):
        met.update(
            read_table(path, ["relation"])[0].combine_chunks().flatten().unique().to_pylist()
        )
    return [OTHER_RELATION, *sorted(met)]
