"""How much a word speaks of praise or blame, learned from the stars of the reviews that use it.

An estimate backs off from the word with its target, to the word, its stem, and its characters.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yingping.classifiers.logistic import fit_logistic
from yingping.columns import Flags, Floats, Integers, sigmoid
from yingping.corpus.labels import NO_LABEL, balanced_weights
from yingping.keys import Keys, combine, commonest, find, word_key
from yingping.opinions.grammar import Phrases, Role, unfuse
from yingping.text.words import Words

# The most keys kept at each level, and how many sightings its back-off is worth.
_LEVELS = {
    "character": (4000, 20.0),
    "stem": (28_000, 6.0),
    "pair": (14_000, 8.0),
    "negated": (3000, 6.0),
}
_WELL_KNOWN = 15
_REGRESSION_PULL = 3.0
SIGNALS = (
    "character",
    "stem",
    "pair",
    "regression",
    "modifier",
    "target",
    "clause",
    "if_negated",
    "negated",
)


@dataclass(frozen=True)
class Polarity:
    tables: dict[str, NDArray[Any]]
    """For each level, sorted `.keys` and [key, (blame, praise)] `.counts`; and `regression`."""

    def signals(
        self, words: Words, phrases: Phrases, targets: Integers, opinions: Integers
    ) -> NDArray[np.float32]:
        """[link, SIGNALS]. All but the last are log odds of praise, after negation."""
        keys = _WordKeys.of(words, phrases, self._stem)
        spelling = np.mean([self._odds("character", each, 0.0) for each in keys.characters], 0)
        stem = self._odds("stem", keys.stem, 0.7 * spelling)
        pair = self._odds("pair", combine(keys.word[targets], keys.stem[opinions]), stem[opinions])
        weights = np.append(self.tables["regression"], 0).astype(np.float32)
        weight = weights[find(self.tables["stem.keys"], keys.stem)] * keys.sign
        # 有点, 过于 and 毫无 lead to blame, whatever follows.
        is_degree = np.isin(phrases.role, [Role.STRONG, Role.SLIGHT, Role.NEGATOR])
        own = weights[find(self.tables["stem.keys"], keys.word)]
        modifier = np.where(is_degree, own, 0)[opinions - 1] * (opinions > phrases.first[opinions])
        clause = np.bincount(phrases.clause, weight)[phrases.clause[opinions]] - weight[opinions]
        sign = keys.sign[opinions]
        # 逻辑 is met mostly in blame, and yet 没逻辑 is no praise.
        if_negated = self._odds("negated", keys.stem, -0.5 * stem) + stem
        columns = [
            spelling[opinions] * sign,
            stem[opinions] * sign,
            (pair - stem[opinions]) * sign,
            weight[opinions],
            modifier,
            weight[targets],
            np.tanh(clause),
            if_negated[opinions] * (sign < 0),
            sign < 0,
        ]
        return np.stack(columns, axis=1, dtype=np.float32)

    def word_odds(self, words: Words, phrases: Phrases) -> Floats:
        """Each word's own log odds, after negation."""
        rows = np.arange(len(phrases.role))
        return self.signals(words, phrases, rows, rows)[:, SIGNALS.index("stem")]

    def _stem(self, word: str) -> tuple[str, bool]:
        """A rare word such as 不慢 is read as the negation of its well-known rest."""
        stem, flips = _stem(word)
        if stem[0] in "不没" and self._is_well_known(stem[1:]) > self._is_well_known(stem):
            return stem[1:], not flips
        return stem, flips

    def _is_well_known(self, stem: str) -> bool:
        row = find(self.tables["stem.keys"], np.array([word_key(stem)], np.uint32))[0]
        return bool(row >= 0 and self.tables["stem.counts"][row].max() >= _WELL_KNOWN)

    def _odds(self, level: str, keys: Keys, prior: Any) -> Any:
        # Row -1, for an unknown key, finds the zeros added here.
        counts = np.pad(self.tables[f"{level}.counts"], ((0, 1), (0, 0)))
        blame, praise = counts[find(self.tables[f"{level}.keys"], keys)].astype(np.float32).T
        share, worth = sigmoid(np.asarray(prior)), _LEVELS[level][1]
        return np.log((praise + worth * share) / (blame + worth * (1 - share)))


def fit_polarity(words: Words, labels: Integers, weights: Floats) -> Polarity:
    """A negated word counts for the other side, and a conceded one for neither."""
    from scipy import sparse

    rated = labels != NO_LABEL
    words, labels, weights = words.take(rated), labels[rated], weights[rated]
    phrases = Phrases.of(words)
    keys = _WordKeys.of(words, phrases, _stem)
    counted = ~phrases.is_conceded()
    # The stars of a short review say more about each of its words.
    weight = words.per_item(weights / np.sqrt(1 + words.lengths / 10)) * counted
    is_praise = words.per_item(labels == 1)
    weight *= np.where(is_praise, 1 / weight[is_praise].sum(), 1 / weight[~is_praise].sum())
    weight *= counted.sum() / 2
    speaks_for = is_praise == (keys.sign > 0)

    tables: dict[str, NDArray[Any]] = {}

    def count(level: str, found: Keys, rows: Integers, side: Flags = speaks_for) -> None:
        distinct, places, seen = np.unique(found, return_inverse=True, return_counts=True)
        kept = commonest(seen, 3, _LEVELS[level][0])
        sums = np.bincount(2 * places + side[rows], weight[rows], 2 * len(distinct))
        counts = sums.reshape(-1, 2)[kept]
        tables[f"{level}.keys"] = distinct[kept]
        scale = np.maximum(counts.max(axis=1, keepdims=True, initial=0) / 60_000, 1)
        tables[f"{level}.counts"] = (counts / scale).astype(np.float16)

    rows = np.arange(len(weight))
    content = rows[phrases.role == Role.CONTENT]
    count("character", np.concatenate([k[content] for k in keys.characters]), np.tile(content, 2))
    count("stem", keys.stem, rows)
    count("negated", keys.stem[keys.sign < 0], rows[keys.sign < 0], is_praise)
    targets, opinions = _plain_links(words, phrases)
    count("pair", combine(keys.word[targets], keys.stem[opinions]), opinions)

    columns = find(tables["stem.keys"], keys.stem)
    used = counted & (columns >= 0)
    cells = (words.per_item(np.arange(len(words)))[used], columns[used])
    values = (keys.sign / words.per_item(np.sqrt(1 + words.lengths / 10)))[used]
    matrix = sparse.csr_array((values, cells), (len(words), len(tables["stem.keys"])), np.float32)
    prior = np.zeros(matrix.shape[1] + 1)
    balanced = balanced_weights(labels, weights)
    coefficients, _ = fit_logistic(matrix, labels, balanced, prior, _REGRESSION_PULL)
    tables["regression"] = coefficients[:-1].astype(np.float16)
    return Polarity(tables)


def _plain_links(words: Words, phrases: Phrases) -> tuple[Integers, Integers]:
    """Targets and opinions that need no parser to find: 节奏太快, and 很快的节奏."""
    is_content = phrases.role == Role.CONTENT
    rows = np.flatnonzero(is_content)
    left, right = rows[:-1], rows[1:]
    is_close = (phrases.clause[left] == phrases.clause[right]) & (right - left <= 4)
    left, right = left[is_close], right[is_close]
    is_attribute = words.word.map(lambda word: word == "的", bool)[left + 1]
    return np.where(is_attribute, right, left), np.where(is_attribute, left, right)


@dataclass(frozen=True)
class _WordKeys:
    word: Keys
    stem: Keys
    characters: list[Keys]
    """The stem's first and last."""
    sign: Floats
    """-1 where the stem is negated, from outside the word or within it."""

    @classmethod
    def of(
        cls, words: Words, phrases: Phrases, stem_of: Callable[[str], tuple[str, bool]]
    ) -> "_WordKeys":
        stems = list(map(stem_of, words.word.distinct))
        keys = [
            np.array([word_key(stem[part]) for stem, _ in stems], np.uint32)[words.word.codes]
            for part in (slice(None), slice(1), slice(-1, None))
        ]
        is_flipped = np.array([flips for _, flips in stems], bool)[words.word.codes]
        sign = np.where(is_flipped != phrases.is_negated, -1, 1).astype(np.float32)
        return cls(words.word.map(word_key, np.uint32), keys[0], keys[1:], sign)


def _stem(word: str) -> tuple[str, bool]:
    """不错 is not the negation of 错, so 不 comes off only where more is fused than it alone."""
    stem, flips, _ = unfuse(word)
    if word[0] in "不没" and len(word) - len(stem) == 1:
        return word, False
    return (word[-2:], False) if flips and len(stem) == 1 and word[-2] == "不" else (stem, flips)
