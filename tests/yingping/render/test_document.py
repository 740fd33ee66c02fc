import io
from dataclasses import replace
from datetime import date

import docx
import pytest

from tests.scored import at_once, film, release
from yingping.changes.film import film_changes
from yingping.render.document import written_report
from yingping.render.news import FilmNews
from yingping.render.quotable import quotable
from yingping.render.wording import Wording

TODAY = date(2024, 6, 1)
KIND, HARSH = [5, 5, 5, 5, 3, 1] * 10, [1, 1, 1, 1, 3, 5] * 10


@pytest.fixture(scope="module")
def films():
    reviews = {
        "falling": release(KIND * 2 + HARSH),
        "liked": release(KIND * 3),
        "disliked": release(HARSH * 3),
        "elsewhere": release(KIND, platform="maoyan"),
        "mixed": release(HARSH) + release(KIND, platform="maoyan"),
        "quota": release([5, 3, 1] * 60),
        "unrated": release([None] * 60, time=None),
        "tiny": release([5]),
    }
    return {key: film(own, key) for key, own in reviews.items()}


def written(*summaries, language="en"):
    """Each heading's lines. A table's row is a line, with bars between its cells."""
    say, sections = Wording(language), {}
    news = [FilmNews(each, film_changes(each, at_once(each), TODAY), say) for each in summaries]
    for part in docx.Document(io.BytesIO(written_report(news, say))).iter_inner_content():
        if hasattr(part, "rows"):
            rows = ("|".join(cell.text for cell in row.cells) for row in part.rows)
            sections[list(sections)[-1]].extend(rows)
        elif part.style.name in ("Title", "Heading 1"):
            sections[part.text] = []
        else:
            sections[list(sections)[-1]].append(part.text)
    return sections


def test_it_gives_the_verdict_the_points_the_trend_and_the_worst_day(films):
    report = written(films["falling"])
    assert report["falling: what reviewers say"] == [
        "falling: 180 reviews, from 2024-05-01 to 2024-05-03. Source: Douban."
    ]
    assert report["The verdict"] == [
        "More of these reviewers like it than dislike it: 3.3 stars. Opinion has fallen over time.",
        "By their stars, 50% are good, 17% middling and 33% bad.",
    ]
    for side, heading in (("praise", "What lifts the rating"), ("blame", "What sinks the rating")):
        point = films["falling"].points(side)[0]
        stars = f"{films['falling'].film.mean_stars + point.stars_gap:.1f}★"
        row = [point.name, str(point.reviews), f"{stars} ({point.stars_gap:+.1f})"]
        assert report[heading][1].split("|") == row
    assert report["The trend"][2:4] == ["Good|67%|67%|17%", "Bad|17%|17%|67%"]
    assert report["The trend"][4].startswith("Opinion has fallen")
    assert "worse on 2024-05-03" in report["Risks"][0] and "67% bad" in report["Risks"][0]
    assert written(films["liked"])["The trend"][4].startswith("There is no clear move")
    assert not any("fall" in line for line in written(films["liked"])["Risks"])


def test_platforms_that_differ_each_have_their_own_stars_beside_a_point(films):
    heading, row, *_ = written(films["mixed"])["What sinks the rating"]
    assert heading.endswith("|Their stars · Douban|Their stars · Maoyan")
    assert row.endswith("|1.0★ (-1.0)|1.0★ (-3.0)")


def test_a_users_own_sentence_is_not_passed_off_as_a_reviewers():
    summary = film(release(HARSH), points={"结局太拖沓": "blame"})
    lines = written(summary)["What sinks the rating"]
    [marked] = [line for line in lines if "(our own wording)" in line]
    assert "结局太拖沓" in marked


def test_rivals_are_compared_only_with_their_like(films):
    rivals = (films[key] for key in ("disliked", "mixed", "elsewhere", "quota", "unrated"))
    lines = written(films["liked"], *rivals)["Against its rivals"]
    ahead, mixed, elsewhere, quota, unrated = lines[8:13]
    assert ahead.startswith("Ahead of disliked: good (67% against 17%), bad (17% against 67%).")
    assert "wins on story (80% against 20%)" in ahead and "loses on no aspect" in ahead
    assert mixed.startswith("Ahead of mixed: good (67% against 17%)")
    assert "cannot be compared" in elsewhere and "cannot be compared" in quota
    assert "one film lacks stars" in unrated
    behind = written(films["disliked"], films["liked"])["Against its rivals"][3]
    assert behind.startswith("Behind liked") and "loses on story (20% against 80%)" in behind


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_share_is_told_of_a_quota_and_nothing_is_left_blank(films, language):
    for key, summary in films.items():
        report = written(summary, language=language)
        assert len(report) == 8 and all(report.values()), key
        text = "\n".join(line for lines in report.values() for line in lines)
        assert "None" not in text and "nan" not in text and ("%" in text) == (key != "quota")


def test_a_verdict_claims_no_more_than_the_sample_shows(films):
    def verdict(key):
        return written(films[key])["The verdict"][0]

    assert verdict("tiny") == verdict("quota") == "These reviews allow no overall verdict."
    assert verdict("mixed").count("Most of") == 2 and "stars" not in verdict("unrated")
    assert "too few" in written(films["tiny"])["Risks"][0]


def test_only_unreserved_praise_from_a_happy_reviewer_is_quoted():
    fit = "从头到尾剧情精彩，值得带全家人去看。"
    texts = {
        f"周末去的。{fit}": 5,
        "整部电影画面真好，值得走进电影院。结局糟糕。": 5,
        "整部电影演技炸裂，值得走进电影院。": 1,
        "虽然很长，但是结局精彩，值得一看再看。": 5,
        "整部电影结局精彩，必须给五星支持。": 5,
    }
    summary = film([{"text": text, "stars": n, "p_positive": 0.99} for text, n in texts.items()])
    assert list(quotable(summary, Wording("en"))) == [f"“{fit}” (Douban 5★)"]


def test_characters_that_xml_forbids_are_dropped_and_markup_stays_text(films):
    odd = "<w:p>&\x00\x07\x0b\uffff片"
    summary = films["liked"]
    topics = [replace(each, name=odd) if each.kind == "point" else each for each in summary.topics]
    summary = replace(summary, film=replace(summary.film, title=odd), topics=topics)
    report = written(summary, summary)
    assert next(iter(report)).startswith("<w:p>& 片")
    assert report["What lifts the rating"][1].startswith("<w:p>& 片|")
