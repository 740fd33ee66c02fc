import io
import random
import re
from dataclasses import replace
from datetime import date, datetime

import docx
import pytest

from tests.scored import RECORD, at_once, filler, film, release
from yingping.changes.film import film_changes
from yingping.render.document import written_report
from yingping.render.news import FilmNews
from yingping.render.quotable import quotable
from yingping.render.wording import Wording
from yingping.summary.corrections import Correction
from yingping.summary.facts import FilmFacts
from yingping.summary.film import corrected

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
        size = f"{point.reviews} ({point.reviews / 180:.0%})"
        row = [point.name, size, f"{stars} ({point.stars_gap:+.1f})"]
        assert report[heading][1].split("|") == row
        assert "%" not in written(films["quota"])[heading][1]
    assert report["The trend"][2:4] == ["Good|67%|67%|17%", "Bad|17%|17%|67%"]
    assert report["The trend"][4] == (
        "Opinion has fallen over time: 67% good and 17% bad from 2024-05-01 to 2024-05-02 "
        "(120 reviews), then 17% good and 67% bad on 2024-05-03 (60 reviews)."
    )
    assert "worse on 2024-05-03" in report["Risks"][0] and "67% bad" in report["Risks"][0]
    assert written(films["liked"])["The trend"][4].endswith("no lasting rise or fall is clear.")
    assert not any("fall" in line for line in written(films["liked"])["Risks"])


def trend(stars):
    return written(film(release(stars)))["The trend"][4:]


def test_a_move_names_the_points_that_moved_with_it():
    more, fewer = trend(KIND * 2 + HARSH)[1].split("; ")
    assert more.startswith("As it fell, more said") and "“剧情糟糕” (17% → 67%)" in more
    assert fewer.startswith("fewer said") and "“剧情精彩” (67% → 17%)" in fewer
    more, _ = trend(HARSH + KIND * 2)[1].split("; ")
    assert "“剧情精彩” (17% → 67%)" in more and "糟糕" not in more


def test_a_move_that_no_one_day_shows_is_told_of_the_days_together():
    better, worse = [5, 5, 5, 3, 1, 1] * 10, [5, 5, 3, 1, 1, 1] * 10
    steady = "From 2024-05-01 to 2024-05-02, no lasting rise or fall is clear."
    assert trend(better + worse)[0] == steady
    assert trend(better + worse + [None] * 180)[0] == steady
    assert trend(better * 3 + worse * 4)[0].endswith("2024-05-04 to 2024-05-07 (240 reviews).")


def test_a_move_back_is_told_in_the_verdict_too():
    dip = written(film(release(KIND * 4 + HARSH * 2 + KIND)))
    assert dip["The trend"][4].startswith("Opinion fell and rose again: 67% good")
    assert dip["The trend"][5].startswith("As it fell")
    collapse = written(film(release([5, 3, 1, 1, 5, 1] * 40 + [5] * 240 + HARSH)))
    assert collapse["The trend"][4].startswith("Opinion rose and fell again")
    assert collapse["The verdict"][0].endswith("Opinion rose and fell again.")


def test_a_crash_within_a_week_is_told_before_the_recovery():
    mild = [5, 5, 3, 1, 1, 1] * 10
    told = written(film(release(mild * 7 + [1] * 180 + KIND * 10)))["The trend"]
    assert told[4].startswith("Opinion fell and rose again")
    assert "|2024\n05-08|2024\n05-11|" in told[0] and "|100%|" in told[3]
    assert sum(map(int, told[1].split("|")[1:])) == 1200
    assert "from 2024-05-08 to 2024-05-10 (180 reviews)" in told[4]


def test_the_later_stretch_runs_to_the_newest_day_but_not_into_the_future():
    def told(stars, when):
        reviews = release(KIND * 2 + HARSH) + release(stars, time=when)
        return written(film(reviews))["The trend"][4]

    assert told(KIND, datetime(2099, 1, 1)).endswith("on 2024-05-03 (60 reviews).")
    assert told(HARSH[:10], datetime(2024, 5, 20)).endswith("to 2024-05-20 (70 reviews).")


@pytest.mark.parametrize("seed", range(12))
def test_the_stretches_of_any_trend_share_out_its_reviews(seed):
    chance = random.Random(seed)
    days = [chance.choice([KIND, HARSH, [5, 3, 1, 1, 5, 5] * 10]) for _ in range(7)]
    told = trend([stars for day in days for stars in day])[0]
    sizes = [int(size) for size in re.findall(r"\((\d+) reviews\)", told)]
    assert len(sizes) == (3 if "again" in told else 2 * ("over time" in told))
    assert sum(sizes) in (0, 420)


def test_a_weighted_share_is_never_passed_off_as_a_count(films):
    stated = {"stated": {"h": 0.8, "m": 0.1, "l": 0.1}, "is_stated_by_user": True}
    weighted = film(release([5, 5, 5, 3, 3, 1] * 30 + [5, 3, 3, 1, 1, 1] * 30), **stated)
    report = written(weighted, films["disliked"])
    assert "(weighted from 180 reviews)" in report["The trend"][5]
    lead = "(89% praise once weighted; the sample has 120 for, 120 against)"
    assert lead in report["What lifts the rating"][-1]
    assert "like it, once weighted" in report["The verdict"][0]
    turning = film(release(KIND * 2 + HARSH), **stated)
    assert "These figures are not weighted." in written(turning)["Risks"][0]
    assert "story (once weighted, 89% praise against 20%)" in report["Against its rivals"][3]
    without_middling = film(release([5, 5, 1] * 20 + [5, 1, 1] * 20), **stated)
    assert "drawn by rating" in written(without_middling)["The trend"][0]


def test_a_rival_with_fewer_good_and_fewer_bad_reviews_is_not_called_level():
    split = film(release([5, 5, 3, 1, 1] * 36), "split")
    mild = film(release([5, 3, 3, 3, 1] * 36), "mild")
    assert written(split, mild)["Against its rivals"][3].startswith("It divides reviewers more")
    assert written(mild, split)["Against its rivals"][3].startswith("It divides reviewers less")
    hated = film(release([5, 5, 5, 3, *[1] * 16] * 18), "hated")
    bland = film(release([5, *[3] * 16, 1, 1, 1] * 18), "bland")
    assert written(hated, bland)["Against its rivals"][3].startswith("Behind bland")


def test_the_table_of_rivals_names_sites_only_where_they_differ(films):
    for rival, name in (("disliked", "liked|"), ("elsewhere", "liked · Douban|")):
        assert written(films["liked"], films[rival])["Against its rivals"][1].startswith(name)


def test_a_person_is_praised_or_blamed_only_for_what_several_say():
    texts = ["黄渤演技炸裂"] * 6 + ["黄渤台词糟糕"] * 2
    summary = film(list(map("。".join, zip(texts, filler(8), strict=True))))
    assert written(summary)["People"] == [
        "黄渤 is named in 8 reviews: 6 for, 2 against. Praised for: acting (6)."
    ]


def test_a_mostly_blamed_person_is_not_said_only_to_be_praised():
    texts = ["黄渤演技炸裂"] * 4 + ["黄渤真差"] * 12
    summary = film(list(map("。".join, zip(texts, filler(16), strict=True))))
    assert written(summary)["People"] == ["黄渤 is named in 16 reviews: 4 for, 12 against."]


def test_an_alert_rounds_as_the_summary_does_and_says_when_it_has_no_reason():
    reviews = release(KIND * 2 + [5] * 5 + [3] * 10 + [1] * 25)
    reviews = [each | {"text": f"第{at}场"} for at, each in enumerate(reviews)]
    [risk] = written(film(reviews))["Risks"]
    assert "13% are good and 63% bad" in risk and risk.endswith("from those before.")


def test_a_turn_with_nothing_new_gives_what_its_bad_reviews_say():
    reviews, others = release(KIND * 2 + HARSH), filler(60) * 3
    reviews = [
        r | {"text": f"{r['text'][:9]}。{more}"} for r, more in zip(reviews, others, strict=True)
    ]
    risk = written(film(reviews))["Risks"][0]
    assert "from those before. The bad ones most often say: " in risk and "剧情糟糕 (40)" in risk


def test_what_only_two_reviews_share_is_not_handed_in_as_a_cause():
    summary = film(release(KIND * 2 + [5] * 5 + [3] * 10 + [1] * 25))
    news = FilmNews(summary, film_changes(summary, at_once(summary), TODAY), Wording("en"))
    assert {len(each.rows) for each in news.changes.alerts[0].reasons} == {2}
    risk = written(summary)["Risks"][0]
    assert "far more" not in risk and "Nothing" not in risk and "most often say" in risk


def test_a_risk_is_a_blamed_person_or_subject_with_what_is_said_and_never_a_craft():
    texts = ["剧情糟糕"] * 30 + ["广告很糟糕"] * 12 + ["黄渤演技糟糕"] * 10 + ["黄渤来了"] * 25
    reviews = [{"text": f"{a}。{b}", "stars": 2} for a, b in zip(texts, filler(77), strict=True)]
    assert written(film(reviews))["Risks"] == [
        "12 reviews mention 广告 (product placement), and 12 of these are critical, "
        "as in “广告很糟糕”."
    ]


def test_in_a_small_film_fewer_than_ten_reviews_make_a_risk():
    texts = ["抄袭真糟糕"] * 7 + ["剧情糟糕"] * 30
    reviews = [{"text": f"{a}。{b}", "stars": 2} for a, b in zip(texts, filler(37), strict=True)]
    assert written(film(reviews))["Risks"][0].startswith("7 reviews mention 抄袭")


def test_a_few_stray_dates_do_not_hide_when_the_reviews_were_written():
    strays = [{"text": text, "stars": 4, "time": datetime(2023, 1, 1)} for text in filler(5, 9)]
    said = "Nine in ten of the dated reviews were written from 2024-05-01 to 2024-05-02."
    assert said in written(film(release(KIND * 2) + strays))["The verdict"]
    assert said not in written(film(release(KIND * 2)))["The verdict"]


def test_platforms_that_differ_each_have_their_own_stars_beside_a_point(films):
    heading, row, *_ = written(films["mixed"])["What sinks the rating"]
    assert heading.endswith("|Their stars\nDouban|Their stars\nMaoyan")
    assert row.endswith("|1.0★ (-1.0)|1.0★ (-3.0)")


def test_a_users_own_sentence_is_not_passed_off_as_a_reviewers():
    summary = film(release(HARSH), points={"结局太拖沓": "blame"})
    lines = written(summary)["What sinks the rating"]
    [marked] = [line for line in lines if "(our own wording)" in line]
    assert "结局太拖沓" in marked
    renamed = corrected(
        summary, [Correction("rename", "剧情糟糕", ("故事差",))], FilmFacts("甲"), RECORD
    )
    assert any(
        "故事差 (our own wording)" in line for line in written(renamed)["What sinks the rating"]
    )


def test_rivals_are_compared_only_with_their_like(films):
    rivals = (films[key] for key in ("disliked", "mixed", "elsewhere", "quota", "unrated"))
    lines = written(films["liked"], *rivals)["Against its rivals"]
    ahead, mixed, elsewhere, quota, unrated = lines[8:13]
    assert ahead.startswith("Ahead of disliked: good (67% against 17%), bad (17% against 67%).")
    assert "wins on story (120 for, 30 against; the rival has 30 for, 120 against)" in ahead
    assert "loses" not in ahead
    assert mixed.startswith("Douban: Ahead of mixed: good (67% against 17%)")
    assert "cannot be compared" in elsewhere and "cannot be compared" in quota
    assert "one film lacks stars" in unrated
    behind = written(films["disliked"], films["liked"])["Against its rivals"][3]
    assert behind.startswith("Behind liked") and "loses on story (30 for, 120 against;" in behind


def test_a_film_on_two_platforms_is_compared_on_each_with_each_ones_own_points(films):
    douban = [
        each | {"text": each["text"].replace("结局拖沓", "演技真差")} for each in release(HARSH)
    ]
    mine = film(douban + release([5] * 60, platform="maoyan"), "mine")
    rival = film(release(KIND, platform="files like a.csv"), "rival")
    _, *rows, _, first, second, _ = written(mine, rival)["Against its rivals"]
    rows = {row.split("|")[0]: row.split("|")[-1] for row in rows}
    assert rows["mine · Maoyan"] == "–" != rows["mine · Douban"]
    lines = sorted([first, second])
    assert lines[0].startswith("Douban: Behind rival") and "name no site" in lines[0]
    assert lines[1].startswith("Maoyan: Ahead of rival")


def test_true_shares_give_no_balance_of_praise_to_a_sample_that_lacks_a_band():
    shares = [Correction("shares", values=("0.7", "0.25", "0.05"))]
    summary = corrected(film(release([5, 1] * 60)), shares, FilmFacts("甲"), RECORD)
    report = written(summary, film(release(HARSH)))
    assert "lacks one of these ratings" in report["The verdict"][-1]
    assert not re.search("leads on|wins on", str(report))


def test_true_shares_give_a_verdict_though_no_review_has_stars():
    shares = [Correction("shares", values=("0.1", "0.2", "0.7"))]
    summary = corrected(film(release([None] * 60)), shares, FilmFacts("甲"), RECORD)
    assert written(summary)["The verdict"][0].startswith("Most of these reviewers dislike it")


def test_a_mean_that_ends_in_five_is_rounded_up_as_on_the_page():
    assert "4.3 stars" in written(film(release([5, 5, 5, 5, 5, 5, 3, 1] * 8)))["The verdict"][0]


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
        "如果电影结局精彩，一定值得再看一遍。": 5,
        "鼓励一下国产电影，整部电影画面真好。": 5,
        "特别是最后半个小时，整部电影画面真好。": 5,
        "刚看完第一部，整部电影演技炸裂。": 5,
        "整部电影从头到尾演技炸裂，黄渤": 5,
        "确实比《远航》克制，整部电影画面真好。": 5,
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
