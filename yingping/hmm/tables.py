"""The paper's objects as labelled DataFrames."""

from functools import cached_property

import numpy as np
import pandas as pd

from yingping.core.arrays import Floats
from yingping.core.errors import YingpingError
from yingping.core.keys import word_key
from yingping.frames import item_frame
from yingping.hmm.features import Features, featurise
from yingping.hmm.mhmm import Hmm
from yingping.hmm.observations import Observations
from yingping.hmm.polarity import FEATURES
from yingping.hmm.symbol_names import names_from_words, pair_name
from yingping.model.model import Model, bundled_model
from yingping.parser.pairs import Pairs
from yingping.parser.relations import relation_names
from yingping.text.normalise import is_punctuation, normalise


class HmmTables:
    """Rows and columns are relations, which are the states, and symbols, which stand for pairs."""

    def __init__(self, model: Model | None = None, symbols: pd.Index | None = None) -> None:
        """The default is the bundled model. Without `symbols`, its vocabulary names them."""
        self._model = model = model or bundled_model()
        if model.hmm is None or model.polarity is None:
            raise YingpingError("This model reads no word pairs, so it has no HMM.")
        self._hmm, self._polarity, self._reader = model.hmm, model.polarity, model.reader
        self._states = pd.Index(model.hmm.relations, name="relation")
        if symbols is not None:
            self.symbols = symbols

    def __repr__(self) -> str:
        states, symbols = self._hmm.emissions.shape
        return f"<HmmTables: {states} relations, {symbols:,} symbols>"

    @cached_property
    def symbols(self) -> pd.Index:
        words = [
            word
            for word in self._model.lexicon.words
            if word not in self._reader.stop_words and not is_punctuation(word)
        ]
        return pd.Index(names_from_words(self._hmm, self._polarity, words), name="symbol")

    @property
    def relations(self) -> pd.DataFrame:
        """Each relation's names, the paper's π, and the chance that a text starts with it."""
        names = map(relation_names, self._hmm.relations)
        frame = pd.DataFrame(names, self._states, ["chinese", "english"])
        return frame.assign(pi=self._hmm.frequency, start=self._hmm.start)

    @property
    def A(self) -> pd.DataFrame:
        """P(next relation | relation)."""
        following = self._states.rename("next")
        return pd.DataFrame(self._hmm.transitions, self._states, following, copy=True)

    @property
    def B(self) -> pd.DataFrame:
        """P(symbol | relation)."""
        return pd.DataFrame(self._hmm.emissions, self._states, self.symbols, copy=True)

    @property
    def pi(self) -> pd.DataFrame:
        """Each relation's share of all pairs."""
        return self.relations[["pi"]]

    @property
    def gamma(self) -> pd.DataFrame:
        """γ = (Aᵀβ) ⊙ π, a row for each symbol."""
        return pd.DataFrame(self._hmm.gamma(slice(None)), self.symbols, self._states)

    def emitted(self, relation: str, count: int = 10) -> pd.Series:
        """The symbols that a relation emits most. Give its tag, or its Chinese or English name."""
        state = self._state(relation)
        chances = pd.Series(self._hmm.emissions[state], self.symbols, name=self._states[state])
        return chances[chances > 0].nlargest(count)

    def vector(self, dependent: str, head: str = "", relation: str | None = None) -> pd.DataFrame:
        """A pair's β, γ and MHMM vector. `attrs["symbol"]` says what it backed off to.

        `relation` is needed only if neither word is known.
        """
        words = [normalise(word).text for word in (dependent, head)]
        first, second = (np.array([word_key(word)], np.uint32) for word in words)
        state = np.array([self._state(relation) if relation else 0])
        symbols = self._hmm.symbols(Observations(np.array([0, 1]), first, second, state))
        if symbols[0] < len(self._states) and not relation:
            raise YingpingError(
                f"The HMM has no symbol for {pair_name(*words)} or for either of its words. "
                "Give the pair's relation, which it then backs off to."
            )
        joint = self._hmm.emissions[:, symbols[0]] * self._hmm.frequency
        columns: dict[str, Floats] = {
            "beta": joint / joint.sum(),
            "gamma": self._hmm.gamma(symbols)[0],
            "mhmm": self._hmm.paper_vectors(symbols)[0],
        }
        frame = pd.DataFrame(columns, self._states)
        frame.attrs["symbol"] = self.symbols[symbols[0]]
        return frame

    def features(self, text: str) -> pd.DataFrame:
        """A row for each of a text's pairs, with its symbol and its polarity features."""
        pairs = self._reader.pairs(self._reader.parse([text]))
        features = featurise(pairs, self._hmm, self._polarity)
        return feature_frame(pairs, features, self.symbols).reset_index(drop=True)

    def _state(self, relation: str) -> int:
        for state, tag in enumerate(self._hmm.relations):
            if relation.lower() in (tag.lower(), *relation_names(tag)):
                return state
        raise YingpingError(f"The HMM has no relation {relation}. `.relations` lists them.")


def parameter_frame(hmm: Hmm, symbols: pd.Index) -> pd.DataFrame:
    """A row for each relation, under the column groups `pi`, `A` and `B`."""
    states = pd.Index(hmm.relations, name="relation")
    groups = {
        "pi": pd.DataFrame({"": hmm.frequency}, states),
        "A": pd.DataFrame(hmm.transitions, states, states),
        "B": pd.DataFrame(hmm.emissions, states, symbols),
    }
    return pd.concat(groups, axis=1)


def feature_frame(pairs: Pairs, features: Features, symbols: pd.Index) -> pd.DataFrame:
    """A row for each pair with its symbol and features, indexed by the position of its text."""
    words = item_frame(pairs)[["dependent", "head", "relation"]]
    polarity = dict(
        zip((f"polarity_{name}" for name in FEATURES), features.polarity.T, strict=True)
    )
    return words.assign(symbol=symbols.take(features.symbol), **polarity)
