import numpy as np

from tests import corpus
from yingping.core.settings import VectorSettings
from yingping.model.training.vectors import train_vectors
from yingping.parser.reader import Reader

TEXTS = Reader().cut([review["text"] for review in corpus.invented_reviews()]).sentences()


def test_an_encoders_vectors_join_those_of_word2vec(tiny_bert):
    words, plain = train_vectors(TEXTS, VectorSettings(width=8))
    _, joined = train_vectors(TEXTS, VectorSettings(width=8, encoder=str(tiny_bert)))
    assert joined.shape == (len(words), 8 + 64)
    np.testing.assert_array_equal(joined[:, :8], plain)
    assert len(np.unique(joined[:, 8:], axis=0)) == len(words)


def test_texts_that_repeat_no_word_give_no_vectors():
    words, vectors = train_vectors([["好看"], ["难看"]], VectorSettings(width=8))
    assert (words, vectors.shape) == ([], (0, 8))
