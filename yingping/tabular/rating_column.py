"""Chooses the column of ratings, and its scale."""

import re

from yingping.tabular.cells import read_rating
from yingping.tabular.choosing import Chooser, described, taking, without
from yingping.tabular.columns import Column, count_values
from yingping.tabular.questions import Choice
from yingping.tabular.scales import Fit, fit_scale, on_scale

_BOOLEAN = re.compile("true|false", re.I)
_AVERAGE = re.compile(r"[2-9]\.\d分?")
_RATING_ROLES = ("stars", "rating", "label")


def choose_rating(file: Chooser, text: Column) -> tuple[Column | None, str | None]:
    forced, given = file.options.scale, file.given.get("rating")
    if "rating" in file.given:
        candidates = [given] if given else []
    else:
        candidates = list(filter(_may_be_rating, file.unassigned))
    count_values(file.source, candidates)
    roles = {c: c.hint.role if c.hint.role in _RATING_ROLES else None for c in candidates}
    fits = {c: fit_scale(c.counts, roles[c] or ("chosen" if given else None)) for c in roles}
    named = [c for c in candidates if (roles[c] or given) and _has_values(c)]
    clear = [c for c in candidates if fits[c].scales and (c in named or fits[c].spelled)]
    if not clear and named:
        if forced:
            return named[0], forced
        file.refuse_film_list(named[0] if named[0].share(_AVERAGE.fullmatch) > 0.5 else None)
        others = [
            taking("rating", c) for c in candidates if fits[c].scales and _name_allows_rating(c)
        ]
        choices = [
            *map(_scale_choice, _nearly_fitting_scales(named[0])),
            *others,
            without("rating"),
        ]
        file.refuse("no_scale", choices, **described(named[0]))
    clear = clear or _unnamed_ratings(file, candidates, fits, text)
    if not clear:
        return None, None
    best = _best_rating(file, clear, fits)
    # Numbers that repeat a column of rating words are the rating too, and may have fewer gaps.
    for other in (c for c in candidates if c.hint.role is None and len(fits[c].scales) == 1):
        if fits[other].rated_share > fits[best].rated_share > 0.5 and _agree(best, other, fits):
            best = other
    forced = forced or _scale_in_name(best, fits[best])
    if not given and _may_be_average(file, best, fits[best]):
        file.ask_whether("maybe_average", "rating", best)
    if not forced and len(fits[best].scales) > 1:
        choices = [*map(_scale_choice, fits[best].scales), without("rating")]
        file.refuse("which_scale", choices, **described(best))
    return best, forced or fits[best].scales[0]


def _scale_choice(scale: str) -> Choice:
    return Choice(f"scale_{scale}", {"scale": scale})


def _nearly_fitting_scales(column: Column) -> list[str]:
    """List the scales that fit 80% of the cells, and whose top value the column reaches."""
    read = {scale: [on_scale(c, scale) for c in column.sample] for scale in ("5", "10", "50")}
    return [
        scale
        for scale, ratings in read.items()
        if sum(rating.readable for rating in ratings) >= 0.8 * len(ratings)
        and any(rating.stars == 5 for rating in ratings)
    ]


def _may_be_rating(column: Column) -> bool:
    if column.hint.role == "stars" and column.share(_BOOLEAN.fullmatch) == 1:
        return False
    if column.hint.role in _RATING_ROLES:
        # Many different words under `标签` or `推荐理由` are tags or reasons.
        return not (column.has_words and len(set(column.sample)) > 6)
    return column.hint.role != "unrelated" and not (
        column.has_words or column.share(_is_long) > 0.9
    )


def _is_long(cell: str) -> bool:
    return len(cell) > 7 and cell[:4].isdigit()


def _may_be_average(file: Chooser, rating: Column, fit: Fit) -> bool:
    if fit.spelled or rating.hint.role not in ("stars", "rating"):
        return False
    film = next((c for c in file.columns if c.hint.role in ("film", "film_id")), None)
    films = film.cells if film else [""] * len(rating.cells)
    one_each = len(set(zip(films, rating.cells, strict=True))) == len(set(films)) <= len(films) - 9
    return one_each and (fit.scales == ("10",) or not rating.hint.exact)


def _unnamed_ratings(
    file: Chooser, candidates: list[Column], fits: dict[Column, Fit], text: Column
) -> list[Column]:
    """Finds small numbers that may be ratings, though they may be votes, levels or row numbers."""
    found = [
        c
        for c in candidates
        if fits[c].scales and _name_allows_rating(c) and not _is_row_numbers(c)
    ]
    likely = [column for column in found if fits[column].rated_share > 0.6]
    if text.hint.role == "text":
        # A file with named columns often has small numeric codes, as for a platform or status.
        found = likely = [c for c in likely if fits[c].scales[0] == "label" or _top(c) > 3]
    # No count or level comes in halves.
    likely = [c for c in likely if any(cell.endswith(".5") for cell in c.counts)] or likely
    doubtful = next(iter(likely or found), None)
    if doubtful and doubtful.hint.role == "level":
        file.refuse("levels", [without("rating")], **described(doubtful))
    named = text.hint.role == "text" or (doubtful and doubtful.hint.role not in (None, "text"))
    if doubtful and (not likely or named) and not file.options.scale:
        file.ask_whether("maybe_rating", "rating", doubtful)
    return likely or found


def _name_allows_rating(column: Column) -> bool:
    """Whether the column's name is compatible with its being a rating."""
    hint = column.hint
    if hint.role == "level":
        # Bilibili's levels run to 6, and a name such as `userLevel` tells whose it is.
        bare = re.fullmatch(r"等[级級]|级别|level", column.name, re.I) or "text" in hint.mentions
        return bool(bare) and "user" not in hint.mentions and "6" not in column.counts
    if hint.role in ("other", "film_fact", "count"):
        rated = hint.mentions & {*_RATING_ROLES} or column.name.casefold() == "rank"
        return bool(rated) and len(column.counts) > 1
    return hint.role in (None, "text") or (hint.role == "user" and not hint.exact)


def _best_rating(file: Chooser, clear: list[Column], fits: dict[Column, Fit]) -> Column:
    """Prefers stars to a label, which is often made from them. Columns of stars must agree."""
    stars = [c for c in clear if fits[c].scales[0] not in ("label", "signed")]
    if any(c.hint.role in _RATING_ROLES or fits[c].spelled for c in stars):
        clear = [c for c in stars if c.hint.role != "label" or fits[c].spelled] or stars
    clear = [c for c in clear if not _may_be_average(file, c, fits[c])] or clear
    clear = [c for c in clear if c.hint.exact or fits[c].spelled] or clear
    clear = [c for c in clear if fits[c].rated_share] or clear
    best = max(clear, key=lambda c: (len(fits[c].scales) == 1, fits[c].rated_share))
    if rivals := [c for c in clear if c is not best and not _agree(best, c, fits)]:
        choices = [taking("rating", column) for column in (best, *rivals)]
        file.refuse("which_rating", [*choices, without("rating")])
    return best


def _scale_in_name(rating: Column, fit: Fit) -> str | None:
    """A name such as `评分(10分制)` or `Rating (1-5)` settles which scale small numbers are on."""
    stated = re.search(r"(?:[-~/]|满分|out of )(5|10)(?!\d)|(?<!\d)(5|10)[分星]", rating.name)
    return (stated[1] or stated[2]) if stated and "5" in fit.scales else None


def _agree(one: Column, other: Column, fits: dict[Column, Fit]) -> bool:
    cells = list(zip(one.cells[:2000], other.cells, strict=False))
    for scale in fits[other].scales:
        pairs = [(on_scale(a, fits[one].scales[0])[:2], on_scale(b, scale)[:2]) for a, b in cells]
        both = [a == b for a, b in pairs if (None, None) not in (a, b)]
        if sum(both) >= 0.95 * len(both):
            return True
    return False


def _top(column: Column) -> float:
    return max(rating.value for rating in map(read_rating, column.counts) if rating)


def _is_row_numbers(column: Column) -> bool:
    runs = ([str(start + n) for n in range(len(column.sample))] for start in (0, 1))
    return len(column.sample) > 2 and column.sample in runs


def _has_values(column: Column) -> bool:
    return any(on_scale(cell, "label") != (None, None, True) for cell in column.counts)
