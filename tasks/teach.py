"""Tune a BERT on the training side: on stars, and then on labelled clauses."""

from safetensors.numpy import save

from storage.artifacts import Artifact
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition, texts_of
from yingping.core.threads import idle_cores, limited_threads
from yingping.corpus.marks import read_marked_reviews, read_marked_sentences


@stage("teach", sources=("teacher_encoder", "teacher_reviews", "clause_labels", "sentences"))
def teach(job: Job, cleaned: Artifact, split: Artifact) -> Summary:
    from yingping.core.training import loading
    from yingping.model.teacher.choosing import marked_rows, tuning_rows
    from yingping.model.teacher.network import Teacher
    from yingping.model.teacher.tune import tune_on_clauses, tune_on_stars

    partition = read_partition(split)
    originals, texts = texts_of(cleaned, None), texts_of(cleaned, None, "normalised")
    rows = tuning_rows(texts, partition, job.sources.teacher_reviews)
    marked = marked_rows(originals, partition, read_marked_reviews(job.sources.clause_labels))
    sentences = read_marked_sentences(job.sources.sentences)

    with loading(), limited_threads(idle_cores()):
        teacher = Teacher(job.sources.teacher_encoder or "")
        first, second = job.scratch / "stars.safetensors", job.scratch / "clauses.safetensors"
        scores = tune_on_stars(teacher, texts, partition, rows, first, job.progress)
        tune_on_clauses(teacher, originals, partition, marked, sentences, second, job.progress)

    teacher.save(job.output / "teacher.safetensors")
    (job.output / "tuned_on.safetensors").write_bytes(save({"rows": rows, "scores": scores}))
    return {"reviews": len(rows), "labelled_by_clause": len(marked)}
