import torch

from yingping.folders import BUNDLED_PARSER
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
        assert torch.allclose(states[row], student([sentence])[0], atol=1e-4)
