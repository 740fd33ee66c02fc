"""A pretrained BERT, used in training only: as the parser's teacher, and for word vectors."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from yingping.core.errors import YingpingError
from yingping.core.progress import Progress
from yingping.core.training import best_device, mixed_precision

# A word on its own has no context, which is what the later layers are for.
_WORD_LAYERS = 4
_LONGEST_WORD = 6
_WORDS_PER_BATCH = 256


def load_encoder(name: str) -> tuple[Any, dict[str, int]]:
    """A BERT model and its vocabulary, from the Hugging Face hub or a folder."""
    try:
        import transformers
    except ImportError:
        raise YingpingError(
            'BERT needs transformers. In the checkout, run: pip install ".[teacher]"'
        ) from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # Drawing BERT's dropout masks would take a fifth of the training time on a CPU.
        bert = transformers.BertModel.from_pretrained(
            name,
            add_pooling_layer=False,
            attn_implementation="eager",
            hidden_dropout_prob=0,
            attention_probs_dropout_prob=0,
        )
        return bert, transformers.BertTokenizer.from_pretrained(name).get_vocab()
    except OSError as error:
        raise YingpingError(
            f"Could not load the encoder {name}: {error}\n"
            "Check the connection, or give a folder that holds it in place of its name."
        ) from None


@torch.no_grad()
def encode_words(words: Sequence[str], name: str, width: int, progress: Progress) -> Tensor:
    """[word, width]: what BERT makes of each word alone."""
    bert, vocabulary = load_encoder(name)
    bert.encoder.layer = bert.encoder.layer[:_WORD_LAYERS]
    bert.to(device := best_device()).eval()
    first, last, unknown = (vocabulary[token] for token in ("[CLS]", "[SEP]", "[UNK]"))
    tokens = [
        [first, *(vocabulary.get(char, unknown) for char in word[:_LONGEST_WORD]), last]
        for word in words
    ]
    lengths = torch.tensor(list(map(len, tokens)))
    states, done = torch.zeros(len(words), bert.config.hidden_size), 0
    for length in lengths.unique():
        alike = torch.nonzero(lengths == length)[:, 0]
        for rows in alike.split(_WORDS_PER_BATCH):
            with mixed_precision(device):
                output = bert(torch.tensor([tokens[row] for row in rows], device=device))
            states[rows] = output.last_hidden_state[:, 1:-1].float().mean(dim=1).cpu()
            progress("BERT word vectors", done := done + len(rows), len(words))
        # Otherwise the largest component would be the word's length.
        states[alike] -= states[alike].mean(dim=0)
    return principal_components(states, width)


def principal_components(rows: Tensor, width: int) -> Tensor:
    """[row, width], scaled to a standard deviation of 1."""
    rows = rows - rows.mean(dim=0)
    components = rows @ torch.linalg.svd(rows, full_matrices=False).Vh[:width].T
    components = components / components.std().clamp(min=1e-9)
    return torch.nn.functional.pad(components, (0, width - components.shape[1]))
