"""Puts the page together. It needs no other file, and its policy lets it load none."""

import base64
import hashlib
import math
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from yingping.parser.relations import relation_names
from yingping.report import TEMPLATES, charts, films, trend
from yingping.report.films import Film, Shelf
from yingping.report.quotes import Quote, Quotes
from yingping.report.reviews import Collection
from yingping.report.shares import Share
from yingping.report.topics import Topic
from yingping.report.wording import Wording

MOST_FILM_PAGES = 120
MOST_FILM_ROWS = 1500
MOST_BYTES = 9_000_000
_FEWEST_TO_RANK = 3
_FEWEST_FOR_A_SHARE = 5


def reviews_report(
    collection: Collection,
    language: str = "en",
    film: str | None = None,
    training: Mapping[str, Any] | None = None,
) -> str:
    """On one `film`, or on all. The other films still decide which pairs are particular to it."""
    shown = [each for each in Shelf(collection).films if film in (None, each.key)]
    named = [each for each in shown if each.key is not None]
    # These are no film, so no limit on films drops them: --film could not bring them back.
    unnamed = [each for each in shown if each.key is None]
    quotes, environment = Quotes(collection), _environment(language)
    body = environment.get_template("reviews.html").render(
        collection=collection,
        films=named,
        unnamed=unnamed,
        has_overview=len(shown) > 1,
        with_page=named[:MOST_FILM_PAGES],
        listed=named[:MOST_FILM_ROWS],
        quotes=quotes,
        training=training,
    )
    evidence = quotes.as_json(MOST_BYTES - len(body.encode()))
    title = shown[0].title if len(shown) == 1 else None
    return _page(environment, title or Wording(language)("report_title"), body, evidence)


def training_report(training: Mapping[str, Any], language: str = "en") -> str:
    environment = _environment(language)
    body = environment.get_template("training.html").render(training=training)
    return _page(environment, Wording(language)("training_title"), body, Markup("{}"))


def _page(environment: Environment, title: str, body: str, evidence: Markup) -> str:
    style, script = (
        (TEMPLATES / name).read_text(encoding="utf-8") for name in ("report.css", "report.js")
    )
    return environment.get_template("page.html").render(
        title=title,
        body=Markup(body),
        evidence=evidence,
        style=Markup(style),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _environment(language: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        say=Wording(language),
        charts=charts,
        Quote=Quote,
        zip=zip,
        standing_out=_standing_out,
        relation_name=lambda tag: relation_names(tag)[language == "en"],
        SENTIMENTS=films.SENTIMENTS,
        FEW_REVIEWS=films.FEW_REVIEWS,
        FEWEST_IN_A_PERIOD=trend.FEWEST_IN_A_PERIOD,
        FEWEST_PERIODS=trend.FEWEST_PERIODS,
        FEWEST_TO_RANK=_FEWEST_TO_RANK,
        FEWEST_FOR_A_SHARE=_FEWEST_FOR_A_SHARE,
    )
    environment.filters.update(count="{:,}".format, percent=_percent, interval=_interval)
    return environment


def _percent(share: float | None, digits: int = 0) -> str:
    """Rounding never makes a share into none or all."""
    if share is None:
        return "–"
    step = 0.01 / 10**digits
    if 1e-9 < share <= step / 2:
        return f"<{step:.{digits}%}"
    if 1e-9 < 1 - share <= step / 2 + 1e-9:
        return f">{1 - step:.{digits}%}"
    return f"{share:.{digits}%}"


def _interval(share: Share) -> str:
    """Rounded outwards, so that it holds the share as that is shown."""
    return f"{math.floor(share.low * 100 + 1e-6)}–{math.ceil(share.high * 100 - 1e-6)}%"


def _standing_out(film: Film, side: str) -> Topic | None:
    """The aspect with the widest margin of `praise` over blame, or of `blame` over praise."""

    def margin(topic: Topic) -> float:
        lean = 2 * topic.praised.value - 1 if topic.praised else 0.0
        return topic.size * (lean if side == "praise" else -lean)

    ranked: Sequence[Topic] = [each for each in film.aspects if each.size >= _FEWEST_TO_RANK]
    best = max(ranked, key=margin, default=None)
    return best if best and margin(best) > 0 else None
