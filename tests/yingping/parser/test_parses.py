import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.yingping.parser.trees import is_tree
from yingping.core.errors import YingpingError
from yingping.core.folders import BUNDLED_PARSER
from yingping.parser.parses import evaluate
from yingping.parser.reader import Reader
from yingping.parser.relations import relation_names, standard_tag
from yingping.parser.treebank import Arc, Sentence, format_conll, parse_conll, score
from yingping.text.normalise import fold

READER = Reader()
PIECES = [
    "剧情",
    "不",
    "很",
    "拖沓",
    "演技",
    "在線",
    "的",
    "，",
    "。",
    " ",
    "\n",
    "OK",
    "👍",
    "3D",
    "但是",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=70).map("".join)


@given(texts)
@example("没有标点的长句子一直说下去也不停" + "".join(map(chr, range(0x4E00, 0x4F00))))
def test_every_sentence_is_a_tree_whose_root_alone_is_called_root(text):
    for sentence in READER.parse([text]).as_sentences():
        assert is_tree([arc.head for arc in sentence.arcs])
        assert all((arc.head == 0) == (arc.relation == "Root") for arc in sentence.arcs)


@given(texts)
def test_offsets_point_into_the_original_text(text):
    words = [word for sentence in READER.parse([text]).as_records() for word in sentence]
    assert [word["start"] for word in words] == sorted(word["start"] for word in words)
    for word in words:
        typed = fold(text[word["start"] : word["end"]])
        assert typed.isspace() or word["word"] == "," or set(word["word"]) <= set(typed)


@given(st.lists(texts, min_size=2, max_size=6))
def test_a_text_parses_the_same_in_any_batch(batch):
    together = READER.parse(batch)
    for index, text in enumerate(batch):
        assert together.text(index).as_records() == READER.parse([text]).as_records()


def test_conll_keeps_a_word_with_two_heads():
    arcs = [Arc(1, 2, "Agt"), Arc(1, 3, "Agt"), Arc(2, 0, "Root"), Arc(3, 2, "eSucc")]
    sentences = [Sentence(["他", "来", "看"], arcs)]
    assert parse_conll(format_conll(sentences)) == sentences


def test_scores_count_arcs():
    gold = Sentence(
        ["甲", "乙", "丙"], [Arc(1, 2, "A"), Arc(1, 3, "A"), Arc(2, 0, "R"), Arc(3, 2, "B")]
    )
    guess = Sentence(gold.words, [Arc(1, 3, "X"), Arc(2, 0, "R"), Arc(3, 1, "B")])
    scores = score([gold], [guess])
    assert (scores.lf, scores.uf) == (2 / 7, 4 / 7)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "no sentences"), ("好看\n", "Line 1"), ("1\t好\t_\t_\t_\t_\t5\tRoot\n", "beyond")],
)
def test_a_bad_treebank_is_named(content, cause):
    with pytest.raises(YingpingError, match=cause):
        parse_conll(content)


def test_every_relation_has_its_names():
    assert len(READER.parser.relations) > 100
    assert all(relation_names(tag) != (tag, tag) for tag in READER.parser.relations)
    assert relation_names("rAgt") == ("反施事", "reverse agent")
    assert [standard_tag(tag) for tag in ("rEXP", "DATV", "dCONT")] == ["rExp", "Datv", "dCont"]


def test_the_bundled_parser_is_small():
    assert sum(file.stat().st_size for file in BUNDLED_PARSER.iterdir()) <= 10_000_000


def test_the_bundled_parser_is_accurate(real_data):
    scores = evaluate(READER.parser, parse_conll((real_data / "treebank/test.conll").read_text()))
    assert scores.lf >= 0.72
    assert scores.uf >= 0.85
