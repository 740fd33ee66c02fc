"""The trained opinion network, and the way from texts to their opinions."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from yingping.core import folders
from yingping.core.arrays import consecutive_batches
from yingping.core.sides import SIDES
from yingping.core.threads import limited_threads
from yingping.core.training import save_tensors
from yingping.opinions.choosing import Chances, choose
from yingping.opinions.network import LEARNED_ASPECTS, OpinionNetwork
from yingping.opinions.passages import Passages, Vocabulary
from yingping.opinions.places import BUNDLED_OPINIONS
from yingping.text.words import Words

_WORDS_PER_PART = 150_000
_WORDS_PER_BATCH = 2000
# About what one more batch costs.
_MOST_PADDING = 250
_TABLES = ("words.weight", "characters.weight")
# The fixed vectors are stored as whole numbers of this size.
VECTOR_STEP = 1 / 16


@dataclass(frozen=True)
class Extractor:
    vocabulary: Vocabulary
    network: OpinionNetwork

    def opinions(self, texts: Sequence[str], words: Words) -> list[list[dict[str, Any]]]:
        """Each text's opinions as they are stored. `records.restore` completes one."""
        found = []
        for rows in consecutive_batches(words.lengths, _WORDS_PER_PART):
            part = words.take(np.arange(rows.start, rows.stop))
            passages = Passages.of(texts[rows], part, self.vocabulary)
            found += choose(passages, self.read(passages))
        return found

    @limited_threads()
    @torch.inference_mode()
    def read(self, passages: Passages) -> Chances:
        words, clauses = len(passages.ids), len(passages.written_clause)
        odds, joins = torch.zeros(words, 2), torch.zeros(words)
        best_odds, best = torch.zeros(words, 2, 2), torch.zeros(words, 2, 2, dtype=torch.long)
        sides = torch.zeros(clauses, len(SIDES))
        aspects = torch.zeros(clauses, len(LEARNED_ASPECTS))
        every = np.arange(len(passages.bounds) - 1)
        for batch in passages.batches(every, _WORDS_PER_BATCH, _MOST_PADDING):
            read = self.network(batch)
            sides[batch.clauses] = read.sides.softmax(dim=1)
            aspects[batch.clauses] = read.aspects.sigmoid()
            links = read.links.exp()
            rows, totals = batch.rows[batch.is_word], links.sum(dim=2)
            odds[rows], joins[rows] = totals[batch.is_word], read.joins[batch.is_word]
            # Most words are surely no target, and need no opinion word.
            is_likely = batch.is_word & (totals.amax(dim=2) > 0.02)
            if is_likely.any():
                top = links[is_likely].mT.topk(2, dim=2)
                best_odds[batch.rows[is_likely]] = top.values
                firsts = batch.rows[:, :1].expand_as(batch.rows)[is_likely]
                best[batch.rows[is_likely]] = top.indices + firsts[:, None, None]
        arrays = odds / (1 + odds), best, best_odds, joins > 0, sides, aspects
        return Chances(*(each.numpy() for each in arrays))

    def save(self, folder: Path, record: dict[str, Any]) -> None:
        """Into an empty folder. The vectors stand apart, as training again does not change them."""
        weights = self.network.state_dict()
        tables = {name: (weights.pop(name) / VECTOR_STEP).round().char() for name in _TABLES}
        save_tensors(folder / "vectors.safetensors", tables)
        save_tensors(folder / "network.safetensors", {n: w.half() for n, w in weights.items()})
        vocabulary = {
            "words": list(self.vocabulary.words),
            "characters": "".join(self.vocabulary.characters),
        }
        (folder / "vocabulary.json").write_text(json.dumps(vocabulary, ensure_ascii=False), "utf-8")
        folders.describe(folder, "extractor", {"record": record})

    @classmethod
    @limited_threads()
    def load(cls, folder: Path) -> "Extractor":
        folders.read_description(folder, "extractor")
        steps = load_file(folder / "vectors.safetensors")
        tables = {name: steps[name] * VECTOR_STEP for name in _TABLES}
        # New layers draw random weights, which must not move the host program's generator.
        with torch.random.fork_rng(devices=[]):
            network = OpinionNetwork(*tables.values())
        network.load_state_dict(tables | load_file(folder / "network.safetensors"))
        vocabulary = Vocabulary(**json.loads((folder / "vocabulary.json").read_bytes()))
        return cls(vocabulary, network.eval())


@cache
def bundled_extractor() -> Extractor:
    return Extractor.load(BUNDLED_OPINIONS)
