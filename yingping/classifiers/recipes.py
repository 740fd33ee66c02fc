"""What each named network reads. A new one is an entry here and a value of `train.model`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    words: Literal["word2vec", "triples", "random"] | None = None
    characters: bool = False
    gamma: Literal["paper", "spread"] | None = None
    polarity: bool = False
    ngrams: bool = False
    """Whether character n-grams get a vote beside the network's."""

    @property
    def reads_pairs(self) -> bool:
        return self.polarity or self.gamma is not None


RECIPES = {
    "default": Recipe("word2vec", characters=True, gamma="spread", polarity=True, ngrams=True),
    "no-mhmm": Recipe("word2vec", characters=True, ngrams=True),
    "polarity": Recipe(polarity=True),
    "mhmm": Recipe(gamma="paper"),
    "word2vec": Recipe("word2vec"),
    "triples": Recipe("triples"),
    "random": Recipe("random"),
}
