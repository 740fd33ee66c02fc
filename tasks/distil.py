"""Have the teacher label training reviews, for the network to learn from beside their stars."""

import shutil

import numpy as np

from storage.artifacts import Artifact
from storage.atomic import replacing
from storage.shards import read_shards, shard_path
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition, texts_of
from tasks.teach import WEIGHTS
from yingping.core.arrays import Flags
from yingping.core.threads import idle_cores, limited_threads
from yingping.corpus.labels import balanced_weights
from yingping.corpus.marks import read_marked_reviews, read_target_labels
from yingping.corpus.partition import Partition
from yingping.text.clauses import Clauses
from yingping.text.words import Words


@stage("distil", ("teacher_encoder", "clause_labels", "target_labels"), settings=("distil",))
def distil(
    job: Job, cleaned: Artifact, split: Artifact, parses: Artifact, taught: Artifact
) -> Summary:
    from safetensors.torch import load_file

    from tasks.outputs.soft_labels import write_soft_labels
    from yingping.core.training import best_device, loading
    from yingping.model.teacher.network import MOST_TOKENS, Teacher
    from yingping.model.teacher.tune import given_labels
    from yingping.model.training.soft_labels import SoftLabels

    partition, texts = read_partition(split), texts_of(cleaned, None)
    marks = read_marked_reviews(job.sources.clause_labels)
    targets = read_target_labels(job.sources.target_labels)
    is_drawn = _drawn(partition, job.settings.distil.reviews)
    knows_links = taught.summary["labelled_by_target"] > 0
    has_one_star = (partition.stars == 1) & ~partition.is_doubtful

    def label(rows: slice, words: Words) -> SoftLabels:
        clauses = Clauses.of(texts[rows])
        tokens = teacher.tokens(words, clauses)
        chosen = is_drawn[rows] & (tokens.lengths <= MOST_TOKENS)
        bounds = clauses.take(chosen).bounds
        outputs = teacher.outputs(tokens.take(chosen), bounds)
        labels = SoftLabels.of_outputs(outputs, bounds, knows_links)
        given = given_labels(texts[rows], words, marks, targets).take(chosen)
        return labels.with_jibes(has_one_star[rows][chosen]).corrected(given).placed(chosen)

    with loading(), limited_threads(idle_cores()):
        teacher = Teacher(job.sources.teacher_encoder or "").to(best_device())
        teacher.load_state_dict(load_file(taught / WEIGHTS))
        for index, (rows, words) in enumerate(read_shards(Words, parses.folder)):
            if not (finished := shard_path(job.scratch, index)).exists():
                with replacing(finished) as partial:
                    write_soft_labels(partial, label(rows, words))
            shutil.copyfile(finished, shard_path(job.output, index))
            job.progress("The teacher labels reviews", rows.start + len(words), len(texts))
    return {"labelled": int(is_drawn.sum())}


def _drawn(partition: Partition, count: int) -> Flags:
    """Sample up to `count` training reviews by weight, favouring the scarce negative ones."""
    weights = np.maximum(balanced_weights(partition.labels, partition.weights), partition.weights)
    turns = np.random.default_rng(0).exponential(size=len(weights)) / weights
    last_turn = np.sort(turns[partition.train])[:count][-1]
    return np.asarray(partition.train & (turns <= last_turn))
