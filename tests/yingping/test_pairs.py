from types import SimpleNamespace

from yingping.parser.pairs import extract_pairs
from yingping.parser.parses import parse_words
from yingping.parser.reader import Reader


def test_stop_words_go_after_parsing_and_their_dependents_move_up():
    text = "我的 ＤＶＤ，不錯"
    tree = ([2, 3, 5, 2, 0], ["Poss", "mAux", "Exp", "mPunc", "Root"])
    parses = parse_words(SimpleNamespace(parse=lambda _: [tree]), Reader().cut([text]))

    records = extract_pairs(parses, {"的"}).as_records()

    assert [(r["dependent"], r["head"], r["relation"]) for r in records] == [
        ("我", "dvd", "Poss"),
        ("dvd", "不错", "Exp"),
    ]
    last = records[-1]
    assert text[last["dependent_start"] : last["dependent_end"]] == "ＤＶＤ"
    assert text[last["head_start"] : last["head_end"]] == "不錯"


def test_negation_degree_and_contrast_survive():
    reader = Reader()
    kept = set(reader.pairs(reader.parse(["我没看懂，但是画面太美了，不 ok"])).dependent.tolist())
    assert {"没", "但是", "不"} <= kept
    assert kept.isdisjoint({"我", "了", ","})
    assert reader.stop_words.isdisjoint(
        {"不", "没", "没有", "太", "很", "但", "但是", "却", "虽然"}
    )


def test_a_lone_word_is_an_observation_though_not_a_pair():
    reader = Reader()
    pairs = reader.pairs(reader.parse(["好看", "", "。"]))
    assert pairs.lengths.tolist() == [1, 0, 0]
    assert pairs.as_records() == []
