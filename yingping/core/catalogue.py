"""Every classifier, by name. A new network is one entry here."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Design:
    """What a classifier reads."""

    title: str
    words: Literal["word2vec", "triples", "random"] | None = None
    characters: bool = False
    gamma: Literal["paper", "spread"] | None = None
    polarity: bool = False
    ngrams: bool = False
    """Whether character n-grams get a vote."""
    is_network: bool = True

    @property
    def reads_pairs(self) -> bool:
        return self.polarity or self.gamma is not None


CLASSIFIERS = {
    "svm": Design("Mean word2vec, SVM", "word2vec", is_network=False),
    "word2vec": Design("word2vec, network", "word2vec"),
    "triples": Design("Means of three words, network", "triples"),
    "mhmm": Design("MHMM (formula 2), network", gamma="paper"),
    "random": Design("Random vectors, network", "random"),
    "polarity": Design("Polarity MHMM alone, network", polarity=True),
    "default": Design(
        "Default model", "word2vec", characters=True, gamma="spread", polarity=True, ngrams=True
    ),
    "no-mhmm": Design("Default without MHMM features", "word2vec", characters=True, ngrams=True),
    "ngrams": Design("Character n-grams", ngrams=True, is_network=False),
}
NETWORKS = [name for name, design in CLASSIFIERS.items() if design.is_network]
