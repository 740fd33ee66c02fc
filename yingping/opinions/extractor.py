"""All that was learned about opinions, and the way from parsed texts to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import load_file, save

from yingping import folders
from yingping.columns import Floats, Integers, consecutive_batches, sigmoid
from yingping.opinions.aspects import Aspects
from yingping.opinions.choosing import Reading
from yingping.opinions.grammar import Phrases
from yingping.opinions.links import Links, find_links
from yingping.opinions.network import LinkNetwork
from yingping.opinions.places import BUNDLED_OPINIONS
from yingping.opinions.polarity import SIGNALS, Polarity
from yingping.opinions.records import Opinion
from yingping.opinions.vocabulary import Vocabulary
from yingping.parser.parses import Parses
from yingping.reader import Reader

# On the tuning labels, this leaves room above both a precision of 0.8 and a recall of 0.6.
THRESHOLD = 0.7
_WORDS_PER_BATCH = 8000
_TABLES = "tables.safetensors"


@dataclass(frozen=True)
class Extractor:
    vocabulary: Vocabulary
    polarity: Polarity
    networks: list[LinkNetwork]

    def opinions(
        self, texts: Sequence[str], parses: Parses, aspects: Aspects, threshold: float = THRESHOLD
    ) -> list[list[Opinion]]:
        found: list[list[Opinion]] = [[] for _ in texts]
        for rows in consecutive_batches(parses.lengths, _WORDS_PER_BATCH):
            part = parses.take(np.arange(rows.start, rows.stop))
            phrases = Phrases.of(part)
            links = find_links(part, phrases, self.vocabulary, self.polarity)
            reading = Reading(part, phrases, links, *self.score(links))
            for text, opinion in reading.opinions(texts[rows], aspects, threshold):
                found[rows.start + text].append(opinion)
        return found

    def score(self, links: Links) -> tuple[Floats, Floats]:
        """Each link's odds of being an opinion, and the chance that it is praise."""
        with torch.inference_mode():
            votes = torch.stack([torch.stack(network(links)) for network in self.networks])
        odds = np.exp(votes[:, 0].numpy().astype(float).clip(max=12))
        # A word that is surely a target, as 画面 is in 画面和音效都好, is nobody's opinion.
        words = len(links.measures)
        is_target = np.bincount(links.target, _mean_odds(odds, links.target), words) > 1
        is_bare = links.signals[:, SIGNALS.index("negated")] == 0
        odds[:, is_target[links.opinion] & is_bare] = 0
        return _mean_odds(odds, links.target), sigmoid(votes[:, 1].mean(dim=0).numpy())

    def save(self, folder: Path, record: dict[str, Any]) -> None:
        """Into an empty folder."""
        parts = {"vocabulary": self.vocabulary.tables, "polarity": self.polarity.tables}
        for number, network in enumerate(self.networks):
            weights = network.state_dict().items()
            parts[f"network{number}"] = {name: each.half().numpy() for name, each in weights}
        arrays = {f"{part}/{name}": each for part in parts for name, each in parts[part].items()}
        (folder / _TABLES).write_bytes(save({name: a.copy() for name, a in arrays.items()}))
        folders.describe(folder, "extractor", {"record": record})

    @classmethod
    def load(cls, folder: Path) -> "Extractor":
        folders.read_description(folder, "extractor")
        parts: dict[str, dict[str, Any]] = {}
        for key, array in sorted(load_file(folder / _TABLES).items()):
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = array
        vocabulary, polarity = Vocabulary(parts.pop("vocabulary")), Polarity(parts.pop("polarity"))
        networks = [LinkNetwork().eval() for _ in parts]
        for network, weights in zip(networks, parts.values(), strict=True):
            network.load_state_dict({name: torch.from_numpy(a) for name, a in weights.items()})
        return cls(vocabulary, polarity, networks)


def _mean_odds(odds: Floats, target: Integers) -> Floats:
    """Of [network, link]. Averaged as chances, so that a sure network cannot outvote the rest."""
    chances = np.mean([own / (1 + np.bincount(target, own)[target]) for own in odds], axis=0)
    result: Floats = chances / (1 - np.bincount(target, chances)[target])
    return result


@cache
def bundled_extractor() -> Extractor:
    return Extractor.load(BUNDLED_OPINIONS)


@cache
def bundled_reader() -> Reader:
    return Reader()
