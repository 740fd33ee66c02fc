"""The sentiment model as a scikit-learn classifier."""

from collections.abc import Iterable, Sequence
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, column_or_1d

from yingping import load
from yingping.core.arrays import Floats, Integers
from yingping.core.errors import YingpingError
from yingping.core.folders import SENTENCES
from yingping.core.keys import find, text_keys
from yingping.core.progress import no_progress
from yingping.core.settings import TrainSettings
from yingping.corpus.partition import Partition
from yingping.frames import text_column
from yingping.model.model import Model, bundled_model
from yingping.model.training.examples import Corpus
from yingping.model.training.fine_tuning import starting_model
from yingping.model.training.train import train_model

_SAMPLED_PER_CLASS = 200
_VALIDATE_ONE_IN = 6


class LabelError(YingpingError, ValueError):
    """scikit-learn's tools expect a ValueError."""


class SentimentClassifier(ClassifierMixin, BaseEstimator):
    """Texts in, praise or blame out. Before any `fit`, it predicts 1 for praise and 0 for blame.

    Args:
        model: The folder of the model to start from. By default, the bundled one.
        pos_label: The label of praise. By default, the one whose texts the model finds kinder.
        epochs: The most passes over the texts in `fit`. By default, that of `train.epochs`.
        random_state: The seed of `fit`.

    Attributes:
        classes_: The two labels, sorted, as the columns of `predict_proba` are.
        pos_label_: The one of them that is praise.
        model_: The fine-tuned model. Its `save` writes a folder that commands take as `--model`.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        pos_label: Any = None,
        epochs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.model = model
        self.pos_label = pos_label
        self.epochs = epochs
        self.random_state = random_state

    @property
    def classes_(self) -> NDArray[Any]:
        return getattr(self, "_classes", np.array([0, 1]))

    def fit(self, X: Iterable[Any], y: Iterable[Any]) -> Self:
        """Fine-tune the starting model on these labels. An earlier fit is forgotten."""
        texts, labels = _texts(X), column_or_1d(y)
        check_consistent_length(texts, labels)
        if pd.isna(labels).any():
            raise LabelError("Some labels are missing. Leave those rows out.")
        classes = np.unique(labels)
        if len(classes) != 2:
            raise LabelError(
                f"Only binary classification is supported, and y has {len(classes)} classes. "
                "For stars, leave out the threes and give `stars > 3`."
            )
        start = self._starting_model()
        praise = self._praise(start, texts, labels, classes)
        chosen = {"epochs": self.epochs, "seed": self.random_state, "keep": 0}
        settings = TrainSettings.model_validate({k: v for k, v in chosen.items() if v is not None})
        self.model_ = fine_tune(start, texts.tolist(), (labels == praise).astype(np.int8), settings)
        self._classes, self.pos_label_ = classes, praise
        return self

    def predict_proba(self, X: Iterable[Any]) -> Floats:
        """Assumes that the classes are equally common. A missing text gets even chances."""
        model = getattr(self, "model_", None) or self._starting_model()
        praise = model.p_positive(_texts(X))[:, None]
        return np.where(self.classes_ == getattr(self, "pos_label_", 1), praise, 1 - praise)

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        predicted: NDArray[Any] = self.classes_[self.predict_proba(X).argmax(axis=1)]
        return predicted

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.classifier_tags.multi_class = tags.input_tags.two_d_array = False
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        return tags

    def _starting_model(self) -> Model:
        return bundled_model() if self.model is None else load(self.model)

    def _praise(
        self, model: Model, texts: NDArray[Any], labels: NDArray[Any], classes: NDArray[Any]
    ) -> Any:
        if self.pos_label is not None:
            if self.pos_label not in classes.tolist():
                raise LabelError(f"pos_label is {self.pos_label!r}, and y has {classes.tolist()}.")
            return self.pos_label
        # Their order does not tell: 好评 sorts before 差评, and `good` after `bad`.
        samples = (texts[labels == label][:_SAMPLED_PER_CLASS] for label in classes)
        return classes[np.argmax([model.p_positive(sample).mean() for sample in samples])]


def fine_tune(
    base: Model, texts: Sequence[str], labels: Integers, settings: TrainSettings
) -> Model:
    """A copy of `base`, trained on labels of 0 and 1. A sixth of them stop and calibrate it."""
    if min(np.sum(labels == 0), np.sum(labels == 1)) < 2:
        raise YingpingError("Fitting needs at least two positive and two negative texts.")
    normalised, inputs = base.read_inputs(texts)
    keys = text_keys(normalised)
    held, is_met = np.zeros(len(texts), bool), find(base.trained_keys, keys) >= 0
    for label in (0, 1):
        rows = np.flatnonzero(labels == label)
        unmet_first = rows[np.lexsort((keys[rows], is_met[rows]))]
        held[unmet_first[: ceil(len(rows) / _VALIDATE_ONE_IN)]] = True
    # The polarity MHMM has seen these reviews' ratings, and would give them away.
    inputs.polarity[inputs.per_item(is_met)] = 0
    ones, never = np.ones(len(texts)), np.zeros(len(texts), bool)
    films, stars = np.full(len(texts), None), ones * np.nan
    partition = Partition(
        films, keys, labels, stars, ones, never, ~held, held, never, never, is_corrected=~never
    )
    model = starting_model(base, base.hmm, base.polarity)
    corpus, sentences = Corpus(inputs, texts, normalised, partition), SENTENCES.read_text("utf-8")
    with TemporaryDirectory() as folder:
        train_model(model, corpus, sentences, settings, Path(folder, "checkpoint"), no_progress)
    return model


def _texts(given: Iterable[Any]) -> NDArray[np.object_]:
    return np.asarray(text_column(given).fillna(""), object)
