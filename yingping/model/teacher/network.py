"""BERT with the student's heads: stars for a text, sides and aspects for a clause, and links."""

import re
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from yingping.core import training
from yingping.core.arrays import Integers, bounds_of, padded_batches
from yingping.core.encoder import load_encoder
from yingping.model.heads import STARS, Heads, Outputs, Places, Reading, collect_outputs
from yingping.model.inputs import CLAUSE, Inputs
from yingping.text.clauses import Clauses
from yingping.text.words import Words

# The teacher leaves out a text with more tokens than this.
MOST_TOKENS = 400
# The teacher's `Inputs` have a row for each token. These are their columns, beside `CLAUSE`.
_TOKEN, _OPENS_WORD = range(2)
_HEAD_WIDTH = 256
_TOKENS_PER_BATCH = 12_000
_MASKED = 0.05
_PIECE = re.compile(r"[a-z]+|\d+|\S")
# Normalising changed the punctuation that BERT met in pretraining, and this changes it back.
_STAND_INS = str.maketrans(",!?;:“”‘’—… \n", "，！？；：\"\"''-。，。")


class Teacher(nn.Module):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.bert, self.vocabulary = load_encoder(encoder)
        width = self.bert.config.hidden_size
        self.output = nn.Linear(width, STARS)
        self.heads = Heads(width, _HEAD_WIDTH)
        self.unmask = nn.Linear(width, width)

    def tokens(self, words: Words, clauses: Clauses) -> Inputs:
        spelled = list(map(self._spell, words.word.distinct))
        bounds = bounds_of(list(map(len, spelled)))
        ids = np.zeros((bounds[-1], CLAUSE + 1), np.int32)
        ids[:, _TOKEN], ids[bounds[:-1], _OPENS_WORD] = [each for own in spelled for each in own], 1
        by_word = Inputs(bounds, ids, np.zeros((len(ids), 0))).take(words.word.codes)
        by_word.ids[:, CLAUSE] = by_word.per_item(clauses.holding(words, words.start))
        return Inputs(by_word.bounds[words.bounds], by_word.ids, by_word.polarity)

    def forward(self, tokens: Inputs, masked: Tensor | None = None) -> tuple[Reading, Tensor]:
        """Read a batch. In the texts that are `masked`, hide some tokens and guess them.

        This also returns the loss of those guesses, from which BERT learns reviewers' language.
        """
        device, known = self.output.weight.device, self.vocabulary
        steps = np.arange(-1, tokens.lengths.max() + 1)
        # [text, step]
        is_token = (steps >= 0) & (steps < tokens.lengths[:, None])
        padded = (steps == tokens.lengths[:, None]) * known["[SEP]"] + (steps < 0) * known["[CLS]"]
        padded[is_token] = tokens.ids[:, _TOKEN]
        opens = tokens.ids[:, _OPENS_WORD] > 0
        ids, real, rows, word = (
            torch.from_numpy(each).to(device)
            for each in (padded, padded != 0, np.flatnonzero(is_token), opens.cumsum() - 1)
        )
        hidden = rows[:0]
        if masked is not None:
            is_masked = masked.repeat_interleave(torch.from_numpy(tokens.lengths))
            hidden = rows[torch.nonzero(is_masked & (torch.rand(len(rows)) < _MASKED))[:, 0]]
        shown = ids.flatten().index_fill(0, hidden, known["[MASK]"]).view_as(ids)

        # [text, step, width]
        states = self.bert(input_ids=shown, attention_mask=real).last_hidden_state.float()
        mean = (states * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True)
        flat = states.flatten(0, 1)
        sums = flat.new_zeros(int(opens.sum()), flat.shape[1]).index_add(0, word, flat[rows])
        places = Places.of(tokens.where(opens), device)
        reading = self.heads(sums / word.bincount()[:, None], self.output(mean).float(), places)
        guesses = self.unmask(flat[hidden]) @ self.bert.embeddings.word_embeddings.weight.T
        return reading, nn.functional.cross_entropy(guesses, ids.flatten()[hidden], reduction="sum")

    @torch.no_grad()
    def outputs(self, tokens: Inputs, clause_bounds: Integers) -> Outputs:
        def readings() -> Iterator[tuple[Integers, Reading]]:
            order = np.argsort(tokens.lengths, kind="stable")
            for rows in padded_batches(order, tokens.lengths + 2, _TOKENS_PER_BATCH):
                yield rows, self(tokens.take(rows))[0]

        with training.mixed_precision(self.output.weight.device):
            return collect_outputs(readings(), clause_bounds, self.heads)

    def _spell(self, word: str) -> list[int]:
        known = self.vocabulary
        return [
            known.get(each, known["[UNK]"])
            for piece in _PIECE.findall(word.translate(_STAND_INS)) or [" "]
            for each in ([piece] if piece in known else piece)
        ]
