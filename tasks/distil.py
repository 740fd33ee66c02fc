"""Have the teacher label training reviews, for the network to learn from beside their stars."""

import numpy as np
import pyarrow as pa
from safetensors.numpy import load_file

from storage.artifacts import Artifact
from storage.atomic import replacing
from storage.shards import read_table, shard_path, write_table
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition, texts_of
from tasks.outputs.soft_labels import label_table, write_soft_labels
from yingping.core.threads import idle_cores, limited_threads
from yingping.corpus.marks import aspects_of, read_marked_reviews, sides_of

_REVIEWS_PER_CHECKPOINT = 5000


@stage("distil", sources=("teacher_encoder", "clause_labels"), settings=("distil",))
def distil(job: Job, cleaned: Artifact, split: Artifact, taught: Artifact) -> Summary:
    from yingping.core.training import loading
    from yingping.model.teacher.choosing import labelling_rows, marked_rows
    from yingping.model.teacher.network import LONGEST_TEXT, Labels, Teacher

    partition, tuned_on = read_partition(split), load_file(taught / "tuned_on.safetensors")
    originals, texts = texts_of(cleaned, None), texts_of(cleaned, None, "normalised")
    marked = marked_rows(originals, partition, read_marked_reviews(job.sources.clause_labels))
    is_readable = partition.train & (np.fromiter(map(len, originals), int) <= LONGEST_TEXT)
    is_readable[list(marked)] = False
    readable, count = np.flatnonzero(is_readable), job.settings.distil.reviews
    rows = labelling_rows(texts, partition, tuned_on["rows"], readable, count)
    with loading():
        teacher = Teacher.load(taught / "teacher.safetensors", job.sources.teacher_encoder or "")

    marks = [mark for own in marked.values() for mark in own]
    given = Labels(
        np.full((len(marked), 5), np.nan, np.float32), sides_of(marks), aspects_of(marks)
    )
    tables = [label_table(list(marked), originals, *given)]
    for index, start in enumerate(range(0, len(rows), _REVIEWS_PER_CHECKPOINT)):
        if not (finished := shard_path(job.scratch, index)).exists():
            part = rows[start : start + _REVIEWS_PER_CHECKPOINT].tolist()
            with limited_threads(idle_cores()):
                labels = teacher.label([originals[row] for row in part])
            with replacing(finished) as partial:
                write_table(partial, label_table(part, originals, *labels))
        tables.append(read_table(finished).cast(tables[0].schema))
        job.progress("The teacher labels reviews", start + len(tables[-1]), len(rows))

    write_soft_labels(job.output, len(texts), pa.concat_tables(tables), **tuned_on)
    return {"labelled": len(rows)}
