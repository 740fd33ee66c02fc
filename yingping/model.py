"""A trained sentiment model: raw text in, a calibrated verdict out."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save
from safetensors.torch import load_file as load_tensors

from yingping import folders
from yingping.classifiers.inputs import Inputs, Lexicon, build_inputs
from yingping.classifiers.logistic import calibrated
from yingping.classifiers.network import Architecture, Network
from yingping.classifiers.ngrams import NgramModel
from yingping.classifiers.packing import pack, unpack
from yingping.columns import Flags, Floats, consecutive_batches
from yingping.explain import Explanation, explain
from yingping.hmm.features import featurise
from yingping.hmm.mhmm import Hmm
from yingping.hmm.polarity import PolarityHmm
from yingping.keys import find, text_keys
from yingping.parser.parses import Parses, parse_words
from yingping.reader import Reader, check_texts
from yingping.text.normalise import normalise
from yingping.text.words import Words
from yingping.training import save_tensors

Sentiment = Literal["positive", "negative", "uncertain"]
UNCERTAIN_WITHIN = 0.1
_CHARACTERS_PER_BATCH = 300_000


@dataclass(frozen=True)
class Verdict:
    text: str
    p_positive: float
    """Assumes that praise and blame were equally likely before the text was read."""
    sentiment: Sentiment


@dataclass
class Model:
    reader: Reader
    lexicon: Lexicon
    network: Network
    hmm: Hmm | None
    polarity: PolarityHmm | None
    ngrams: NgramModel | None
    calibration: Floats
    trained_keys: NDArray[np.uint64]
    """Sorted hashes of the normalised texts that it trained on."""
    record: dict[str, Any] = field(default_factory=dict)
    """How it was trained: `settings`, `history`, `reviews`, and its `validation` scores."""

    def predict(self, texts: Sequence[str]) -> list[Verdict]:
        texts = texts if isinstance(texts, str) else list(texts)
        chances = self.p_positive(texts).tolist()
        return [Verdict(text, p, sentiment_of(p)) for text, p in zip(texts, chances, strict=True)]

    def p_positive(self, texts: Sequence[str]) -> Floats:
        check_texts(texts)
        chances = np.zeros(len(texts))
        for rows in consecutive_batches(map(len, texts), _CHARACTERS_PER_BATCH):
            chances[rows] = self.judge(*self.read(texts[rows]))
        return chances

    def explain(self, text: str) -> Explanation:
        """The words and pairs whose removal moves the verdict the most."""
        return explain(text, self.reader, self.p_positive)

    def trained_on(self, texts: Sequence[str]) -> Flags:
        return find(self.trained_keys, text_keys(normalise(text).text for text in texts)) >= 0

    def read(self, texts: Sequence[str]) -> tuple[list[str], Words]:
        """Normalised texts and their words, parsed if this model reads pairs."""
        normalised = list(map(normalise, texts))
        words = self.reader.segmenter.cut(normalised)
        if self.network.recipe.reads_pairs:
            words = parse_words(self.reader.parser, words)
        return [each.text for each in normalised], words

    def inputs(self, words: Words) -> Inputs:
        features = None
        if self.hmm and self.polarity and isinstance(words, Parses):
            features = featurise(self.reader.pairs(words), self.hmm, self.polarity)
        return build_inputs(words, features, self.lexicon, self.network.recipe)

    def votes(self, normalised: Sequence[str], inputs: Inputs) -> Floats:
        """[text, voter]: the log odds of the network, and of the n-grams if there are any."""
        odds = [self.network.log_odds(inputs)]
        if self.ngrams:
            odds.append(self.ngrams.log_odds(normalised))
        return np.column_stack(odds)

    def judge(self, normalised: Sequence[str], words: Words) -> Floats:
        """`p_positive` for what `read` gave. A text with nothing known keeps its even odds."""
        chances = calibrated(self.votes(normalised, self.inputs(words)), self.calibration)
        # Digits beyond these depend on the order of sums, and so on the batch.
        return np.where(self.lexicon.knows_any(words), chances, 0.5).round(5)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.reader.save(folder)
        lexicon = {
            "words": list(self.lexicon.words),
            "characters": "".join(self.lexicon.characters),
        }
        (folder / "lexicon.json").write_text(json.dumps(lexicon, ensure_ascii=False), "utf-8")
        save_tensors(folder / "network.safetensors", pack(self.network.state_dict()))
        (folder / folders.TRAINED_KEYS).write_bytes(save({"keys": self.trained_keys}))
        if self.hmm and self.polarity:
            self.hmm.save(folder)
            self.polarity.save(folder / "polarity.safetensors")
        if self.ngrams:
            self.ngrams.save(folder / "ngrams.safetensors")
        description = {
            "architecture": asdict(self.network.architecture),
            "calibration": self.calibration.tolist(),
            "record": self.record,
        }
        folders.describe(folder, "model", description)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        description = folders.read_description(folder, "model")
        hmm = polarity = ngrams = None
        if "polarity.safetensors" in description["files"]:
            hmm, polarity = Hmm.load(folder), PolarityHmm.load(folder / "polarity.safetensors")
        if "ngrams.safetensors" in description["files"]:
            ngrams = NgramModel.load(folder / "ngrams.safetensors")
        weights = unpack(load_tensors(folder / "network.safetensors"))
        words, characters = weights["words.weight"], weights["characters.weight"]
        network = Network(Architecture(**description["architecture"]), words, characters, hmm)
        network.load_state_dict(weights)
        return cls(
            Reader.load(folder),
            Lexicon(**json.loads((folder / "lexicon.json").read_bytes())),
            network.eval(),
            hmm,
            polarity,
            ngrams,
            np.array(description["calibration"]),
            load_file(folder / folders.TRAINED_KEYS)["keys"],
            description["record"],
        )


def sentiment_of(p_positive: float) -> Sentiment:
    if abs(p_positive - 0.5) < UNCERTAIN_WITHIN:
        return "uncertain"
    return "positive" if p_positive > 0.5 else "negative"
