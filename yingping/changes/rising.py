"""The phrases that some reviews use more than those before them, and which of these are news.

A phrase is news if its counts alone are beyond chance. But a cause may be told in three reviews,
so a logistic regression also weighs how rare the phrase is, who uses it, and what they say with it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import betainc

from yingping.core.arrays import Flags, Floats, Integers
from yingping.core.sides import GRADES
from yingping.summary.tables import Texts
from yingping.text.normalise import normalise
from yingping.text.words import Segmenter
from yingping.topics.background import RARE_USES_A_MILLION, background
from yingping.topics.phrases import Phrases
from yingping.topics.text import FilmText, Terms

_FEWEST_REVIEWS, _LEAST_SHARE, _LEAST_LIFT = 2, 0.01, 1.8
# Most phrases overlap with others, so far fewer pass by chance than these levels suggest.
_LEVEL, _RARE_WORD_LEVEL = 0.1, 0.3
_SHORTEST_CLAUSE = 5
# From tools/fit_reasons.py.
WEIGHTS = {
    "constant": 0.74,
    "unlikeliness": 0.2,
    "surprise": 0.82,
    "share": 0.14,
    "earlier": -0.7,
    "commonness": -0.32,
    "rivals": -0.92,
    "leaning": 1.45,
    "novelty": 7.44,
}


@dataclass(frozen=True)
class Rising:
    """A row for each phrase."""

    words: list[list[str]]
    reviews: list[list[int]]
    """The rows of the new reviews that use each phrase."""
    is_beyond_chance: Flags
    features: dict[str, Floats]

    def news(self) -> Integers:
        """Give the rows of the phrases that are news, the most striking first."""
        log_odds = np.sum([WEIGHTS[name] * own for name, own in self.features.items()], axis=0)
        lengths = [len("".join(each)) for each in self.words]
        order = np.lexsort((lengths, log_odds.clip(0) + np.exp(self.features["surprise"])))[::-1]
        rows: Integers = order[(self.is_beyond_chance | (log_odds > 0))[order]]
        return rows


def rising_phrases(texts: Texts, grades: Integers, size: int) -> Rising:
    """Find the phrases that the first `size` reviews, the new ones, use more than the rest."""
    text = FilmText(Segmenter().cut(list(map(normalise, texts))))
    end = int(text.edges[text.words.bounds[size]])
    phrases = Phrases(text, _FEWEST_REVIEWS)
    first = phrases.first_use
    own = np.flatnonzero(first.start < end)
    hits = text.search(Terms(phrases.spellings(own)), is_strict=False)
    cells = own[hits.term], text.review_at(hits.start)
    has = sparse.csr_array((np.ones(len(hits.term), bool), cells), (len(phrases), len(texts)))
    count, earlier = has[:, :size].sum(axis=1), has[:, size:].sum(axis=1)

    # What bad reviews always say grows with their number, so it does not explain a fall.
    mix, old_mix = (np.bincount(part, minlength=len(GRADES)) for part in np.split(grades, [size]))
    by_grade = has[:, size:] @ (mix / old_mix.clip(1))[grades[size:]]
    a_million = background().expected_uses(phrases.hashes, 10**6)
    usual = [earlier * size / (len(texts) - size), by_grade, a_million * end / 10**6]
    expected = np.maximum.reduce(usual) + 0.5
    fewest = np.maximum(_LEAST_LIFT * expected, max(_FEWEST_REVIEWS, _LEAST_SHARE * size))
    lengths = first.end - first.start
    is_word = (text.word_at[first.start] == text.word_at[first.end - 1]) | (lengths == 2)
    is_rare = is_word & (a_million < RARE_USES_A_MILLION)
    # Two reviews are worth reporting only if they share a rare word or most of a clause.
    is_enough = (count > _FEWEST_REVIEWS) | is_rare | (lengths >= _SHORTEST_CLAUSE)
    rows = np.flatnonzero((count >= fewest) & is_enough)

    # By chance, a phrase's uses fall to each period by its number of reviews, or by their length.
    p_values = betainc(count, earlier + 1, max(size / len(texts), end / max(len(text.text), 1)))
    # The Bonferroni correction counts only the phrases that are used at least as often. Rare words
    # are few and likely to name an event, so they are corrected as a separate family.
    rare_rivals, rivals = (
        np.searchsorted(np.sort(-uses), -count, "right").clip(1)
        for uses in (phrases.reviews[is_rare], phrases.reviews)
    )
    is_sure = p_values < np.where(is_rare, _RARE_WORD_LEVEL / rare_rivals, _LEVEL / rivals)

    # Reviews that name a cause mostly have a grade whose share has grown.
    gained = (1 - old_mix / old_mix.sum() * size / mix.clip(1)).clip(0) + 0.1
    leaning = has[:, :size] @ np.log(gained / (gained @ mix / size))[grades[:size]]
    new = hits[hits.start < end]
    sums, uses = (
        np.bincount(own[new.term], each, len(phrases))
        for each in (_novelty(text, end, grades)[new.start], None)
    )
    features = {
        "constant": np.ones(len(phrases)),
        "unlikeliness": -np.log(p_values.clip(1e-5)),
        "surprise": np.log((count * np.log(count.clip(1) / expected) - count + expected).clip(0.1)),
        "share": np.log((count / size).clip(_LEAST_SHARE, 0.05)),
        "earlier": np.log1p(earlier),
        "commonness": np.log(a_million),
        "rivals": np.full(len(phrases), np.log1p(len(rows))),
        "leaning": np.log(0.3 + 0.7 * np.exp(leaning.clip(max=6))),
        "novelty": sums / uses.clip(1) * np.sqrt(count.clip(max=6)),
    }
    return Rising(
        list(map(phrases.words, rows.tolist())),
        list(has[rows][:, :size].tolil().rows),
        (is_sure & (count > _FEWEST_REVIEWS))[rows],
        {name: values[rows] for name, values in features.items()},
    )


def _novelty(text: FilmText, end: int, grades: Integers) -> Floats:
    """For each character before `end`, the share of its clause's pairs of letters that are new.

    The grade's mean is subtracted, since after good reviews all that bad ones say is new.
    """
    points = text.points.astype(np.int64)
    pairs = points << 32 | np.roll(points, -1)
    review = text.review_of_word[text.word_at]
    is_in_review, grade = np.diff(review, append=-1) == 0, grades[review[:end]]
    is_pair = (text.is_letter & np.roll(text.is_letter, -1) & is_in_review)[:end]
    is_new = is_pair & ~np.isin(pairs[:end], pairs[end:])
    clause = np.cumsum(~is_pair) - ~is_pair
    shares = np.bincount(clause, is_new) / (np.bincount(clause, is_pair) + 2)
    usual = np.bincount(grade, is_new) / np.bincount(grade, is_pair).clip(1)
    result: Floats = shares[clause] - usual[grade]
    return result
