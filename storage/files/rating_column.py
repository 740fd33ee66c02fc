"""Which column holds the ratings, and on what scale."""

import re

import pyarrow as pa

from storage.files.cells import BLANKS
from storage.files.choosing import NO_COLUMN, Chooser, flag_for, listed
from storage.files.scales import Fit, fit_scale, on_scale, scale_in_words
from storage.files.survey import Column, as_text

_RATING_ROLES = ("stars", "rating", "label")


def rating_candidates(file: Chooser, columns: list[Column], text: Column) -> list[Column]:
    choice = file.choices.rating_column
    if choice == NO_COLUMN:
        return []
    if given := file.given(choice, "--rating-column"):
        if given is text:
            file.refuse(f"cannot have {text.name!r} as both text and rating", "Choose two")
        return [given]
    return [
        column
        for column in columns
        if column.says.role in _RATING_ROLES
        or (column.says.role in (None, "text", "other", "count") and not column.wordy)
    ]


def choose_rating(
    file: Chooser, candidates: list[Column], text: Column
) -> tuple[Column | None, str | None]:
    forced = file.choices.scale
    given = file.choices.rating_column is not None
    roles = {c: c.says.role if c.says.role in _RATING_ROLES else None for c in candidates}
    fits = {c: fit_scale(c.counts, roles[c] or ("chosen" if given else None)) for c in roles}
    named = [c for c in candidates if (roles[c] or given) and _has_values(c)]
    clear = [c for c in candidates if fits[c].scales and (c in named or fits[c].spelled)]
    if not clear and named:
        if forced:
            return named[0], forced
        file.refuse(
            f"has values in {named[0].name!r} that fit no rating scale: {_examples(named[0])}",
            "Name the right column with --rating-column, give its scale with --scale 5, 10, "
            "50 or label, or read the file as unrated with --rating-column none",
        )
    clear = clear or _unnamed_ratings(file, candidates, fits, text)
    if not clear:
        return None, None
    best = _one_of(file, clear, fits)
    # Numbers that repeat a column of rating words are the rating too, and may have fewer gaps.
    for other in (c for c in candidates if c.says.role is None and len(fits[c].scales) == 1):
        fuller = fits[other].rated_share > fits[best].rated_share > 0.5
        if fuller and _agree(file.first_rows, best, other, fits):
            best = other
    forced = forced or _scale_in_name(best, fits[best])
    if not given and (fits[best].scales == ("10",) or not best.says.exact):
        _check_not_an_average(file, best, fits[best])
    if not forced and len(fits[best].scales) > 1:
        options = (f"--scale {scale} ({scale_in_words(scale)})" for scale in fits[best].scales)
        file.refuse(
            f"has ratings in {best.name!r} whose scale is unclear: {_examples(best)}",
            f"Settle it with {' or '.join(options)}",
        )
    return best, forced or fits[best].scales[0]


def _check_not_an_average(file: Chooser, rating: Column, fit: Fit) -> None:
    film = next((c for c in file.columns if c.says.role in ("film", "film_id")), None)
    cells = as_text(file.first_rows[rating.name]).to_pylist()
    films = as_text(file.first_rows[film.name]).to_pylist() if film else [""] * len(cells)
    one_each = len(set(zip(films, cells, strict=True))) == len(set(films)) <= len(cells) - 9
    if one_each and not fit.spelled and rating.says.role in ("stars", "rating"):
        file.refuse(
            f"has the same {rating.name!r} for every review of a film, so it may be the "
            "film's average and not the reviewer's rating",
            f"Say so with --rating-column none, or use {flag_for('--rating-column', rating)}",
        )


def _unnamed_ratings(
    file: Chooser, candidates: list[Column], fits: dict[Column, Fit], text: Column
) -> list[Column]:
    """Small numbers under no telling name. They may as well be votes or a row's number."""
    found = [
        column
        for column in candidates
        if column.says.role in (None, "text") and fits[column].scales
        if not _counts_rows(column)
    ]
    likely = [column for column in found if fits[column].rated_share > 0.6]
    if found and (not likely or text.says.role == "text") and not file.choices.scale:
        doubtful = (likely or found)[0]
        file.refuse(
            f"has numbers in {doubtful.name!r} that may or may not be ratings: "
            f"{_examples(doubtful)}",
            f"Say so with {flag_for('--rating-column', doubtful)}, or --rating-column none",
        )
    return likely or found


def _one_of(file: Chooser, clear: list[Column], fits: dict[Column, Fit]) -> Column:
    """Stars say more than a label. Several columns of stars must say the same."""
    stars = [c for c in clear if fits[c].scales[0] not in ("label", "signed")]
    if any(c.says.role in _RATING_ROLES or fits[c].spelled for c in stars):
        clear = stars
    clear = [c for c in clear if c.says.exact or fits[c].spelled] or clear
    clear = [c for c in clear if fits[c].rated_share] or clear
    best = max(clear, key=lambda c: (len(fits[c].scales) == 1, fits[c].rated_share))
    for other in clear:
        if other is not best and not _agree(file.first_rows, best, other, fits):
            file.refuse(
                f"has more than one column that may be the rating: {listed([best, other])}",
                f"Choose one, as in {flag_for('--rating-column', best)}",
            )
    return best


def _scale_in_name(rating: Column, fit: Fit) -> str | None:
    """A name such as `评分(10分制)` or `Rating (1-5)` settles which scale small numbers are on."""
    stated = re.search(r"(?:[-~/]|满分|out of )(5|10)(?!\d)|(?<!\d)(5|10)[分星]", rating.name)
    return (stated[1] or stated[2]) if stated and "5" in fit.scales else None


def _agree(rows: pa.Table, one: Column, other: Column, fits: dict[Column, Fit]) -> bool:
    cells = list(
        zip(*(as_text(rows[c.name][:2000]).to_pylist() for c in (one, other)), strict=True)
    )
    for scale in fits[other].scales:
        pairs = [(on_scale(a, fits[one].scales[0])[:2], on_scale(b, scale)[:2]) for a, b in cells]
        both = [a == b for a, b in pairs if (None, None) not in (a, b)]
        if sum(both) >= 0.95 * len(both):
            return True
    return False


def _counts_rows(column: Column) -> bool:
    runs = ([str(start + n) for n in range(len(column.sample))] for start in (0, 1))
    return len(column.sample) > 2 and column.sample in runs


def _has_values(column: Column) -> bool:
    return any(on_scale(cell, "label") != (None, None, True) for cell in column.counts)


def _examples(column: Column) -> str:
    common = (cell for cell, _ in column.counts.most_common(7) if cell.casefold() not in BLANKS)
    return ", ".join(cell[:20] for cell in sorted(common))
