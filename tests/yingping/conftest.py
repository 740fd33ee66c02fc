import pytest

from tests import corpus


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A real BERT folder, with random weights."""
    import transformers

    folder = tmp_path_factory.mktemp("bert")
    words = corpus.TARGETS + corpus.PRAISE + corpus.BLAME + corpus.DEGREES
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set("".join(words) + ",。"))]
    (folder / "vocab.txt").write_text("\n".join(tokens), encoding="utf-8")
    transformers.BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    transformers.set_seed(0)
    config = transformers.BertConfig(len(tokens), 16, 5, 2, 16)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
