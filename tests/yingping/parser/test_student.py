import torch

from yingping.core.folders import BUNDLED_PARSER
from yingping.parser.student import Student


@torch.no_grad()
def test_sentences_of_mixed_lengths_are_read_as_each_is_alone():
    student = Student.load(BUNDLED_PARSER).eval()
    words = ["画面", "很", "美", ",", "但是", "剧情", "太", "拖沓"]
    sentences = [words[:3], words, words[5:], words[:1], words[4:]]
    states = {
        row: each
        for rows, batch in student.read(sentences)
        for row, each in zip(rows, batch, strict=True)
    }
    for row, sentence in enumerate(sentences):
        assert torch.allclose(states[row][: len(sentence)], student([sentence])[0], atol=1e-4)


def test_padding_changes_no_parse():
    student = Student.load(BUNDLED_PARSER)
    words = ["画面", "很", "美", ",", "但是", "剧情", "太", "拖沓", "了", "。"] * 3
    sentences = [words[start:end] for start in range(10) for end in range(start + 1, 30, 3)]
    assert student.parse(sentences) == [student.parse([each])[0] for each in sentences]
