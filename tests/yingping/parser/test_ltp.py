"""The real LTP library, with a tiny model of random weights."""

import json

import pytest
import torch

from tests.yingping.parser.trees import is_tree
from yingping.core.errors import YingpingError
from yingping.parser.reader import Reader

TEXTS = [
    "剧情很精彩，配乐太糟糕。",
    "好看",
    "画面\ufffd\u0301震撼👍 ok",
    "节奏拖沓，台词尴尬，导演失败",
]


@pytest.fixture(scope="module")
def reader(tiny_bert, tmp_path_factory):
    import shutil

    from ltp.nerual import LTP

    folder = shutil.copytree(tiny_bert, tmp_path_factory.mktemp("ltp") / "model")
    labels = ["Root", "AGT", "rEXP", "mPUNC", "FEAT"]
    head = {"input_size": 16, "num_labels": len(labels), "arc_hidden_size": 8, "rel_hidden_size": 8}
    model = {
        "_ltp_target_": "ltp_core.models.ltp_model.LTPModule",
        "backbone": {
            "_ltp_target_": "ltp_core.models.utils.load_transformers",
            "config": json.loads((folder / "config.json").read_text()),
        },
        "processor": {"sdp": {"_ltp_target_": "ltp_core.models.processor.WordsWithHead"}},
        "heads": {
            "sdp": {"_ltp_target_": "ltp_core.models.components.graph.BiaffineClassifier", **head}
        },
    }
    config = {"nerual": True, "model": model, "vocabs": {"sdp": labels}}
    (folder / "config.json").write_text(json.dumps(config))
    torch.manual_seed(0)
    network = LTP(config).model
    for weight in network.task_heads.parameters():
        torch.nn.init.normal_(weight)
    torch.save(network.state_dict(), folder / "pytorch_model.bin")
    return Reader(f"ltp:{folder}")


def test_each_of_our_words_gets_one_arc_in_our_spelling(reader, capsys):
    parses = reader.parse(TEXTS)
    assert parses.word.tolist() == Reader().cut(TEXTS).word.tolist()
    assert all(is_tree([arc.head for arc in each.arcs]) for each in parses.as_sentences())
    assert set(parses.relation.distinct) <= {"Root", "Agt", "rExp", "mPunc", "Feat", "eSucc"}
    assert reader.pairs(parses).as_records()
    assert capsys.readouterr().out == ""


def test_a_batch_changes_no_parse(reader):
    together = reader.parse(TEXTS)
    for index, text in enumerate(TEXTS):
        assert together.text(index).as_records() == reader.parse([text]).as_records()


def test_a_folder_that_is_no_model_is_named(tmp_path):
    (tmp_path / "config.json").write_text("not JSON")
    with pytest.raises(YingpingError, match="LTP could not load"):
        Reader(f"ltp:{tmp_path}").parse(["好看"])
