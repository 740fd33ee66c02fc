import random
from datetime import date, datetime, timedelta

import pandas as pd

from tests.scored import at_once, filler, film
from yingping.changes.film import film_changes
from yingping.render.news import FilmNews
from yingping.render.wording import Wording

FIRST = date(2024, 5, 1)
INSULTS = ["烂片", "真是垃圾", "太难看了", "一星", "浪费时间"]


def written(number, good, bad, unrated=0, texts=()):
    """`texts` go to the day's last reviews."""
    stars = [5] * good + [3] * 4 + [None] * unrated + [1] * bad
    own = filler(len(stars) - len(texts), number) + list(texts)
    when = datetime(2024, 5, 1) + timedelta(days=number)
    return [{"text": t, "stars": s, "time": when} for t, s in zip(own, stars, strict=True)]


def replayed(summary, day, knew=None):
    return FilmNews(
        summary, film_changes(summary, at_once(summary), day, True, knew), Wording("en")
    )


def alerts(days):
    summary = film([review for own in days for review in own])
    news = [replayed(summary, FIRST + timedelta(number)) for number in range(len(days))]
    return [alert for each in news for alert in each.changes.alerts], news


def turning(texts):
    return alerts([*(written(n, 60, 20) for n in range(5)), written(5, 20, 60, texts=texts)])


def test_reasons_are_whole_clauses_that_are_counted_once_and_truly():
    taxes = [f"{who}{how}税还敢上映" for who in ("主演", "导演") for how in "偷逃"]
    taxes += [f"抵制{how}税的{who}" for who in ("艺人", "明星", "剧组", "资本") for how in "偷逃"]
    fares = [
        f"{place}票价涨到{price}"
        for place in ("县城", "老家", "这里")
        for price in ("九十", "一百二")
    ]
    (alert,), news = turning([*taxes, *fares, *INSULTS * 6])
    texts = news[-1].summary.reviews.text
    assert [sorted(texts[each.rows]) for each in alert.reasons] == [sorted(taxes), sorted(fares)]
    assert all(each.text in texts[each.rows] and not each.reviews_before for each in alert.reasons)


def test_a_cause_in_three_reviews_and_three_wordings_is_found():
    cause = ["剧组拖欠群演工资", "有钱办庆功宴没钱发工资", "先把灯光师的工资结清"]
    days = [written(0, 60, 20), written(1, 20, 60, texts=cause)]
    (alert,), _ = alerts(days)
    assert [(each.terms, len(each.rows)) for each in alert.reasons] == [(["工资"], 3)]


def test_two_words_of_one_clause_are_one_reason():
    shows = [f"{place}场次没了" for place in "甲乙丙丁戊己庚辛壬癸子丑"]
    halls = [f"{place}售票处真挤" for place in "寅卯辰巳午未申酉戌亥东西"]
    both = [f"售票处通知这个场次要停映{end}" for end in ("", "。唉", "。白跑", "。气人")]
    (alert,), _ = turning([*shows, *halls, *both])
    texts = [each.text for each in alert.reasons]
    assert texts and len(set(texts)) == len(texts)


def test_a_review_that_swears_is_counted_but_quoted_last():
    rude = [f"他妈的{who}拖欠群演工资" for who in ("剧组", "老板", "片方", "导演", "公司")]
    (alert,), _ = turning([*rude, "请先把群演工资结清"])
    assert [(each.text, each.quotation, len(each.rows)) for each in alert.reasons] == [
        ("请先把群演工资结清", "请先把群演工资结清", 6)
    ]


def test_insults_are_no_reason_and_the_alert_says_so():
    (alert,), news = turning(random.Random(0).choices(INSULTS, k=40))
    assert alert.reasons == [] and news[-1].record(alert)["reasons_note"].startswith(
        "Nothing that they say"
    )


def test_a_slow_slide_is_raised_once_and_told_while_it_lasts():
    found, news = alerts([written(n, 45 - n, 15 + n) for n in range(28)])
    assert [(each.kind, each.detail) for each in found] == [("slide", "worse")]
    told = " ".join(news[-1].sentences())
    assert "Opinion has slid" in told and "No clear turn" not in told


def test_a_turn_that_lasts_is_not_raised_again_as_a_slide():
    found, _ = alerts([written(n, *((45, 15) if n < 8 else (20, 40))) for n in range(24)])
    assert [each.kind for each in found] == ["turn"]


def test_an_opening_day_is_not_compared_with_the_talk_before_it():
    hopes = [written(n, 0, 0, 16, ["预告真好"] * 16)[4:] for n in range(4)]
    found, news = alerts(
        [*hopes, written(4, 10, 60, 30, [f"{text}，剧情糟糕" for text in filler(90)])]
    )
    assert found == []
    told = " ".join(news[-1].sentences())
    assert "Most dislike it. Of 74 reviews, 14% are good and 81% bad" in told


def test_a_real_protest_is_named_and_a_real_slide_is_told(real_data):
    table = pd.read_parquet(real_data / "reviews" / "releases.parquet")
    table["time"] = pd.to_datetime(table["date"])

    def until(title, day):
        own = table[(table.film == title) & (table.time.dt.date <= day)]
        return replayed(film(own[["text", "stars", "time"]].to_dict("records")), day)

    (turn,) = until("摆渡人", date(2016, 12, 28)).changes.alerts
    reasons = " ".join(each.text for each in turn.reasons[:3])
    assert all(word in reasons for word in ("没看", "不让", "豆瓣"))
    assert "Opinion has slid" in " ".join(until("三体(动画)", date(2023, 1, 11)).sentences())


def test_an_opening_day_has_the_points_that_it_makes():
    said = [
        f"{text}，{claim}" for claim in ("剧情拖沓又糟糕", "节奏拖沓得很") for text in filler(20)
    ]
    _, (news,) = alerts([written(0, 10, 50, texts=said)])
    (against,) = [each for each in news.sentences() if each.startswith("Against it")]
    assert "拖沓" in against


def test_a_day_of_release_is_an_opening_although_previews_give_a_baseline():
    said = [f"{text}，剧情拖沓又糟糕" for text in filler(100)]
    _, news = alerts([written(0, 12, 48), written(1, 40, 160, texts=said)])
    told = " ".join(news[-1].sentences())
    assert "An opening day" in told and "Most dislike it." in told and "Against it" in told
    _, news = alerts([written(0, 60, 240), written(90, 12, 48), written(91, 40, 160)])
    assert "An opening day" not in " ".join(
        replayed(news[0].summary, FIRST + timedelta(91)).sentences()
    )


def test_what_middling_reviews_newly_say_is_no_reason_for_a_rise():
    rise = written(1, 70, 10)
    rise += [rise[0] | {"text": f"{t}，结尾踢足球", "stars": 3, "id": t} for t in filler(15, 7)]
    (turn,), _ = alerts([written(0, 20, 70), rise])
    assert turn.detail == "better" and not any("足球" in each.text for each in turn.reasons)


def test_reasons_are_used_again_only_for_the_same_reviews():
    def changes(cause, knew):
        texts = [f"{text}，主演{cause}了" for text in filler(20)]
        summary = film([*written(0, 60, 20), *written(1, 20, 60, texts=texts)])
        return replayed(summary, FIRST + timedelta(1), knew).changes

    first = changes("醉驾", {})
    assert changes("醉驾", first.reasons).alerts[0].reasons is first.alerts[0].reasons
    assert "偷税" in changes("偷税", first.reasons).alerts[0].reasons[0].text


def test_small_first_days_with_stars_are_a_baseline():
    found, _ = alerts([written(0, 12, 2), written(1, 18, 3), written(2, 4, 30)])
    assert [each.kind for each in found] == ["turn"]


def test_a_turn_that_is_long_past_is_kept_with_its_reasons_but_is_no_alert():
    cause = [f"{text}，主演醉驾了" for text in filler(20)]
    days = [written(n, 20, 60, texts=cause) if n == 3 else written(n, 30, 10) for n in range(24)]
    summary = film([review for own in days for review in own])
    changes = replayed(summary, FIRST + timedelta(23)).changes
    assert changes.alerts == [] and changes.past_turn.day == FIRST + timedelta(3)
    assert "醉驾" in changes.past_turn.reasons[0].text
