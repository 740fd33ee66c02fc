import pytest

from tests.scored import filler, film


def reviews(counts):
    """Each text so many times, with other words around it, among reviews of nothing."""
    texts = [text for text, count in counts.items() for _ in range(count)]
    around = zip(filler(len(texts), 1), texts, filler(len(texts), 2), strict=True)
    return [f"{before}。{text}。{after}" for before, text, after in around] + filler(100)


def by_name(topics):
    return {each.name: each for each in topics}


def test_synonyms_make_one_theme_named_by_the_commonest():
    found = film(reviews({"原著真好": 9, "小说真好": 4, "改编糟糕": 5, "没读原作": 2}))
    theme = found.shown("theme")[0]
    assert (theme.name, theme.english) == ("原著", "the source")
    assert theme.terms == ["原著", "改编", "小说", "原作"]
    assert (theme.reviews, theme.praise, theme.blame) == (20, 13, 5)


def test_a_theme_on_no_list_is_found_in_one_film_alone():
    found = film(reviews({"灯塔真好": 6, "那座灯塔": 6, "灯塔糟糕": 3, "烂片": 20, "一星": 20}))
    assert [(each.name, each.reviews) for each in found.shown("theme")] == [("灯塔", 15)]


def test_a_latin_title_is_no_theme():
    texts = reviews({"看了Frozen": 8, "Frozen这片": 8})
    assert "Frozen" in by_name(film(texts).shown("theme"))
    assert not film(texts, "冰雪奇缘 Frozen").shown("theme")


def test_the_most_mentioned_theme_is_shown_however_usual_it_is():
    rare = (
        "灯塔 码头 邮局 钟楼 沙漠 草原 寺庙 油轮 冰川 隧道 峡谷 矿井 驿站 瀑布 牧场 粮仓 烟囱 盐田"
    )
    counts = {f"那个{word}": 8 for word in rare.split()} | {"说到导演": 9}
    assert "导演" in by_name(film(reviews(counts) + filler(900, 5)).shown("theme"))


def test_a_short_form_goes_to_its_person_and_a_directors_title_to_a_director():
    counts = {"张译演得真好": 10, "喜欢张译的表演": 10, "张艺谋导演": 4, "导演张艺谋": 4}
    counts |= {"喜欢张导": 3, "张导拍的": 3, "喜欢黄教主": 8, "教主演得真好": 4, "看到教主": 4}
    people = by_name(film(reviews(counts)).shown("person"))
    assert (people["张译"].reviews, people["张艺谋"].reviews) == (20, 14)
    assert [each.reviews for each in people.values() if "教主" in each.terms] == [16]


def test_a_mention_takes_the_side_of_its_passage_and_not_of_its_review():
    mixed = [{"text": text, "stars": 3} for text in reviews({"特效精彩，配乐糟糕": 10})]
    themes = by_name(film(mixed).shown("theme"))
    assert (themes["特效"].praise, themes["特效"].blame) == (10, 0)
    assert (themes["配乐"].praise, themes["配乐"].blame) == (0, 10)


def test_another_film_is_a_theme_and_the_films_own_title_is_not():
    texts = reviews(
        {"比《雾港迷踪》差": 5, "像雾港迷踪那样": 5, "《白鹭洲头》来了": 6, "看白鹭洲头": 6}
    )
    for found in (film(texts, "白鹭洲头 Egret Isle"), film(texts)):
        assert [(each.name, each.reviews) for each in found.shown("theme")] == [
            ("《雾港迷踪》", 10)
        ]


def test_a_users_theme_comes_first_and_takes_its_terms_from_the_others():
    texts = reviews({"特效精彩": 20, "票太貴了": 1, "建模糟糕": 2})
    found = film(texts, themes={"花费": ["太贵", "建模"], "无人提及": ["爆米花"]})
    assert [(each.name, each.reviews) for each in found.shown("theme")] == [
        ("花费", 3),
        ("特效", 20),
    ]


def test_a_person_is_counted_under_every_name_and_is_no_theme():
    found = film(reviews({"达叔演技炸裂": 6, "怀念吴孟达": 4, "吴孟达真好": 2}))
    [person] = found.shown("person")
    assert (person.name, person.reviews, person.praise) == ("吴孟达", 12, 8)
    assert [(each.name, each.praise) for each in found.reasons(person)] == [("演技", 6)]
    assert list(by_name(found.shown("theme"))) == ["演技"]


def test_an_unknown_name_is_found_with_its_short_forms():
    counts = {"韩沐岚演得真好": 4, "喜欢韩沐岚的表演": 4, "女主韩沐岚": 3, "韩导": 1, "沐岚加油": 1}
    assert [(each.name, each.reviews) for each in film(reviews(counts)).shown("person")] == [
        ("韩沐岚", 13)
    ]


def test_a_given_name_that_is_a_common_word_is_not_counted():
    counts = {"马可爱演得真好": 4, "喜欢马可爱的表演": 4, "主演是马可爱": 3, "那只猫很可爱": 5}
    assert people(counts) == {"马可爱": 11}


def test_a_name_in_a_title_or_in_a_list_is_not_confused():
    found = film(reviews({"王家卫·梁朝伟": 3, "王家卫真好": 5, "看梁朝伟": 4, "《寻找周星驰》": 6}))
    assert {each.name: each.reviews for each in found.shown("person")} == {"王家卫": 8, "梁朝伟": 7}


def test_the_films_page_and_the_user_add_names():
    texts = reviews({"罗宾斯真好": 1, "大头糟糕": 1, "路远舟": 1})
    found = film(
        texts,
        credits=["蒂姆·罗宾斯", "路远舟", "无人提起"],
        nicknames={"路远舟": ["大头"]},
    )
    assert [(each.name, each.reviews) for each in found.shown("person")] == [
        ("路远舟", 2),
        ("蒂姆·罗宾斯", 1),
    ]


def people(counts):
    return {each.name: each.reviews for each in film(reviews(counts)).shown("person")}


@pytest.mark.parametrize(
    "texts",
    [
        ["是她们的笑容", "但是她们和导演的互动", "让她们的表演", "给她们的状态", "而她们的眼神"],
        ["巴音布鲁克永远的神", "再回巴音布鲁克", "巴音布鲁克太美了", "看到巴音布鲁克就想哭"],
        ["安全带的戏很好", "喜欢安全带那段", "安全带一出场", "女主和安全带"],
    ],
)
def test_a_pronoun_a_place_or_a_thing_is_no_person(texts):
    assert people(dict.fromkeys(texts, 3)) == {}


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("林青霞", "青霞姐"),
        ("孔孝真", "孔欧尼"),
        ("文淇", "文琪"),
        ("布拉德皮特", "Brad Pitt"),
        ("塞尔玛", "Thelma"),
        ("约翰", "John"),
        ("卡西莫多", "加西莫多"),
        ("雷德福", "Redford"),
        ("迈克尔", "麦克"),
    ],
)
def test_a_familiar_misspelt_or_latin_form_is_the_same_person(name, other):
    texts = ("{}的演技真好", "喜欢{}的表演", "主演是{}")
    counts = {text.format(form): n for form, n in ((name, 4), (other, 2)) for text in texts}
    assert people(counts) == {name: 18}


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("顾森西", "顾森湘"),
        ("张家辉", "梁家辉"),
        ("唐僧", "大圣"),
        ("杰克", "Rose"),
        ("张艺谋", "张译"),
        ("李安", "玛丽安"),
    ],
)
def test_two_people_with_like_names_stay_apart(name, other):
    texts = ("{}的演技真好", "喜欢{}的表演", "主演是{}")
    counts = {text.format(form): n for form, n in ((name, 5), (other, 3)) for text in texts}
    assert people(counts) == {name: 15, other: 9}


def test_a_transcription_belongs_to_the_latin_name_that_it_fits_best():
    texts = ("{}的演技真好", "喜欢{}的表演", "主演是{}")
    forms = {"罗斯": 4, "Ross": 2, "Rachel": 3}
    counts = {text.format(form): n for form, n in forms.items() for text in texts}
    assert people(counts) == {"罗斯": 18, "Rachel": 9}


def test_a_given_and_a_family_name_are_one_person_but_a_pair_is_two():
    apart = {"喜欢艾米丽": 6, "布兰切特真好": 6}
    assert list(people(apart | {"艾米丽布兰切特": 2}).values()) == [14]
    assert len(people(apart | {"艾米丽布兰切特": 2, "布兰切特和艾米丽": 1})) == 2


def test_someone_whom_the_film_only_calls_to_mind_is_not_of_it():
    counts = {"是黄晓明": 9, "是马思纯": 6, "在模仿周星驰": 3, "不如周星驰": 2, "周星驰真好": 2}
    assert list(people(counts)) == ["黄晓明", "马思纯"]


def test_an_insult_does_not_name_a_neutral_theme():
    themes = film(reviews({"太低俗了": 12, "喜剧真好": 6, "很搞笑": 3})).shown("theme")
    assert {each.name: each.reviews for each in themes} == {"低俗": 12, "喜剧": 9}


def test_a_piece_of_the_title_is_no_theme():
    counts = {"看了新喜剧之王": 12, "不如喜剧之王": 12, "这之王": 1, "特效真好": 4}
    assert list(by_name(film(reviews(counts), "新喜剧之王").shown("theme"))) == ["特效"]


def test_a_listed_word_in_the_title_is_no_theme():
    found = film(reviews({"看了青春派": 12, "特效真好": 4}), "青春派")
    assert list(by_name(found.shown("theme"))) == ["特效"]


def test_two_uses_of_a_word_in_a_small_film_make_no_theme():
    texts = [*filler(20), "灯塔真好", "那座灯塔", "配乐真好", "配乐糟糕"]
    assert film(texts).shown("theme") == []


def test_a_theme_counts_the_words_that_its_points_count():
    found = film(reviews({"配乐糟糕": 6, "歌很难听": 5, "陈凯歌来了": 2, "《笑傲江湖》": 2}))
    assert by_name(found.shown("theme"))["配乐"].reviews == 11


def test_a_theme_is_quoted_by_its_name_and_without_swearing_or_stars():
    counts = {"灯塔，码头真好": 3, "那座灯塔，那个码头": 6, "灯塔真好": 1}
    counts |= {"灯塔真他妈精彩": 1, "灯塔真好值五星": 1, "看见灯塔": 6}
    theme = by_name(film(reviews(counts)).shown("theme"))["灯塔"]
    assert "码头" in theme.terms
    assert [each["text"] for each in theme.quoted("praise")] == ["灯塔真好"]


def test_an_idiom_is_no_listed_theme_by_its_last_characters():
    themes = film(reviews({"一针见血": 6, "触目惊心": 6})).shown("theme")
    assert not any(each.english for each in themes)


def test_a_judgement_with_a_themes_name_gives_it_words():
    [theme] = film(reviews({"很感动": 6, "看到哽咽": 3, "我哭": 2, "哭戏": 1})).shown("theme")
    assert (theme.name, theme.reviews) == ("感动", 11)
