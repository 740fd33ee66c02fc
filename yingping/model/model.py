"""A trained sentiment model: raw text in, a calibrated verdict out."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save
from safetensors.torch import load_file as load_tensors

from yingping.core import folders
from yingping.core.arrays import Flags, Floats, consecutive_batches
from yingping.core.keys import find, text_keys
from yingping.core.parallel import map_parts
from yingping.core.progress import Progress, no_progress
from yingping.core.sides import MIDDLING, NO_SIDE, SIDES
from yingping.core.texts import as_texts
from yingping.core.threads import limited_threads
from yingping.core.training import loading, save_tensors
from yingping.hmm.features import featurise
from yingping.hmm.mhmm import Hmm
from yingping.hmm.polarity import PolarityHmm
from yingping.model.explain import Explanation, explain
from yingping.model.heads import STARS, Outputs
from yingping.model.inputs import Inputs, Lexicon, build_inputs
from yingping.model.logistic import calibrated
from yingping.model.network import Architecture, Network
from yingping.model.ngrams import NgramModel
from yingping.model.packing import pack, unpack
from yingping.model.stars import UNCALIBRATED, WITHOUT_STARS, star_chances
from yingping.model.verdicts import Analysis, JudgedClauses, Judgements, Verdict
from yingping.opinions.aspects import Aspects, Grouping
from yingping.opinions.choosing import choose
from yingping.opinions.records import restore
from yingping.parser.parses import Parses
from yingping.parser.reader import Reader
from yingping.text.clauses import Clauses
from yingping.text.normalise import normalise
from yingping.text.words import Words

_UNCERTAIN_WITHIN = 0.1
# A text takes no side if the chance that none of its clauses praises or blames is above this.
_NO_SIDE_ABOVE = 0.5
_CHARACTERS_PER_BATCH = 300_000
T = TypeVar("T")


class Read(NamedTuple):
    """All that one reading of some texts gives."""

    texts: Sequence[str]
    normalised: list[str]
    words: Words
    judged: Judgements
    opinions: list[list[dict[str, Any]]]
    """For each text, as they are stored. The list is empty unless they were asked for."""


@dataclass(repr=False, eq=False)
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
    star_calibration: Floats = field(default_factory=UNCALIBRATED.copy)
    clauses_of: str = ""
    """The digest of the network whose reading of clauses it has: its own, unless fine-tuned."""

    def __repr__(self) -> str:
        shape = self.network.architecture
        return (
            f"<Model {shape.model}: {shape.cell.upper()} of {shape.depth} x {shape.width}, "
            f"{len(self.lexicon.words):,} words, "
            f"trained on {self.record.get('reviews', 0):,} reviews>"
        )

    def predict(self, texts: Iterable[str]) -> list[Verdict]:
        texts = as_texts(texts)
        return list(map(Verdict, texts, *self.judge(texts).columns(texts)))

    def p_positive(self, texts: Iterable[str]) -> Floats:
        return self.judge(texts).p_positive

    def judge(self, texts: Iterable[str]) -> Judgements:
        """Return all that `predict` says, as arrays."""
        return Judgements.join(self.read_in_parts(texts, lambda read: read.judged))

    def analyse(self, texts: Iterable[str], aspects: Grouping | None = None) -> list[Analysis]:
        """Return each text's verdict, clauses and opinions, from one reading.

        `aspects` changes the grouping of targets, as in `{"sets": ["布景"]}`.
        """
        texts, grouping = as_texts(texts), Aspects(aspects)
        # The records are made here, since sending them from a worker costs more than making them.
        parts = self.read_in_parts(texts, lambda read: (read.judged, read.opinions), opinions=True)
        judged, stored = zip(*parts, strict=True)
        opinions = (
            tuple(restore(text, each, grouping) for each in own)
            for text, own in zip(texts, chain.from_iterable(stored), strict=True)
        )
        return list(map(Analysis, texts, *Judgements.join(judged).columns(texts), opinions))

    def explain(self, text: str) -> Explanation:
        """The words and pairs whose removal moves the verdict the most."""
        return explain(text, self.reader, self.p_positive)

    def trained_on(self, texts: Iterable[str]) -> Flags:
        keys = text_keys(normalise(text).text for text in as_texts(texts))
        return find(self.trained_keys, keys) >= 0

    def read(self, texts: Sequence[str]) -> tuple[list[str], Words]:
        """Normalised texts and their words, parsed if this model reads pairs."""
        normalised = list(map(normalise, texts))
        words = self.reader.segmenter.cut(normalised)
        if self.network.design.reads_pairs:
            words = self.reader.parse_words(words)
        return [each.text for each in normalised], words

    def read_in_parts(
        self, texts: Iterable[str], use: Callable[[Read], T], opinions: bool = False
    ) -> list[T]:
        """Read the texts in parts, side by side, and return what `use` makes of each part."""
        return map_parts(lambda part: use(self.read_part(part, opinions)), as_texts(texts))

    def read_inputs(
        self, texts: Sequence[str], progress: Progress = no_progress
    ) -> tuple[list[str], Inputs]:
        """Return normalised texts, and what the network reads of them."""
        normalised, parts = [], []
        for rows in consecutive_batches(map(len, texts), _CHARACTERS_PER_BATCH):
            progress("Reading texts", rows.start, len(texts))
            batch, words = self.read(texts[rows])
            normalised += batch
            parts.append(self.inputs(words, Clauses.of(texts[rows])))
        return normalised, Inputs.join(parts)

    def inputs(self, words: Words, clauses: Clauses) -> Inputs:
        features = None
        if self.hmm and self.polarity and isinstance(words, Parses):
            features = featurise(self.reader.pairs(words), self.hmm, self.polarity)
        return build_inputs(words, clauses, features, self.lexicon, self.network.design)

    def votes(self, normalised: Sequence[str], outputs: Outputs, clauses: Clauses) -> Floats:
        """[text, voter]: the log odds of the network and of any n-grams, then the clauses' votes.

        Musings and quotations come more often from admirers, and faint praise from the others.
        """
        votes = [outputs.log_odds]
        if self.ngrams:
            votes.append(self.ngrams.log_odds(normalised))
        if self.network.architecture.sides:
            owners, sides = clauses.per_item(np.arange(len(clauses))), np.nan_to_num(outputs.sides)
            # Normalising drops a repeated clause, which then has no chances and must not count.
            read = np.bincount(owners, sides.any(axis=1), len(clauses)).clip(1)
            for vote in (sides[:, NO_SIDE], -sides[:, MIDDLING]):
                votes.append(np.bincount(owners, vote, len(clauses)) / read)
        return np.column_stack(votes)

    @limited_threads()
    def read_part(self, texts: Sequence[str], opinions: bool) -> Read:
        """Read a few texts at once, on one thread."""
        (normalised, words), clauses = self.read(texts), Clauses.of(texts)
        outputs = self.network.outputs(self.inputs(words, clauses), clauses.bounds, opinions)
        found = []
        if opinions and self.network.heads:
            found = choose(words, clauses, outputs.sides, outputs.aspects, outputs.links)
        elif opinions:
            found = self.bundled_with_own_dictionary.read_part(texts, opinions).opinions
        judged = self._judge(normalised, words, clauses, outputs)
        return Read(texts, normalised, words, judged, found)

    @cached_property
    def bundled_with_own_dictionary(self) -> "Model":
        """The bundled model, cutting texts into the same words as this one."""
        bundled, dictionary = bundled_model(), self.reader.segmenter.dictionary
        reader = Reader(bundled.reader.parser_source, dictionary, bundled.reader.stop_words)
        return replace(bundled, reader=reader)

    def _judge(
        self, normalised: Sequence[str], words: Words, clauses: Clauses, outputs: Outputs
    ) -> Judgements:
        """A text with nothing that the model knows keeps its even odds."""
        is_known = self.lexicon.knows_any(words)
        chances = calibrated(self.votes(normalised, outputs, clauses), self.calibration)
        # Digits beyond these depend on the order of sums, and so on the batch.
        chances = np.where(is_known, chances, 0.5).round(5)
        stars = star_chances(outputs.scores, chances, self.star_calibration)
        stars[~is_known] = 1 / STARS
        sides = outputs.sides
        if not (self.network.architecture.sides or self.star_calibration[0, 0]):
            # The stand-in for a middling clause is the score of three stars, which is untrained.
            sides[:, MIDDLING] = 0
            sides /= sides.sum(axis=1, keepdims=True)
        sides = sides.round(4)
        sides[clauses.per_item(~is_known)] = np.arange(len(SIDES)) == NO_SIDE
        judged = JudgedClauses(clauses.bounds, clauses.start, clauses.end, sides)
        judged = judged.where(~np.isnan(sides[:, 0]))
        return Judgements(chances, stars.round(5), self._sentiments(chances, judged), judged)

    def _sentiments(self, p_positive: Floats, clauses: JudgedClauses) -> NDArray[np.str_]:
        is_uncertain = np.abs(p_positive - 0.5) < _UNCERTAIN_WITHIN
        if self.network.architecture.sides:
            neither = np.log(clauses.p_sides[:, [MIDDLING, NO_SIDE]].sum(axis=1) + 1e-9)
            owners = clauses.per_item(np.arange(len(clauses)))
            is_uncertain |= np.exp(np.bincount(owners, neither, len(clauses))) > _NO_SIDE_ABOVE
        return np.select([is_uncertain, p_positive > 0.5], ["uncertain", "positive"], "negative")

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
            "star_calibration": self.star_calibration.tolist(),
            "record": self.record,
            "clauses_of": self.clauses_of,
        }
        folders.describe(folder, "model", description)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        description = folders.read_description(folder, "model")
        with loading(), folders.reading_description(folder, "model"):
            return cls._from_files(folder, description)

    @classmethod
    def _from_files(cls, folder: Path, description: dict[str, Any]) -> "Model":
        hmm = polarity = ngrams = None
        if "polarity.safetensors" in description["files"]:
            hmm, polarity = Hmm.load(folder), PolarityHmm.load(folder / "polarity.safetensors")
        if "ngrams.safetensors" in description["files"]:
            ngrams = NgramModel.load(folder / "ngrams.safetensors")
        weights = unpack(load_tensors(folder / "network.safetensors"))
        words, characters = weights["words.weight"], weights["characters.weight"]
        network = Network(Architecture(**description["architecture"]), words, characters, hmm)
        network.load_state_dict(weights)
        calibration = np.array(description["calibration"])
        if description["format"] < 3 and network.architecture.sides:
            # Its clauses had no votes.
            calibration = np.insert(calibration, -1, [0, 0])
        return cls(
            Reader.load(folder),
            Lexicon(**json.loads((folder / "lexicon.json").read_bytes())),
            network.eval(),
            hmm,
            polarity,
            ngrams,
            calibration,
            load_file(folder / folders.TRAINED_KEYS)["keys"],
            description["record"],
            np.array(description.get("star_calibration", WITHOUT_STARS)),
            description.get("clauses_of") or description["files"]["network.safetensors"],
        )


@cache
def bundled_model() -> Model:
    """All callers share it, so none may change it."""
    return Model.load(folders.BUNDLED_MODEL)
