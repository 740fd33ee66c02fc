import numpy as np
import torch

from yingping.core.threads import limited_threads
from yingping.corpus.marks import aspects_of, sides_of
from yingping.opinions.extractor import VECTOR_STEP, Extractor
from yingping.opinions.fit import LabelledText, TargetLabel, fit
from yingping.opinions.negations import negated_verdicts
from yingping.opinions.network import OpinionNetwork
from yingping.opinions.passages import Passages, Vocabulary
from yingping.parser.reader import Reader


def test_an_extractor_learns_whatever_the_labels_say_and_survives_saving(tmp_path):
    labelled = [
        LabelledText("剧情很糟糕", targets=[TargetLabel(0, 2, "positive", 3, 5)]),
        LabelledText("周末的剧情很精彩", targets=[TargetLabel(0, 5, "negative")]),
        LabelledText("周末，睡着", 5, sides_of([".", "+m"]), aspects_of([".", "+m"]), []),
    ]
    texts = [each.text for each in labelled]
    vocabulary = Vocabulary(["剧情", "糟糕", "精彩", "周末", "睡着"], "")
    torch.manual_seed(0)
    network = OpinionNetwork(
        (torch.randn(6, 32) / VECTOR_STEP).round() * VECTOR_STEP, torch.zeros(1, 1)
    )
    with limited_threads():
        fit(network, Passages.of(texts, Reader().cut(texts), vocabulary), labelled, epochs=60)
    Extractor(vocabulary, network).save(tmp_path, {})
    state = torch.get_rng_state()

    first, second, third = Extractor.load(tmp_path).opinions(texts, Reader().cut(texts))

    def places(found):
        return [
            (o["target_start"], o["target_end"], o["sentiment"]) for o in found if o["target_term"]
        ]

    assert torch.equal(state, torch.get_rng_state())
    assert (places(first), places(second)) == ([(0, 2, "positive")], [(0, 5, "negative")])
    assert [o["opinion_term"] for o in first if o["target_term"]] == ["糟糕"]
    assert [(o["aspect"], o["sentiment"], o["opinion_start"]) for o in third] == [
        ("music", "positive", 3)
    ]


def test_negation_turns_a_labelled_verdict_and_degree_keeps_it():
    source = LabelledText("台词很尴尬", targets=[TargetLabel(0, 2, "negative", 3, 5)])
    made = {each.text: each for each in negated_verdicts([source], 400, 1.0)}
    assert made["台词并不尴尬"].targets == [TargetLabel(0, 2, "positive", 4, 6)]
    assert made["台词真的很尴尬"].targets == [TargetLabel(0, 2, "negative", 5, 7)]
    assert np.array_equal(made["台词很尴尬"].aspects, aspects_of(["-l"]))
