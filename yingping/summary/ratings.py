"""How a film is rated on each platform, and overall where the platforms agree."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from yingping.core.arrays import Integers, rows_by
from yingping.core.platforms import DOUBAN, FILES_LIKE
from yingping.core.sides import UNKNOWN
from yingping.summary.facts import FilmFacts
from yingping.summary.from_words import ErrorProfile, counted_verdicts, verdicts_towards
from yingping.summary.sampling import disagree, is_by_rating, lacks_a_band, listing_weights
from yingping.summary.shares import as_shares, shares_of
from yingping.summary.tables import FEW_REVIEWS, Platform, Reviews, Sampling, Texts


class Ratings:
    def __init__(self, reviews: Reviews, facts: FilmFacts, errors: ErrorProfile) -> None:
        self._errors, self._is_film = errors, facts.key is not None
        counted = np.flatnonzero(reviews.is_counted)
        groups = sorted(rows_by(reviews.platform[counted]).items(), key=lambda own: -len(own[1]))
        self.rows = {name: counted[rows] for name, rows in groups}
        """The counted reviews of each platform, the largest first."""
        true_shares = self._true_shares(reviews, facts)
        weights, verdicts, self.platforms = np.zeros(len(reviews)), reviews.verdict.copy(), []
        for name, rows in self.rows.items():
            own, stated = reviews[rows], true_shares.get(name)
            weights[rows], sampling = listing_weights(own.listing, own.rating, stated)
            own = replace(own, weight=weights[rows])
            if self._is_film and not has_ratings(own) and (estimate := errors.estimate(own)):
                verdicts[rows] = verdicts_towards(own, estimate)
                own = replace(own, verdict=verdicts[rows])
            self.platforms.append(self._figures(name, own, sampling, stated))
        self.reviews = replace(reviews, weight=weights, verdict=verdicts)
        self.overall = self._pooled()
        self.stars_gaps = np.full(len(reviews), np.nan)
        """Each review's stars less its own platform's mean, since platforms rate differently."""
        for platform, rows in zip(self.platforms, self.rows.values(), strict=True):
            if platform["mean_stars"] is not None:
                self.stars_gaps[rows] = reviews.stars[rows] - platform["mean_stars"]

    def _true_shares(self, reviews: Reviews, facts: FilmFacts) -> dict[str, Mapping[str, float]]:
        """Choose the platforms that the stated shares apply to, and map each to those shares."""
        if not facts.stated:
            return {}
        # What Douban states says nothing of another site.
        own = {
            name: reviews.listing[rows]
            for name, rows in self.rows.items()
            if facts.is_stated_by_user or name == DOUBAN or name.startswith(FILES_LIKE)
        }
        names = [name for name, listings in own.items() if is_by_rating(listings).any()]
        names += [DOUBAN] * (len(own.get(DOUBAN, ())) >= FEW_REVIEWS)
        names = names or _likeliest_douban({name: len(each) for name, each in own.items()})[:1]
        # A crawl of the unfiltered listing is a sample of its own, and needs no weights.
        weighted = (n for n in names if facts.is_stated_by_user or any(own[n] != "all"))
        return dict.fromkeys(weighted, facts.stated)

    def _pooled(self) -> Platform:
        # A few stray reviews, such as those on a film's own page, do not speak for a platform.
        main = [each for each in self.platforms if each["reviews"] >= FEW_REVIEWS]
        first, *others = main or self.platforms
        if len(self.platforms) == 1 or (not others and first["sampling"] != "plain"):
            return first
        samplings = {each["sampling"] for each in [first, *others]}
        by_stars, by_words = (
            [shares for each in self.platforms if (shares := each[basis])]
            for basis in ("by_stars", "by_words")
        )
        sampling: Sampling = first["sampling"] if len(samplings) == 1 else "mixed"
        if sampling != "quota" and disagree(by_stars if has_ratings(self.reviews) else by_words):
            sampling = "mixed"
        return self._figures("", self.reviews[self.reviews.is_counted], sampling, None)

    def _figures(
        self,
        platform: str,
        reviews: Reviews,
        sampling: Sampling,
        stated: Mapping[str, float] | None,
    ) -> Platform:
        by_stars = by_words = mean = None
        if sampling not in ("quota", "mixed"):
            by_stars = shares_of(reviews.rating, reviews.weight)
            # The estimate's prior describes films, so other reviews get a plain count.
            by_words = self._errors.estimate(reviews) if self._is_film else None
            if self._errors.is_informative and not (self._is_film and has_ratings(reviews)):
                by_words = counted_verdicts(reviews, by_words)
            if (is_starred := ~np.isnan(reviews.stars)).any():
                mean = np.average(reviews.stars[is_starred], weights=reviews.weight[is_starred])
        is_unbalanced = sampling == "quota"
        if stated:
            by_stars = as_shares([[stated[name]] * 3 for name in "hml"], rated(reviews))
            if lacks_a_band(reviews.rating, stated):
                by_words = mean = None
                is_unbalanced = rated(reviews) > 0
        return Platform(
            platform=platform,
            reviews=len(reviews),
            sampling=sampling,
            is_unbalanced=is_unbalanced,
            basis="stars" if stated or has_ratings(reviews) else "words",
            by_stars=by_stars,
            by_words=by_words,
            mean_stars=None if mean is None else float(mean),
        )


def holds_true_shares(platform: str, platforms: Texts) -> bool:
    """Say whether a film's stated shares apply to this platform when it is read alone."""
    return _likeliest_douban(Counter(platforms))[0] == platform


def _likeliest_douban(sizes: Mapping[str, int]) -> list[str]:
    """Sort platforms so that the first is the one that the stated shares likeliest describe."""
    return sorted(
        sizes,
        key=lambda n: (-min(sizes[n], FEW_REVIEWS), n != DOUBAN, FILES_LIKE not in n, -sizes[n]),
    )


def rated(reviews: Reviews) -> int:
    return int(np.sum(reviews.is_counted & (reviews.rating != UNKNOWN)))


def has_ratings(reviews: Reviews) -> bool:
    """Say whether enough reviews are rated for shares to come from ratings, not from words."""
    return bool(rated(reviews) >= min(FEW_REVIEWS, reviews.is_counted.sum() / 2))


def leading_grades(reviews: Reviews, figures: Platform) -> Integers | None:
    """Give the grades behind the shares that are shown, or None if any share would mislead."""
    if figures["basis"] == "words":
        return reviews.verdict if figures["by_words"] else None
    is_rated = figures["by_stars"] and figures["by_stars"]["reviews"]
    return reviews.rating if is_rated and not figures["is_unbalanced"] else None
