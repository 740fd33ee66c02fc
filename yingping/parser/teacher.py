"""The slow, accurate parser that the bundled one learns from: BERT with a biaffine scorer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from yingping.core import training
from yingping.core.encoder import load_encoder, principal_components
from yingping.core.layers import SequenceDropout
from yingping.parser.biaffine import BiaffineScorer, ParserNetwork, Tokens
from yingping.text.normalise import fold

# BERT's last layers serve its own pretraining task, and its first need no tuning.
LAYERS = 10
FROZEN_LAYERS = 4
MAX_CHARACTERS_IN_WORD = 6
_BERT_RATE = 1.2e-4
# BERT's Chinese vocabulary lacks these, and has their nearest kin.
_STAND_INS = str.maketrans("“”‘’—…", "\"\"''-。")


class Teacher(ParserNetwork):
    words_per_batch = 600
    share_of_schedule = 2 / 3

    def __init__(self, relations: Sequence[str], encoder: str) -> None:
        super().__init__()
        self.relations = list(relations)
        self.bert, self.vocabulary = load_encoder(encoder)
        self.bert.encoder.layer = self.bert.encoder.layer[:LAYERS]
        self.bert.embeddings.requires_grad_(False)
        self.bert.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        self.context = nn.LSTM(
            self.bert.config.hidden_size, 300, batch_first=True, bidirectional=True
        )
        self.dropout = SequenceDropout(0.2)
        self.scorer = BiaffineScorer(600, 400, 300, len(relations))

    def forward(self, sentences: Sequence[Tokens]) -> Tensor:
        tokens, pooling = self._encode(sentences)
        # [sentence, character, width]
        states = self.bert(input_ids=tokens, attention_mask=tokens != 0).last_hidden_state
        # [sentence, word, width]
        words, _ = self.context(self.dropout(pooling @ states))
        result: Tensor = self.dropout(words)
        return result

    def optimiser(self, rate: float) -> torch.optim.Optimizer:
        new = [*self.context.parameters(), *self.scorer.parameters()]
        return training.adam([(self.bert.parameters(), _BERT_RATE), (new, rate)], betas=(0.9, 0.98))

    def character_vectors(self, width: int) -> tuple[str, Tensor]:
        """Return BERT's characters, and the principal components of their embeddings."""
        known = [each for each in sorted(self.vocabulary) if len(each) == 1 and fold(each) == each]
        rows = [self.vocabulary[each] for each in known]
        table = self.bert.embeddings.word_embeddings.weight.detach().cpu()[rows].float()
        return "".join(known), principal_components(table, width)

    def _encode(self, sentences: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Character ids, and the matrix that averages each word's characters."""
        unknown = self.vocabulary["[UNK]"]
        limit = self.bert.config.max_position_embeddings - 2
        room = max(1, min(MAX_CHARACTERS_IN_WORD, limit // len(sentences[0])))
        spelled = [[word.translate(_STAND_INS)[-room:] for word in words] for words in sentences]
        width = 2 + max(sum(map(len, words)) for words in spelled)
        tokens = torch.zeros(len(spelled), width, dtype=torch.long)
        pooling = torch.zeros(len(spelled), len(spelled[0]), width)
        for row, words in enumerate(spelled):
            ids = [self.vocabulary["[CLS]"]]
            for position, word in enumerate(words):
                pooling[row, position, len(ids) : len(ids) + len(word)] = 1 / len(word)
                ids += [self.vocabulary.get(char, unknown) for char in word]
            tokens[row, : len(ids) + 1] = torch.tensor([*ids, self.vocabulary["[SEP]"]])
        device = self.scorer.root.device
        return tokens.to(device), pooling.to(device)
