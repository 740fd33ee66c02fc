"""word2vec over the training texts."""

from collections.abc import Iterable

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from yingping.columns import Floats
from yingping.progress import Progress, no_progress
from yingping.settings import VectorSettings

_MIN_COUNT = 2
_ENCODER_WIDTH = 64
# word2vec learns little from fewer words than this, so a small corpus is read more often.
_WORDS_TO_READ = 2_000_000
_MOST_EPOCHS = 30


class _Reporter(CallbackAny2Vec):
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.done = 0

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.done += 1
        self.progress("word2vec", self.done, model.epochs)


def train_vectors(
    texts: Iterable[list[str]], settings: VectorSettings, progress: Progress = no_progress
) -> tuple[list[str], Floats]:
    """Words, commonest first, and their vectors. `texts` is read once for each epoch."""
    # One worker, because several would update the vectors in an order that never repeats.
    model = Word2Vec(
        vector_size=settings.width, sg=1, window=4, negative=5, sample=2e-4, alpha=0.05,
        min_count=_MIN_COUNT, max_final_vocab=settings.max_words, workers=1, seed=0,
    )  # fmt: skip
    model.build_vocab(texts)
    if not model.wv.index_to_key:
        return [], np.zeros((0, settings.width), np.float32)
    wanted = min(_WORDS_TO_READ // model.corpus_total_words, _MOST_EPOCHS)
    model.train(
        texts,
        total_examples=model.corpus_count,
        epochs=max(settings.epochs, wanted),
        callbacks=[_Reporter(progress)],
    )
    # Skip-gram's vectors share a large common part, which says nothing about any word.
    vectors = model.wv.vectors - model.wv.vectors.mean(axis=0)
    words, vectors = list(model.wv.index_to_key), vectors / (vectors.std() or 1)
    if settings.encoder:
        from yingping.encoder import encode_words

        encoded = encode_words(words, settings.encoder, _ENCODER_WIDTH, progress)
        vectors = np.hstack([vectors, encoded.numpy()])
    return words, vectors
