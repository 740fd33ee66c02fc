"""The report on films. Its script draws every page from the data that is packed here."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from yingping.render.details import film_details
from yingping.render.films import FEWEST_FOR_A_SHARE, aspect_label, film_row
from yingping.render.held import rows_held
from yingping.render.opening import Opening
from yingping.render.page import training_article, whole_page
from yingping.render.trend import FEWEST_IN_A_PERIOD
from yingping.render.wording import Wording
from yingping.summary.film import FEW_REVIEWS, FilmSummary

MOST_FILMS = 1500
MOST_WITH_THEMES = 60
_SCRIPTS = (
    *("address", "reviews", "parts", "quotes", "finder", "timeline", "periods", "trend", "topics"),
    *("ratings", "film", "compare", "compared-trend", "film-table", "overview", "opening", "main"),
)


def reviews_report(
    summaries: Sequence[FilmSummary],
    model: str,
    language: str = "en",
    *,
    are_chosen: bool = False,
    opening: Opening | None = None,
    training: Mapping[str, Any] | None = None,
) -> str:
    """Past a limit, the first films are kept. Chosen films all have themes, and open compared."""
    say = Wording(language)
    named = [film for film in summaries if film.key is not None]
    # No limit drops the reviews that name no film, since --film could not bring them back.
    films = named[:MOST_FILMS] + [film for film in summaries if film.key is None]
    alerts = opening.alerts if opening else ()
    rows, details = [], []
    for place, (film, held) in enumerate(zip(films, rows_held(films), strict=True)):
        alerted = {each.topic for each in alerts if each.film == film.key}
        has_themes = are_chosen or place < MOST_WITH_THEMES or film.key is None or bool(alerted)
        rows.append(film_row(film, held, say) | {"has_themes": has_themes})
        details.append(film_details(film, held, say, has_themes, alerted))

    report = {
        "films": rows,
        "films_left_out": len(summaries) - len(films),
        "are_films_chosen": are_chosen,
        "aspects": [(name, aspect_label(name, say)) for name in _aspects_judged(films)],
        "opening": opening and _opening_data(opening),
        "model": model,
        "few_reviews": FEW_REVIEWS,
        "fewest_for_a_share": FEWEST_FOR_A_SHARE,
        "fewest_in_a_period": FEWEST_IN_A_PERIOD,
    }
    title = str(rows[0]["title"]) if len(rows) == 1 else say("report_title")
    return whole_page(
        "reviews.html",
        say,
        opening.title if opening else title,
        _SCRIPTS,
        report=report,
        details=details,
        opening=opening,
        training=training and training_article(training, say),
    )


def _aspects_judged(films: Sequence[FilmSummary]) -> list[str]:
    judged = {aspect.name for film in films for aspect in film.aspects}
    names = films[0].collection.aspects.names if films else []
    return [name for name in names if name in judged]


def _opening_data(opening: Opening) -> dict[str, Any]:
    return {
        "title": opening.title,
        "notices": list(opening.notices),
        "alerts": list(map(asdict, opening.alerts)),
        "changes": [(film, list(said)) for film, said in opening.changes.items()],
        "table": list(map(list, opening.table)),
    }
