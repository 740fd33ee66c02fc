"""The model's part is invented here, so these test how clauses become points."""

import json

import numpy as np
import pandas as pd
import pytest

import yingping
from tests.scored import RECORD, filler, film, record, release, scored
from yingping.core import parallel
from yingping.summary.corrections import Correction, Target
from yingping.summary.facts import FilmFacts
from yingping.summary.film import corrected, summarise_film
from yingping.summary.in_memory import scored_table
from yingping.topics.wordings import as_wording


def reviews(counts, seed=1):
    texts = [text for text, count in counts.items() for _ in range(count)]
    return [f"{text}。{more}" for text, more in zip(texts, filler(len(texts), seed), strict=True)]


def points(summary):
    return [(each["text"], each["side"], each["reviews"]) for each in record(summary)["points"]]


def test_a_point_is_a_whole_clause_and_counts_each_review_that_says_it_in_any_words():
    counts = {"但是剧情拖沓啊": 5, "故事又臭又长真差": 3, "情节拖沓，剧情也拖沓": 2, "画面精彩": 4}
    summary = film(reviews(counts))
    assert points(summary) == [("画面精彩", "praise", 4), ("剧情拖沓", "blame", 10)]
    assert "Against it, reviews say “剧情拖沓” (10)." in record(summary)["sentences"]
    [point] = summary.points("blame")
    assert len(set(summary.mentions.of_topic(point.topic).review)) == point.reviews


@pytest.mark.parametrize(
    "counts",
    [
        {"电影真好": 20, "这片子真差": 20},
        {"五星真好": 20, "一星给这糟糕的电影": 20},
        {"虽然剧情糟糕": 20, "剧情糟糕吗？": 20},
        {"画面精彩": 2},
    ],
)
def test_a_bare_verdict_stars_a_fragment_or_two_reviews_make_no_point(counts):
    assert points(film(reviews(counts))) == []


def test_a_word_of_blame_counts_for_praise_only_when_it_is_negated():
    counts = {"不落俗套真好": 4, "毫不老套真好": 3, "虽然老套但真好": 5}
    assert [each[1:] for each in points(film(reviews(counts)))] == [("praise", 7)]


def test_a_word_that_only_holds_a_negations_character_negates_nothing():
    counts = {"剧情特别拖沓": 2, "剧情未免拖沓": 2, "不得不说剧情拖沓": 2, "不，剧情拖沓": 2}
    assert [each[1:] for each in points(film(reviews(counts)))] == [("blame", 8)]


def test_a_point_may_be_made_of_words_that_no_list_holds():
    counts = {"灯塔真好": 6, "那座灯塔精彩": 5, "灯塔糟糕": 1}
    [(text, *counted)] = points(film(reviews(counts) + filler(100)))
    assert text in ("灯塔真好", "那座灯塔精彩") and counted == ["praise", 11]


def test_a_person_is_not_worded_by_a_comparison_or_a_superlative_that_few_make():
    counts = {"周润发太糟糕": 3, "周润发和周星驰一样糟糕": 8, "周润发最糟糕": 3}
    assert points(film(reviews(counts))) == [("周润发太糟糕", "blame", 14)]


def test_a_person_is_quoted_first_by_a_clause_that_names_nobody_else():
    counts = {"周星驰你再演下去就像周润发真糟糕": 5, "周润发演得糟糕": 5}
    person = next(each for each in film(reviews(counts)).shown("person") if each.name == "周润发")
    assert person.quoted("blame")[0]["text"] == "周润发演得糟糕"


def test_a_point_has_the_stars_of_its_reviews_against_the_films():
    rated = [{"text": text, "stars": 1} for text in reviews({"结局糟糕": 4})]
    rated += [{"text": text, "stars": 5} for text in filler(12, 2)]
    assert record(film(rated))["points"] == [
        {"text": "结局糟糕", "side": "blame", "reviews": 4, "stars_gap": -3.0}
    ]


def test_a_users_sentence_is_counted_only_where_its_telling_words_are():
    counts = {"结局的烟花精彩": 2, "那场烟火真好": 1, "结局精彩": 5, "剧情拖沓": 4, "剧情糟糕": 40}
    own = {
        "烟花很好看": "praise",
        "结尾的烟花很美": "praise",
        "故事太冗长": "blame",
        "票价太贵": "blame",
    }
    summary = film(reviews(counts), points=own)
    assert {each.name: each.reviews for each in summary.shown("point") if each.is_own} == {
        "烟花很好看": 3,
        "结尾的烟花很美": 3,
        "故事太冗长": 4,
        "票价太贵": 0,
    }
    assert "剧情拖沓" not in [each.name for each in summary.shown("point")]


def test_general_praise_of_a_person_needs_only_the_person_but_a_judgement_must_be_made():
    own = dict.fromkeys(["吴孟达很棒", "吴孟达很可爱"], "praise")
    summary = film(reviews({"达叔真好": 4, "吴孟达精彩": 3}), points=own)
    counts = {each.name: each.reviews for each in summary.shown("point")}
    assert counts == {"吴孟达很棒": 7, "吴孟达很可爱": 0}


def test_a_claim_is_made_in_other_words_but_not_by_another_complaint():
    same = ["剧情都是老生常谈", "故事太模板化了", "情节非常常规，毫无惊喜"]
    other = ["剧情太差了", "剧情太混乱了", "故事太压抑了"]
    texts = [f"{text}。{more}" for text, more in zip(same + other, filler(6), strict=True)]
    table = scored_table(pd.DataFrame({"text": texts, "stars": 2}), yingping.load())
    summary = summarise_film(table, FilmFacts("甲", points={"剧情老套": "blame"}), RECORD)
    [point] = [each for each in summary.shown("point") if each.is_own]
    assert summary.mentions.of_topic(point.topic).review.tolist() == [0, 1, 2]


@pytest.mark.parametrize("fast", ["节奏太快", "节奏快得跟不上", "节奏很快看不懂", "剧情太短"])
def test_the_opposite_complaint_does_not_make_a_claim(fast):
    texts = reviews({"节奏太慢真差": 3, "剧情拖沓": 6, "节奏太赶真差": 2, f"{fast}真差": 4})
    own = dict.fromkeys(["节奏太慢", "剧情冗长", "节奏太快"], "blame")
    summary = film(texts, points=own)
    slow, long, hasty = (
        set(summary.mentions.of_topic(point.topic).review)
        for name in own
        for point in summary.shown("point")
        if point.name == name
    )
    assert {*range(3)} <= slow <= {*range(9)} and {*range(3, 9)} <= long <= {*range(9)}
    assert {9, 10} <= hasty <= {*range(9, 15)}


def test_a_long_sentence_is_counted_without_its_flourishes():
    own = {"剧情像老太太的裹脚布一样拖沓，看得人坐立不安": "blame"}
    summary = film(reviews({"剧情拖沓": 6, "画面糟糕": 5}), points=own)
    assert [each.reviews for each in summary.shown("point") if each.is_own] == [6]


@pytest.mark.parametrize(
    ("written", "wording"),
    [
        ("只不过剧情太拖沓了，", "剧情太拖沓了"),
        ("本人觉得配乐很好听！", "配乐很好听"),
        ("不過劇情太拖沓啦", "劇情太拖沓"),
        ("②ＰＳ：3D效果很好", "3D效果很好"),
        ("⒋配乐还不错", "配乐还不错"),
        ("另一方面节奏太慢", "节奏太慢"),
        ("画面和配乐也都", None),
        ("倒不觉得前后两段的拍法存在割裂", None),
        ("不觉得好笑", "不觉得好笑"),
        ("妈妈的角色很感人", "妈妈的角色很感人"),
        ("说明白了很多道理", "说明白了很多道理"),
        ("雖然劇情拖沓", None),
        ("毁原著毁原著", None),
        ("媽的剧情太烂了", None),
        ("哈哈镜那段很好笑", "哈哈镜那段很好笑"),
        ("里昂演得真好", "里昂演得真好"),
        ("PS痕迹太重了", "PS痕迹太重了"),
        ("比起那段冗长的独白", None),
        ("当卖萌也不好玩的时候", None),
        ("超级期待", None),
        ("远远低于期待", "远远低于期待"),
        ("可台词毫无说服力", "台词毫无说服力"),
        ("可爱的配角很多", "可爱的配角很多"),
        ("结局太感人T,", "结局太感人"),
        ("反转很精彩66666", "反转很精彩"),
        ("演技没的说", "演技没的说"),
        ("剧情老套又怎样", None),
        ("除却生涩的表演", None),
        ("5毛特效太假", "5毛特效太假"),
        ("可乐广告太多了", "可乐广告太多了"),
    ],
)
def test_a_wording_loses_its_opening_and_keeps_the_reviewers_spelling(written, wording):
    assert as_wording(written) == wording


def test_a_sentence_that_few_make_does_not_displace_a_point_that_is_like_it():
    counts = {"周润发演技精彩": 20, "画面精彩": 3}
    summary = film(reviews(counts), points={"周润发的演技很细腻": "praise"})
    assert points(summary)[0] == ("周润发演技精彩", "praise", 20)


def test_a_point_keeps_its_text_while_it_holds():
    first = film(reviews({"故事真是拖沓": 4, "画面精彩": 3}))
    later = scored(reviews({"剧情拖沓": 30}, 2))
    assert points(summarise_film(later, FilmFacts("甲"), RECORD)) == [("剧情拖沓", "blame", 30)]
    kept = summarise_film(later, FilmFacts("甲"), RECORD, previous=first.shown("point"))
    assert points(kept) == [("故事真是拖沓", "blame", 30)]


def test_a_kept_text_is_not_lent_to_a_wider_claim():
    first = film(reviews({"故事真是拖沓": 4}))
    later = scored(reviews({"剧情糟糕": 30}, 2))
    kept = summarise_film(later, FilmFacts("甲"), RECORD, previous=first.shown("point"))
    assert points(kept) == [("剧情糟糕", "blame", 30)]


def test_a_clause_that_lacks_a_claims_judgement_or_person_does_not_make_it():
    counts = {"周润发演技精彩": 4, "周星驰演技精彩": 9, "剧情拖沓": 3, "剧情糟糕": 30}
    own = {"周润发的演技很好": "praise", "剧情又臭又长": "blame"}
    summary = film(reviews(counts), points=own)
    assert [each.reviews for each in summary.shown("point") if each.is_own] == [4, 3]


def test_a_judgement_makes_a_claim_on_the_thing_that_it_implies():
    summary = film(reviews({"节奏拖沓": 4, "太拖沓了": 5}), points={"节奏太慢": "blame"})
    assert points(summary) == [("节奏太慢", "blame", 9)]


def test_what_a_bad_review_makes_an_exception_for_is_not_blamed():
    counts = {
        "特效糟糕": 4,
        "除了特效都很糟糕": 3,
        "一星给特效其余糟糕": 3,
        "除了特效糟糕还很长": 1,
        "只有特效没做好真糟糕": 1,
    }
    rated = [{"text": text, "stars": 1} for text in reviews(counts)]
    summary = film(rated, points={"特效很差": "blame"})
    [point] = [each for each in summary.shown("point") if each.is_own]
    assert summary.mentions.of_topic(point.topic).review.tolist() == [0, 1, 2, 3, 10, 11]


def test_a_charge_is_not_counted_from_reviews_that_are_only_near_it():
    texts = ["完全不尊重观众", "请尊重一下原著", "导演一点也不尊重电影", "小说被改得面目全非"]
    texts += ["豆瓣为什么不能打负分", "看到评分这么低就放心了"]
    table = pd.DataFrame({"text": reviews(dict.fromkeys(texts, 3)) + filler(100, 2), "stars": 1})
    own = dict.fromkeys(["不尊重女性", "原著抄袭", "水军刷分", "评分虚高", "毁原著"], "blame")
    scores = scored_table(table, yingping.load())
    summary = summarise_film(scores, FilmFacts("甲", points=own), RECORD)
    assert [each.name for each in summary.shown("point") if each.is_own and each.reviews] == [
        "毁原著"
    ]


def test_a_sentence_on_someone_whom_no_review_names_is_made_by_none():
    own = {"吴京演技糟糕": "blame", "灯塔的画面很糟糕": "blame", "周润发演技糟糕": "blame"}
    counts = {"周润发演技糟糕": 5, "周星驰演技糟糕，周润发": 4, "浪费了周润发的演技真差": 4}
    summary = film(reviews(counts | {"画面糟糕": 6}), points=own)
    assert [each.reviews for each in summary.shown("point") if each.is_own] == [0, 0, 5]


def with_a_scandal(counts, point):
    rated = [{"text": text, "stars": 5} for text in reviews({"画面精彩": 60})]
    rated += [{"text": text, "stars": 2} for text in reviews({"演技糟糕": 8}, 2)]
    rated += [{"text": text, "stars": 1, "p_positive": 0.1} for text in reviews(counts, 3)]
    rated += [{"text": "逃税是一回事，画面精彩", "stars": 5}] * bool(counts)
    summary = film(rated, points={point: "blame"})
    return next(each.reviews for each in summary.shown("point") if each.is_own)


def test_a_sentence_on_an_event_counts_those_on_its_side_who_bring_it_up_in_any_word():
    scandal = {"刚听说逃税": 5, "偷税的人拍的": 4, "税务局通报了": 3}
    assert with_a_scandal(scandal, "主演偷税漏税") == 12
    assert with_a_scandal({}, "主演偷税漏税") == 0


def test_a_claim_on_an_event_needs_its_person():
    scandal = {"听说周润发逃税": 6, "偷税的人拍的": 6, "周星驰来了": 5}
    assert with_a_scandal(scandal, "周润发偷税") == 6
    assert with_a_scandal(scandal, "周星驰偷税") == 0


def test_neither_an_insult_nor_a_word_of_a_few_reviews_is_an_event():
    assert with_a_scandal({"辣鸡电影院": 12}, "配乐辣鸡") == 0
    assert with_a_scandal({"税务局通报了": 3}, "主演偷税漏税") == 0


def test_a_common_character_links_no_word_to_an_event():
    assert with_a_scandal({"靠锁场抢排片": 12}, "背景全是过场") == 0


def test_the_words_that_a_wording_loses_are_no_part_of_its_claim():
    table = scored(reviews({"起码画面精彩哈哈": 4, "特效真好": 3}) + filler(40))
    first = summarise_film(table, FilmFacts("甲"), RECORD)
    again = summarise_film(table, FilmFacts("甲"), RECORD, previous=first.shown("point"))
    assert "画面精彩" in [each.name for each in first.shown("point")]
    assert sorted(again.mentions.confidence) == pytest.approx(sorted(first.mentions.confidence))


def test_summarising_again_changes_no_count_or_confidence():
    table = scored(reviews({"剧情拖沓": 6, "故事又臭又长真差": 4, "那座灯塔精彩": 5}) + filler(40))
    first = summarise_film(table, FilmFacts("甲"), RECORD)
    again = summarise_film(table, FilmFacts("甲"), RECORD, previous=first.shown("point"))
    assert points(again) == points(first) != []
    assert sorted(again.mentions.confidence) == pytest.approx(sorted(first.mentions.confidence))


def test_a_corrected_point_stays_although_a_better_wording_has_come():
    table = scored(reviews({"这个故事实在是有点拖沓": 1, "剧情拖沓": 30, "画面精彩": 4}))
    seen = Target("point", "这个故事实在是有点拖沓", side="blame")
    corrections = [Correction("rename", seen.name, ("太长",), (seen,))]
    found = summarise_film(table, FilmFacts("甲"), RECORD, corrections=corrections)
    assert points(corrected(found, corrections, FilmFacts("甲"), RECORD))[1:] == [
        ("太长", "blame", 31)
    ]


def test_a_point_does_not_take_the_text_of_a_merges_target_that_is_gone():
    found, merge = film(reviews({"剧情拖沓": 4})), Correction("merge", "剧情拖沓", ("票价太贵",))
    assert points(corrected(found, [merge], FilmFacts("甲"), RECORD)) == [("剧情拖沓", "blame", 4)]


def test_a_theme_with_a_points_words_is_not_merged_with_it_into_another_point():
    texts = reviews({"剧情拖沓": 4, "台词糟糕": 4, "看了剧情拖沓真好的说法": 1})
    found = film(texts, themes={"剧情拖沓": []})
    merged = corrected(
        found, [Correction("merge", "剧情拖沓", ("台词糟糕",))], FilmFacts("甲"), RECORD
    )
    assert ("台词糟糕", "blame", 8) in points(merged)
    assert merged.shown("theme")[0].name == "剧情拖沓"


def test_a_large_films_points_are_counted_on_every_review():
    summary = film(reviews({"剧情拖沓": 1500, "画面精彩": 700}))
    assert points(summary) == [("画面精彩", "praise", 700), ("剧情拖沓", "blame", 1500)]


def test_the_networks_can_be_fitted_again(tmp_path):
    from tools import fit_points
    from yingping.topics.networks import WEIGHTS_FILE

    texts = ["剧情太拖沓了", "剧情讲的是两个人", "画面非常漂亮", "画面里有一只猫"]
    texts += ["剧情真的拖沓", "台词很尴尬", "画面很漂亮", "配乐很好听", "台词太尴尬", "配乐好听"]
    table = pd.DataFrame({"film": [*"甲" * 10, *"乙" * 10], "text": texts * 2, "stars": 3})
    table.to_parquet(tmp_path / "a.parquet")
    labels = pd.DataFrame({"row": range(4), "start": 0, "label": [2, 0] * 2})
    labels["side"] = ["blame", "blame", "praise", "praise"]
    sides = labels.assign(file="a.parquet", end=2, is_person=0, label=labels.label // 2)
    sides.to_csv(tmp_path / "sides.csv")
    rated = [
        labels.assign(film=name, row=labels.row + at, reviews=[f"{at}", None, f"{at + 2}", None])
        for name, at in (("甲", 0), ("乙", 10))
    ]
    pd.concat(rated).to_csv(tmp_path / "wordings.csv")
    read = [" ".join(map(str, range(at, at + 10))) for at in (0, 10)]
    films = {"film": [*"甲乙"], "file": "a.parquet", "is_held_out": [0, 1], "read": read}
    pd.DataFrame(films).assign(is_random=1).to_csv(tmp_path / "films.csv")
    main = {"claim": "剧情拖沓", "side": "blame", "keywords": ["拖沓"], "reviews": [0, 4, 10, 14]}
    (tmp_path / "points.json").write_text(json.dumps({"甲": [main], "乙": [main]}))

    output = tmp_path / "weights.json"
    fit_points.main([str(tmp_path), "--labels", str(tmp_path), "--output", str(output)])
    fitted, bundled = (
        {name: [np.shape(weights) for weights, _ in layers] for name, layers in own.items()}
        for own in (json.loads(path.read_bytes()) for path in (output, WEIGHTS_FILE))
    )
    assert fitted == bundled


def test_a_films_own_matter_is_not_crowded_out_by_ways_of_blaming_the_story(real_data):
    table = pd.read_parquet(real_data / "reviews" / "train.parquet")
    [summary] = yingping.summarise(table[table.film == "26873582"])
    assert any("蝗虫" in each["text"] for each in summary["points"] if each["side"] == "blame")


def test_a_films_largest_complaint_is_not_left_out_for_sharing_a_keyword(real_data):
    table = pd.read_parquet(real_data / "reviews" / "train.parquet")
    [summary] = yingping.summarise(table[table.film == "future"])
    first = next(each for each in summary["points"] if each["side"] == "blame")
    assert first["text"].startswith(("剧本", "剧情", "故事")) and first["reviews"] > 90


def test_a_wider_wording_replaces_a_point_and_does_not_repeat_it(real_data):
    table = pd.read_parquet(real_data / "reviews" / "maoyan.parquet")
    [summary] = yingping.summarise(table[table.film == "三生三世十里桃花"])
    blame = [each for each in summary["points"] if each["side"] == "blame"]
    assert [each["reviews"] > 50 for each in blame if "电视" in each["text"]] == [True]


def test_a_large_film_read_on_two_threads_has_the_same_mentions(monkeypatch):
    reviews = release([5, 3, 1] * 40 + [5] * 10)
    alone = film(reviews)
    monkeypatch.setattr(parallel, "_LARGEST_PART", 0)
    together = film(reviews)
    assert alone.points("praise") and together.topics == alone.topics
    assert together.mentions.review.tolist() == alone.mentions.review.tolist()


def test_a_point_is_worded_in_simplified_characters_where_any_reviewer_uses_them():
    assert points(film(reviews({"劇情拖沓": 6, "剧情拖沓": 1}))) == [("剧情拖沓", "blame", 7)]
    assert points(film(reviews({"劇情拖沓": 6}))) == [("劇情拖沓", "blame", 6)]
