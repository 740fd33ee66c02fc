"""The bundled parser: a small BiLSTM over words and their characters."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from yingping import folders
from yingping.columns import Strings, bounds_of
from yingping.parser.biaffine import BiaffineScorer, ParserNetwork, Tokens, equal_length_batches
from yingping.training import SequenceDropout, save_tensors

FILES = ("parser.json", "vocabulary.json", "weights.safetensors")
_LONGEST_WORD = 7
_WORD_DROPOUT = 0.1
_REMEMBERED_WORDS = 300_000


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
    words_per_batch = 2500

    def __init__(
        self, relations: Sequence[str], words: Sequence[str], characters: str, shape: Shape
    ) -> None:
        super().__init__()
        self.relations, self.shape = list(relations), shape
        self.words = {word: row for row, word in enumerate(words, start=1)}
        self.characters = {char: row for row, char in enumerate(characters, start=1)}
        self._spellings: dict[str, tuple[int, ...]] = {}
        self.word_vectors = _zero_table(len(words) + 1, shape.word_width)
        self.character_vectors = _zero_table(len(characters) + 1, shape.character_width)
        self.character_vectors.requires_grad_(False)
        self.length_vectors = _zero_table(_LONGEST_WORD + 1, shape.input_width)
        self.mix = nn.Linear(shape.word_width + 3 * shape.character_width, shape.input_width)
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
        return self._in_context(codes.view(len(sentences), -1), vectors)

    def read(self, sentences: Sequence[Tokens]) -> Iterator[tuple[list[int], Tensor]]:
        """Makes each distinct word's vector once, and not once in every batch."""
        codes, vectors = self._look_up(sentences)
        lengths = list(map(len, sentences))
        batches = list(equal_length_batches(sentences, self.words_per_batch))
        # With few sentences of each length, one packed pass costs less than a pass for each length.
        if not self.training and len(batches) > 2 and len(sentences) <= 6 * len(batches):
            states = self._packed_in_context(vectors[codes].split(lengths))
            yield from ((rows, states[rows, : lengths[rows[0]]]) for rows in batches)
            return
        starts = bounds_of(lengths)
        for rows in batches:
            places = starts[rows][:, None] + np.arange(len(sentences[rows[0]]))
            yield rows, self._in_context(codes[torch.from_numpy(places)], vectors)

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

    def _in_context(self, codes: Tensor, vectors: Tensor) -> Tensor:
        states: Tensor = self.dropout(nn.functional.embedding(codes, vectors))
        for depth, layer in enumerate(self.layers):
            update = self.dropout(layer(states)[0])
            states = states + update if depth else update
        return states

    def _packed_in_context(self, sentences: Sequence[Tensor]) -> Tensor:
        """[sentence, word, width], padded, for sentences of any lengths."""
        packed = nn.utils.rnn.pack_sequence(list(sentences), enforce_sorted=False)
        for depth, layer in enumerate(self.layers):
            update = layer(packed)[0]
            packed = packed._replace(data=packed.data + update.data) if depth else update
        return nn.utils.rnn.pad_packed_sequence(packed, batch_first=True)[0]

    def _spell(self, word: str) -> tuple[int, ...]:
        if (spelling := self._spellings.get(word)) is None:
            if len(self._spellings) > _REMEMBERED_WORDS:
                self._spellings.clear()
            middle = word[len(word) // 2] if len(word) > 2 else ""
            characters = (self.characters.get(char, 0) for char in (word[0], middle, word[-1]))
            spelling = (self.words.get(word, 0), min(len(word), _LONGEST_WORD), *characters)
            self._spellings[word] = spelling
        return spelling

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
        # New layers draw random weights, which must not move the host program's generator.
        with torch.random.fork_rng(devices=[]):
            student = cls(**json.loads((folder / "vocabulary.json").read_bytes()), shape=shape)
        student.load_state_dict(load_file(folder / "weights.safetensors"))
        return student.eval()


def _zero_table(rows: int, width: int) -> nn.Embedding:
    table: nn.Embedding = nn.Embedding.from_pretrained(torch.zeros(rows, width), freeze=False)
    return table
