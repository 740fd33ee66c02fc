from itertools import product

import pytest
import torch

from tests import corpus
from tests.yingping.parser.trees import is_tree
from yingping.core.progress import no_progress
from yingping.parser.examples import sample_sentences
from yingping.parser.grafting import graft
from yingping.parser.recipe import ParserTraining, train_parser
from yingping.parser.student import Student
from yingping.parser.treebank import as_sentence

TREEBANK = [
    as_sentence(words, [3, 3, 0], ["Exp", "mDegr", "Root"])
    for words in product(corpus.TARGETS, corpus.DEGREES, corpus.PRAISE)
]
TEXTS = [review["text"] for review in corpus.invented_reviews(40)]


def test_distillation_learns_and_resumes_to_the_same_parser(tiny_bert, tmp_path):
    def train(checkpoints, progress=no_progress):
        recipe = ParserTraining(str(tiny_bert), teacher_epochs=2, words=40, epochs=4)
        return train_parser(TREEBANK, [TEXTS], [], recipe, tmp_path / checkpoints, progress)

    def interrupt(activity, done, total):
        if activity.startswith("Student epoch 3"):
            raise KeyboardInterrupt

    whole, record = train("whole")
    with pytest.raises(KeyboardInterrupt):
        train("broken", interrupt)
    steps = []
    resumed, _ = train("broken", lambda activity, *_: steps.append(activity))

    assert record["taught_words"] >= 40
    assert record["validation"]["lf"] > 0.9
    assert not any(step.startswith(("Teacher epoch", "Student epoch 2 of 4")) for step in steps)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)
    whole.save(tmp_path / "parser", record)
    assert Student.load(tmp_path / "parser").parse([["剧情", "很", "好看"]]) == [
        ([3, 3, 0], ["Exp", "mDegr", "Root"])
    ]


def test_held_out_sentences_reach_neither_teacher_nor_student(tmp_path):
    sample = sample_sentences(["剧情很精彩！配乐太吵。"], 100, avoid=TREEBANK)
    assert ["".join(words) for words in sample] == ["配乐太吵。"]
    _, record = train_parser(
        TREEBANK, [], TREEBANK[:7], ParserTraining(None, 1, 1, 1), tmp_path, no_progress
    )
    assert record["treebank_sentences"] == len(TREEBANK) - 7


def test_grafting_makes_new_trees_from_the_treebanks_phrases():
    longer = as_sentence(
        ["新", "片", "的", "配乐", "动人"], [2, 4, 2, 5, 0], ["Desc", "Poss", "mAux", "Exp", "Root"]
    )
    short = as_sentence(["剧情", "很", "差"], [3, 3, 0], ["Exp", "mDegr", "Root"])
    grafted = graft([longer, short], copies=20, seed=0)
    assert all(is_tree([arc.head for arc in each.arcs]) for each in grafted)
    assert as_sentence(["剧情", "动人"], [2, 0], ["Exp", "Root"]) in grafted
    expected = ["新", "片", "的", "配乐", "很", "差"], [2, 4, 2, 6, 6, 0]
    assert as_sentence(*expected, ["Desc", "Poss", "mAux", "Exp", "mDegr", "Root"]) in grafted
