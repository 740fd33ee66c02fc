"""The report on films. Its script draws every page from the data that is packed here."""

from collections.abc import Mapping, Sequence
from typing import Any

from yingping.render.held import rows_held
from yingping.render.news import BriefFacts, FilmNews
from yingping.render.page import training_article, whole_page
from yingping.render.page_data import FEWEST_FOR_A_SHARE, aspect_label, film_details, film_row
from yingping.render.wording import Wording
from yingping.summary.periods import FEWEST_IN_A_PERIOD
from yingping.summary.tables import FEW_REVIEWS

MOST_FILMS = 1500
_SCRIPTS = (
    *("address", "reviews", "parts", "quotes", "finder", "timeline", "periods", "trend", "topics"),
    *("ratings", "film", "compare", "compared-trend", "film-table", "overview", "opening", "main"),
)


def reviews_report(
    news: Sequence[FilmNews],
    model: str,
    say: Wording,
    *,
    are_chosen: bool = False,
    brief: BriefFacts | None = None,
    training: Mapping[str, Any] | None = None,
) -> str:
    """Past a limit, the first films are kept. Chosen films open side by side."""
    named = [each for each in news if each.summary.film.film is not None]
    # No limit drops the reviews that name no film, since --film could not bring them back.
    films = named[:MOST_FILMS] + [each for each in news if each.summary.film.film is None]
    held = list(zip(films, rows_held([each.summary.reviews for each in films]), strict=True))
    rows = [film_row(each.summary, own, say) for each, own in held]
    aspects = dict.fromkeys(name for row in rows for name, *_ in row["aspects"])
    report = {
        "films": rows,
        "films_left_out": len(news) - len(films),
        "are_films_chosen": are_chosen,
        "aspects": [(name, aspect_label(name, say)) for name in aspects],
        "opening": brief and brief.opening(films, are_chosen, say),
        "model": model,
        "few_reviews": FEW_REVIEWS,
        "fewest_for_a_share": FEWEST_FOR_A_SHARE,
        "fewest_in_a_period": FEWEST_IN_A_PERIOD,
    }
    title = str(rows[0]["title"]) if len(rows) == 1 else say("report_title")
    return whole_page(
        "reviews.html",
        say,
        brief.title if brief else title,
        _SCRIPTS,
        report=report,
        details=[film_details(each.summary, each.changes, own, say) for each, own in held],
        training=training and training_article(training, say),
    )
