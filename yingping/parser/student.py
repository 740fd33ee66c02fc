"""The bundled parser: a small BiLSTM over words and their characters."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from yingping.core import folders
from yingping.core.arrays import Strings, bounds_of, padded_batches
from yingping.core.layers import Linear, SequenceDropout, directions_of, read_both_ways
from yingping.core.training import save_tensors
from yingping.parser.biaffine import BiaffineScorer, ParserNetwork, Tokens

FILES = ("parser.json", "vocabulary.json", "weights.safetensors")
_LONGEST_WORD = 7
_WORD_DROPOUT = 0.1
# About what one more batch costs.
_MOST_PADDING = 400


@dataclass(frozen=True)
class Shape:
    character_width: int = 96
    word_width: int = 64
    input_width: int = 128
    width: int = 112
    layers: int = 3
    arc_width: int = 112
    label_width: int = 96


LIGHT = Shape(
    character_width=48, word_width=32, input_width=64, width=64, layers=1,
    arc_width=48, label_width=32
)  # fmt: skip


class Student(ParserNetwork):
    words_per_batch = 5000

    def __init__(
        self, relations: Sequence[str], words: Sequence[str], characters: str, shape: Shape
    ) -> None:
        super().__init__()
        self.relations, self.shape = list(relations), shape
        self.words = {word: row for row, word in enumerate(words, start=1)}
        self.characters = {char: row for row, char in enumerate(characters, start=1)}
        self.word_vectors = _zero_table(len(words) + 1, shape.word_width)
        self.character_vectors = _zero_table(len(characters) + 1, shape.character_width)
        self.character_vectors.requires_grad_(False)
        self.length_vectors = _zero_table(_LONGEST_WORD + 1, shape.input_width)
        self.mix = Linear(shape.word_width + 3 * shape.character_width, shape.input_width)
        self.layers = nn.ModuleList(
            nn.LSTM(inputs, shape.width, batch_first=True, bidirectional=True)
            for inputs in [shape.input_width] + [2 * shape.width] * (shape.layers - 1)
        )
        self.dropout = SequenceDropout(0.1)
        self.scorer = BiaffineScorer(
            2 * shape.width, shape.arc_width, shape.label_width, len(relations)
        )

    def forward(self, sentences: Sequence[Tokens]) -> Tensor:
        codes, vectors = self._look_up(sentences)
        return self._in_context(nn.functional.embedding(codes.view(len(sentences), -1), vectors))

    def read(self, sentences: Sequence[Tokens]) -> Iterator[tuple[list[int], Tensor]]:
        """Makes each distinct word's vector once, and pads, for fewer and fuller batches."""
        codes, vectors = self._look_up(sentences)
        lengths = np.fromiter(map(len, sentences), int)
        starts, order = bounds_of(lengths), np.argsort(lengths, kind="stable")
        order = order[lengths[order] > 0]
        for rows in padded_batches(order, lengths, self.words_per_batch, padding=_MOST_PADDING):
            own = lengths[rows]
            places = starts[rows, None] + np.minimum(np.arange(own[-1]), own[:, None] - 1)
            inputs = nn.functional.embedding(codes[torch.from_numpy(places)], vectors)
            unequal = torch.from_numpy(own).to(inputs.device) if own[0] < own[-1] else None
            yield rows.tolist(), self._in_context(inputs, unequal)

    def _look_up(self, sentences: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Every word's row in a table of the distinct words' vectors, and that table."""
        tokens = Strings.of(list(chain.from_iterable(sentences)))
        ids = np.fromiter(chain.from_iterable(map(self._spell, tokens.distinct)), np.int64)
        # [distinct word, (word, length, first, middle and last character)]
        rows = torch.from_numpy(ids.reshape(-1, 5)).to(self.scorer.root.device)
        words = rows[..., 0]
        if self.training:
            words = words * (torch.rand(words.shape, device=words.device) > _WORD_DROPOUT)
        spelling = self.character_vectors(rows[..., 2:]).flatten(1)
        mixed = self.mix(torch.cat([self.word_vectors(words), spelling], dim=1))
        codes = torch.from_numpy(tokens.codes).to(rows.device)
        return codes, mixed + self.length_vectors(rows[..., 1])

    def _in_context(self, inputs: Tensor, lengths: Tensor | None = None) -> Tensor:
        """Run the BiLSTM layers. Give `lengths` if the batch is padded."""
        states: Tensor = self.dropout(inputs)
        for depth, layer in enumerate(self.layers):
            if lengths is None:
                update = layer(states)[0]
            else:
                ahead, back = directions_of(cast(nn.LSTM, layer))
                update = read_both_ways(ahead, back, states, lengths)
            states = states + self.dropout(update) if depth else self.dropout(update)
        return states

    def _spell(self, word: str) -> tuple[int, ...]:
        middle = word[len(word) // 2] if len(word) > 2 else ""
        characters = (self.characters.get(char, 0) for char in (word[0], middle, word[-1]))
        return self.words.get(word, 0), min(len(word), _LONGEST_WORD), *characters

    def save(self, folder: Path, record: Mapping[str, Any]) -> None:
        """`record` says how the parser was trained, and what it scored."""
        halves = {name: weight.half() for name, weight in self.state_dict().items()}
        save_tensors(folder / "weights.safetensors", halves)
        vocabulary = {
            "relations": self.relations,
            "words": list(self.words),
            "characters": "".join(self.characters),
        }
        text = json.dumps(vocabulary, ensure_ascii=False)
        (folder / "vocabulary.json").write_text(text, encoding="utf-8")
        folders.describe(folder, "parser", {"shape": asdict(self.shape), "training": record})

    @classmethod
    def load(cls, folder: Path) -> "Student":
        shape = Shape(**folders.read_description(folder, "parser")["shape"])
        student = cls(**json.loads((folder / "vocabulary.json").read_bytes()), shape=shape)
        student.load_state_dict(load_file(folder / "weights.safetensors"))
        return student.eval()


def _zero_table(rows: int, width: int) -> nn.Embedding:
    table: nn.Embedding = nn.Embedding.from_pretrained(torch.zeros(rows, width), freeze=False)
    return table
