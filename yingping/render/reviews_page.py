"""The report on films. Its script draws every page from the data that is packed here."""

from collections.abc import Mapping, Sequence
from typing import Any

from yingping.render.held import rows_held
from yingping.render.news import BriefFacts, FilmNews
from yingping.render.page import training_article, whole_page
from yingping.render.page_data import aspect_label, film_details, film_row
from yingping.render.wording import Wording
from yingping.summary.periods import FEWEST_IN_A_PERIOD
from yingping.summary.tables import FEW_REVIEWS

MOST_FILMS = 1500
_MOST_TOLD_WITHOUT_NEWS = 6
_SCRIPTS = (
    *("address", "reviews", "parts", "quotes", "finder", "timeline", "periods", "trend", "topics"),
    *("film", "compare", "film-table", "overview", "opening"),
)


def reviews_report(
    news: Sequence[FilmNews],
    model: str,
    say: Wording,
    *,
    are_chosen: bool = False,
    brief: BriefFacts | None = None,
    training: Mapping[str, Any] | None = None,
    app: Mapping[str, Any] | None = None,
) -> str:
    """Render the report on the first `MOST_FILMS` films. Chosen films open side by side.

    With the state of the `app`, the page asks its server for each film's `served_details`.
    """
    named = [each for each in news if each.summary.film.film is not None]
    # No limit drops the reviews that name no film, since --film could not bring them back.
    films = named[:MOST_FILMS] + [each for each in news if each.summary.film.film is None]
    reviews = [each.summary.reviews for each in films]
    rows_of = [rows_held([own])[0] for own in reviews] if app else rows_held(reviews)
    held = list(zip(films, rows_of, strict=True))
    rows = [film_row(each.summary, own, say) for each, own in held]
    aspects = dict.fromkeys(name for row in rows for name, *_ in row["aspects"])
    report = {
        "films": rows,
        "films_left_out": len(news) - len(films),
        "are_films_chosen": are_chosen,
        "aspects": [(name, aspect_label(name, say)) for name in aspects],
        "opening": brief and {"title": brief.title, "notices": brief.notices},
        "model": say.name("model", model),
        "app": app,
        "few_reviews": FEW_REVIEWS,
        "fewest_in_a_period": FEWEST_IN_A_PERIOD,
    }

    def told(film: FilmNews) -> BriefFacts | None:
        has_news = brief and film.key in brief.with_news
        return brief if has_news or are_chosen or len(films) <= _MOST_TOLD_WITHOUT_NEWS else None

    title = str(rows[0]["title"]) if len(rows) == 1 else say("report_title")
    return whole_page(
        "reviews.html",
        say,
        brief.title if brief else title,
        [*_SCRIPTS, *["app-jobs", "app-pages"] * bool(app), "main"],
        report=report,
        details=[film_details(each, own, say, told(each)) for each, own in held if not app],
        training=training and training_article(training, say),
    )


def served_details(film: FilmNews, say: Wording) -> dict[str, Any]:
    """Give a film's details for the app, with the review ids that corrections need."""
    (rows,) = rows_held([film.summary.reviews])
    details = film_details(film, rows, say)
    return details | {"ids": film.summary.reviews.id[rows].tolist()}
