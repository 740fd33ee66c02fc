import random

import jieba

from yingping.text import tokenizer
from yingping.text.normalise import normalise
from yingping.text.word_lists import read_word_list
from yingping.text.words import MAX_SENTENCE_WORDS, Segmenter


def sentences(text, dictionary=()):
    return Segmenter(dictionary).cut([normalise(text)]).sentences()


def test_words_are_those_of_stock_jieba(tmp_path):
    stock = jieba.Tokenizer()
    stock.tmp_dir = str(tmp_path)
    for text in [
        "中华人民共和国成立那年的故事拍得荡气回肠",
        "韩梅梅演的小杭研太出戏了",
        "t恤上印着3d特效",
    ]:
        assert sentences(text) == [stock.lcut(text)]
    chance = random.Random(0)
    pieces = [*"中华人民共和国家研究生命起源结合成分子的是不了龘a1%", "电影", "共和", "𠀀", "😀"]
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 30))) for _ in range(500)]
    texts += ["", "\n", "c++和at&t 3.5%-x_y", "中华人民共和国全国人民代表大会常务委员会", ""]
    assert tokenizer.cut(texts) == list(map(stock.lcut, texts))


def test_sentences_end_after_their_closing_marks_and_at_line_breaks():
    assert sentences("他说：“好看！”我不信\n再见") == [
        ["他", "说", ":", "“", "好看", "!", "”"],
        ["我", "不信"],
        ["再见"],
    ]


def test_a_space_between_clauses_is_a_comma_but_not_between_latin_words():
    assert sentences("画面好 剧情差 so bad") == [["画面", "好", ",", "剧情", "差", "so", "bad"]]


def test_a_long_sentence_is_cut_at_a_pause_if_it_has_one():
    clause = " ".join(f"w{n}x" for n in range(30))
    assert [len(each) for each in sentences(f"{clause},z {clause}")] == [31, 31]
    unbroken = sentences(" ".join(f"w{n}x" for n in range(100)))
    assert [len(each) for each in unbroken] == [MAX_SENTENCE_WORDS, MAX_SENTENCE_WORDS, 4]


def test_a_dictionary_keeps_its_words_whole_and_leaves_other_segmenters_alone():
    text = "克里斯·諾蘭真是絕絕子 trip"
    (words,) = sentences(text, ["克里斯·诺兰", "絕絕子", "ip"])
    assert words == ["克里斯·诺兰", "真是", "绝绝子", "trip"]
    assert "克里斯·诺兰" not in sentences(text)[0]


def test_word_lists_take_jiebas_own_form():
    content = "# names\n绝绝子 100 a\n\n诺兰 nr\nstar wars\n"
    assert read_word_list(content) == ["star wars", "绝绝子", "诺兰"]
