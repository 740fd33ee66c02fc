"""Fit A, B and π to the training side's pairs, rated or not."""

from storage.artifacts import Artifact
from storage.shards import read_shards, read_table, shard_paths
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition
from yingping.hmm.observations import OTHER_RELATION, Observations
from yingping.parser.pairs import Pairs


def _load_libraries() -> None:
    import yingping.hmm.baum_welch  # noqa: F401


@stage("hmm", settings=("hmm",), load=_load_libraries)
def fit_hmm(job: Job, pairs: Artifact, split: Artifact) -> Summary:
    from yingping.hmm import baum_welch

    met: set[str] = set()
    for path in shard_paths(pairs.folder):
        met.update(
            read_table(path, ["relation"])[0].combine_chunks().flatten().unique().to_pylist()
        )
    relations = [OTHER_RELATION, *sorted(met)]
    train = read_partition(split).train
    observations = Observations.join(
        Observations.of(shard, relations).take(train[rows])
        for rows, shard in read_shards(Pairs, pairs.folder)
    )

    hmm, objective = baum_welch.fit_hmm(observations, relations, job.settings.hmm, job.progress)

    hmm.save(job.output)
    return {"states": len(relations), "symbols": hmm.emissions.shape[1], "objective": objective}
