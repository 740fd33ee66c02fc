"""BERT with two heads: stars for a whole text, and a side and aspects for each clause."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from yingping.core import training
from yingping.core.arrays import Floats, Integers, bounds_of, padded_batches
from yingping.core.encoder import load_encoder
from yingping.core.sides import SIDES
from yingping.corpus.marks import ASPECT_LETTERS
from yingping.model.network import STARS
from yingping.text.clauses import clause_spans
from yingping.text.normalise import normalise

# Longer reviews cost too much to label.
LONGEST_TEXT = 140
# BERT's last layers serve its own pretraining task, and its first need no tuning.
_LAYERS = 10
_FROZEN_LAYERS = 4
_HEAD_TOKENS, _TAIL_TOKENS = 56, 32
_MOST_TOKENS = 510
_TOKENS_PER_BATCH = 1400
_TOKEN = re.compile(r"[a-z]+|\d+|\S")
_CLOSING_SPACE = re.compile(r"(?<=\w)\s+$")
# Back to the punctuation that BERT met in pretraining.
_STAND_INS = str.maketrans(",!?;:“”‘’—… \n", "，！？；：\"\"''-。，。")

# A text's tokens, in one list for each clause.
Tokens = list[list[int]]


class Labels(NamedTuple):
    stars: Floats
    """[text, STARS]: scores."""
    sides: Floats
    """[clause, SIDES]: chances, for all the texts' clauses in order."""
    aspects: Floats
    """[clause, ASPECT_LETTERS]: chances."""


class Teacher(nn.Module):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.bert, self.vocabulary = load_encoder(encoder)
        self.bert.encoder.layer = self.bert.encoder.layer[:_LAYERS]
        self.bert.embeddings.requires_grad_(False)
        self.bert.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)
        self.output = nn.Linear(self.bert.config.hidden_size, STARS)
        self.clauses = nn.Linear(self.bert.config.hidden_size, len(SIDES) + len(ASPECT_LETTERS))
        for weight in (*self.output.parameters(), *self.clauses.parameters()):
            nn.init.zeros_(weight)
        # Most clauses judge no given aspect.
        nn.init.constant_(self.clauses.bias[len(SIDES) :], -4)

    def whole(self, normalised: str) -> Tokens:
        """As one clause. A long review keeps its head and its tail, where verdicts stand."""
        ids = self._ids(normalised)
        is_long = len(ids) > _HEAD_TOKENS + _TAIL_TOKENS
        return [ids[:_HEAD_TOKENS] + ids[-_TAIL_TOKENS:] if is_long else ids]

    def by_clause(self, text: str) -> Tokens:
        clauses = (text[start:end] for start, end in clause_spans(text))
        # A space that closes a clause stands for a comma, and normalising would trim it.
        return [self._ids(normalise(_CLOSING_SPACE.sub(",", each)).text) for each in clauses]

    def forward(self, texts: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """[text, STARS] scores, and [clause, SIDES and then aspects] scores."""
        first, last = self.vocabulary["[CLS]"], self.vocabulary["[SEP]"]
        rows = [[first, *(each for own in text for each in own)][:_MOST_TOKENS] for text in texts]
        device = self.output.weight.device
        tokens = nn.utils.rnn.pad_sequence(
            [torch.tensor([*row, last]) for row in rows], batch_first=True
        ).to(device)
        real = tokens != 0
        # [text, token, width]
        states = self.bert(input_ids=tokens, attention_mask=real).last_hidden_state.float()
        mean = (states * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True)
        pooling = torch.zeros(sum(map(len, texts)), *tokens.shape)
        clause = 0
        for row, text in enumerate(texts):
            start = 1
            for own in text:
                pooling[clause, row, start : start + len(own)] = 1 / max(len(own), 1)
                clause, start = clause + 1, start + len(own)
        return self.output(mean), pooling.flatten(1).to(device) @ self.clauses(states).flatten(0, 1)

    @torch.no_grad()
    def label(self, texts: Sequence[str]) -> Labels:
        self.prepare()
        tokens = list(map(self.by_clause, texts))
        bounds = bounds_of(list(map(len, tokens)))
        stars = np.zeros((len(texts), STARS), np.float32)
        clauses = torch.zeros(int(bounds[-1]), self.clauses.out_features)
        for rows in batches_by_length(tokens, _TOKENS_PER_BATCH):
            own = np.concatenate([np.arange(bounds[row], bounds[row + 1]) for row in rows])
            scores, clause_scores = self([tokens[row] for row in rows])
            stars[rows], clauses[own] = scores.cpu().numpy(), clause_scores.cpu()
        sides, aspects = clauses[:, : len(SIDES)], clauses[:, len(SIDES) :]
        return Labels(stars, sides.softmax(dim=1).numpy(), aspects.sigmoid().numpy())

    def prepare(self) -> torch.device:
        """Whole bfloat16 weights are a quarter quicker than casting them at each step."""
        self.to(device := training.best_device())
        self.bert.to(torch.bfloat16 if training.has_bfloat16(device) else torch.float32)
        return device

    def save(self, path: Path) -> None:
        tuned = {name: each for name, each in self.named_parameters() if each.requires_grad}
        training.save_tensors(path, tuned)

    @classmethod
    def load(cls, path: Path, encoder: str) -> "Teacher":
        teacher = cls(encoder)
        teacher.load_state_dict(load_file(path), strict=False)
        return teacher

    def _ids(self, normalised: str) -> list[int]:
        known = self.vocabulary
        return [
            known.get(each, known["[UNK]"])
            for piece in _TOKEN.findall(normalised.translate(_STAND_INS))
            for each in ([piece] if piece in known else piece)
        ]


def batches_by_length(texts: Sequence[Tokens], tokens: int, seed: int = 0) -> list[Integers]:
    """Batches of like length and of about `tokens` tokens, in a random order."""
    chance = np.random.default_rng(seed)
    lengths = np.array([2 + sum(map(len, text)) for text in texts], int)
    order = np.argsort(lengths + chance.random(len(lengths)))
    batches = list(padded_batches(order, lengths, tokens))
    return [batches[index] for index in chance.permutation(len(batches))]
