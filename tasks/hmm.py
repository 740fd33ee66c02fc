"""Fit A, B and π to the training side's pairs, rated or not."""

from storage.shards import read_shards, read_table, shard_paths
from tasks.engine.job import Job, Summary
from tasks.sides import Sides
from yingping.hmm.baum_welch import fit_hmm
from yingping.hmm.observations import OTHER_RELATION, Observations
from yingping.pairs import Pairs


def build(job: Job) -> Summary:
    met: set[str] = set()
    for path in shard_paths(job.input("pairs")):
        met.update(
            read_table(path, ["relation"])[0].combine_chunks().flatten().unique().to_pylist()
        )
    relations = [OTHER_RELATION, *sorted(met)]
    train = Sides.read(job.input("split")).train
    observations = Observations.join(
        Observations.of(pairs, relations).take(train[rows])
        for rows, pairs in read_shards(Pairs, job.input("pairs"))
    )

    hmm, objective = fit_hmm(observations, relations, job.settings.hmm, job.progress)

    hmm.save(job.output)
    return {"states": len(relations), "symbols": hmm.emissions.shape[1], "objective": objective}
