"""word2vec over the training texts."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from yingping.core.arrays import Floats
from yingping.core.progress import Progress, no_progress
from yingping.core.settings import VectorSettings

_MIN_COUNT = 2
_ENCODER_WIDTH = 64
# word2vec learns little from fewer words than this, so a small corpus is read more often.
_WORDS_TO_READ = 2_000_000
_MOST_EPOCHS = 30
_TEXTS_PER_REPORT = 5000


class _Reporter(CallbackAny2Vec):
    """The texts, reporting as they are read, so that a long epoch can be interrupted."""

    def __init__(self, texts: Iterable[list[str]], progress: Progress, epochs: int) -> None:
        self.texts, self.progress, self.epochs = texts, progress, epochs
        self.done = 0

    def __iter__(self) -> Iterator[list[str]]:
        # gensim reads on a thread of its own, and would wait for ever if that one raised.
        # The epoch ends here instead, and the report at its end raises.
        with suppress(KeyboardInterrupt):
            for number, text in enumerate(self.texts):
                if number % _TEXTS_PER_REPORT == 0:
                    self.progress("word2vec", self.done, self.epochs)
                yield text

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.done += 1
        self.progress("word2vec", self.done, self.epochs)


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
    epochs = max(settings.epochs, wanted)
    # A new activity is logged, which needs this thread's context and not gensim's.
    progress("word2vec", 0, epochs)
    reporter = _Reporter(texts, progress, epochs)
    model.train(reporter, total_examples=model.corpus_count, epochs=epochs, callbacks=[reporter])
    # Skip-gram's vectors share a large common part, which says nothing about any word.
    vectors = model.wv.vectors - model.wv.vectors.mean(axis=0)
    words, vectors = list(model.wv.index_to_key), vectors / (vectors.std() or 1)
    if settings.encoder:
        from yingping.core.encoder import encode_words

        encoded = encode_words(words, settings.encoder, _ENCODER_WIDTH, progress)
        vectors = np.hstack([vectors, encoded.numpy()])
    return words, vectors
