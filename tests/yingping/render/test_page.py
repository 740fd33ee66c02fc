import json
import re
from string import Formatter

import pyarrow as pa
import pytest
from parsel import Selector

from yingping.changes.news import FilmChanges
from yingping.core import folders
from yingping.core.arrays import rows_by
from yingping.model.model import Model
from yingping.render import TEMPLATES, held, reviews_page
from yingping.render.news import FilmNews
from yingping.render.records import as_record
from yingping.render.wording import Wording
from yingping.summary.facts import FilmFacts
from yingping.summary.film import summarise_film
from yingping.summary.in_memory import scored_table

SAY = Wording("en")
PRAISE, BLAME = "剧情非常精彩", "剧情非常糟糕"


@pytest.fixture(scope="module")
def model():
    return Model.load(folders.BUNDLED_MODEL)


@pytest.fixture
def films_of(model):
    def summarised(reviews, **facts):
        table = scored_table([{"film": "甲", "text": PRAISE} | each for each in reviews], model)
        listings = pa.array([each.get("listing") for each in reviews], pa.string())
        table = table.drop_columns("listing").append_column("listing", listings)
        films = rows_by([each.get("film", "甲") for each in reviews]).items()
        return [
            summarise_film(table.take(r), FilmFacts(k, k, **facts), model.record) for k, r in films
        ]

    return summarised


def data(films):
    """The report's own, and each film's details."""
    page = Selector(
        reviews_page.reviews_report([FilmNews(f, FilmChanges(), SAY) for f in films], "m", SAY)
    )
    blocks = page.css("script#report::text, script[id^=film-]::text").getall()
    report, *details = map(json.loads, blocks)
    return report, details


def test_the_figures_are_the_summarys_with_its_weights(films_of):
    reviews = [{"stars": 5, "listing": "h"}, {"text": BLAME, "stars": 1, "listing": "l"}] * 20
    films = films_of(reviews, stated={"h": 0.8, "m": 0.0, "l": 0.2})
    report, (details,) = data(films)
    (row,), record = report["films"], as_record(films[0], SAY)
    for key in ("by_stars", "by_words"):
        assert row[key] == record[key] | {"reviews": 40}
    assert row["aspects"] == [["story", 20, 20, 0.8]] and row["sampling"] == "stated"
    assert details["sentences"] == record["sentences"][1:]


def test_reviews_come_most_upvoted_first_and_those_that_disagree_are_marked(films_of):
    facts = [(PRAISE, 5, 3), (PRAISE, 4, 90), (PRAISE, 1, 500), (BLAME, 2, 7)]
    _, (details,) = data(films_of([{"text": t, "stars": s, "votes": v} for t, s, v in facts]))
    votes = details["reviews"]["votes"]
    assert votes == [500, 90, 7, 3]
    assert details["reviews"]["disagrees"] == [1, 0, 0, 0]


def test_periods_follow_the_calendar_and_a_release_starts_after_its_previews(films_of):
    days = {"2024-01-20": 4, "2024-02-04": 9, "2024-02-05": 30, "2024-02-06": 10, None: 2}
    times = [day for day, count in days.items() for _ in range(count)]
    reviews = [{"text": f"好{at}", "time": day, "stars": 5} for at, day in enumerate(times)]
    report, (details,) = data(films_of(reviews))
    first_of_february = 19754

    def periods(unit):
        return [
            (first - first_of_february + 1, last - first + 1, count, bool(shares))
            for own, _, first, last, count, shares in details["periods"]
            if own == unit
        ]

    assert periods("day")[1:] == [(4, 1, 9, False), (5, 1, 30, True), (6, 1, 10, True)]
    assert periods("week")[1:] == [(-2, 7, 9, False), (5, 7, 40, True)]
    assert periods("month")[1:] == [(1, 29, 49, True)]
    assert report["films"][0]["release"] == first_of_february + 3


@pytest.mark.parametrize(("limit", "most"), [("MOST_REVIEWS", 13), ("MOST_CHARACTERS", 13 * 6)])
def test_past_its_size_only_large_films_lose_reviews(films_of, monkeypatch, limit, most):
    monkeypatch.setattr(held, limit, most)
    report, details = data(films_of([{"votes": n} for n in range(40)] + [{"film": "乙"}] * 3))
    assert [(row["held"], row["stored"]) for row in report["films"]] == [(10, 40), (3, 3)]
    assert details[0]["reviews"]["votes"] == list(range(39, 29, -1))
    (story,) = details[0]["aspects"]
    assert (story["praise"], len(story["mentions"])) == (40, 10)


def test_limits_on_films_never_drop_the_reviews_that_name_none(films_of, monkeypatch):
    monkeypatch.setattr(reviews_page, "MOST_FILMS", 2)
    report, _ = data(films_of([{"film": film} for film in [*"甲甲甲乙乙丙", None]]))
    assert [row["key"] for row in report["films"]] == ["甲", "乙", ""]
    assert report["films_left_out"] == 1


def test_only_a_douban_id_is_linked(films_of):
    report, _ = data(films_of([{"film": film} for film in ("1292052", "2012", "1292052/../x")]))
    assert [bool(row["address"]) for row in report["films"]] == [True, False, False]


def test_every_phrase_that_is_asked_for_stands_in_both_languages():
    english, chinese = Wording("en").phrases, Wording("zh").phrases
    sources = [*TEMPLATES.glob("*.html"), *TEMPLATES.glob("script/*.js")]
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    assert set(re.findall(r"""say\(["'](\w+)["'][,)]""", code)) <= set(english)
    for key in english:
        fields = [{each[1] for each in Formatter().parse(own[key])} for own in (english, chinese)]
        assert fields[0] - {None} == fields[1] - {None}, key
        assert not re.search(r"[一-鿿][:,.;()]", chinese[key]), key
