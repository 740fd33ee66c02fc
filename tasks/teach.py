"""Fine-tune a BERT on the training side's stars, and on labelled clauses and targets."""

from storage.artifacts import Artifact
from storage.shards import read_shards
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import read_partition, texts_of
from yingping.core.threads import idle_cores, limited_threads
from yingping.corpus.marks import read_marked_reviews, read_marked_sentences, read_target_labels
from yingping.parser.reader import Reader
from yingping.text.clauses import Clauses
from yingping.text.words import Words

WEIGHTS = "teacher.safetensors"
_FILM_LEAN = 0.5
_DOUBTFUL_WEIGHT = 0.3
_SOURCES = "teacher_encoder", "teacher_reviews", "clause_labels", "target_labels", "sentences"


@stage("teach", sources=_SOURCES)
def teach(job: Job, cleaned: Artifact, split: Artifact, parses: Artifact) -> Summary:
    from yingping.core.training import loading, save_tensors
    from yingping.model.inputs import Inputs
    from yingping.model.teacher.network import MOST_TOKENS, Teacher
    from yingping.model.teacher.tune import given_labels, tune
    from yingping.model.training.examples import Corpus
    from yingping.model.training.soft_labels import SoftLabels

    partition, texts = read_partition(split), texts_of(cleaned, None)
    marks = read_marked_reviews(job.sources.clause_labels)
    targets = read_target_labels(job.sources.target_labels)
    sentences = read_marked_sentences(job.sources.sentences)
    written, checkpoint = list(sentences), job.scratch / "checkpoint.safetensors"

    with loading(), limited_threads(idle_cores()):
        teacher = Teacher(job.sources.teacher_encoder or "")
        tokens, labels = [], []
        for rows, words in read_shards(Words, parses.folder):
            tokens.append(teacher.tokens(words, Clauses.of(texts[rows])))
            labels.append(given_labels(texts[rows], words, marks, targets))
        corpus = Corpus(Inputs.join(tokens), texts, texts, partition, SoftLabels.join(labels))
        corpus.doubtful_weight = _DOUBTFUL_WEIGHT
        is_read = partition.train & (corpus.inputs.lengths <= MOST_TOKENS)
        train, words = corpus.examples(is_read, _FILM_LEAN), Reader().cut(written)
        spelled = teacher.tokens(words, Clauses.of(written))
        examples = train.with_soft(spelled, written, SoftLabels.of_sentences(sentences))
        tune(teacher, examples, job.sources.teacher_reviews, checkpoint, job.progress)

    save_tensors(job.output / WEIGHTS, teacher.state_dict())
    return {
        "reviews": len(train.texts),
        "labelled_by_clause": int((train.soft.clauses.lengths > 0).sum()),
        "labelled_by_target": int(train.soft.has_links.sum()),
    }
