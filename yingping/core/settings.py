"""Settings that shape a result. Each section is part of the key of the stages that read it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from yingping.core.catalogue import NETWORKS


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class SplitSettings(Section):
    validation: float = Field(0.1, gt=0, le=0.4)
    """Share of reviews held out to stop training early and to calibrate."""
    test: float = Field(0.1, gt=0, le=0.4)
    """Share of reviews held out for the final scores."""


class VectorSettings(Section):
    width: int = Field(96, ge=4, le=1024)
    """Length of a word's vector."""
    epochs: int = Field(4, ge=1)
    """Passes of word2vec. A small corpus gets more."""
    max_words: int = Field(30_000, ge=10)
    """Vocabulary size. Rarer words are read through their characters."""
    encoder: str | None = None
    """A BERT's name or folder, whose vector of each word joins word2vec's. Needs `[teacher]`."""


class HmmSettings(Section):
    iterations: int = Field(3, ge=0)
    """Baum-Welch passes. 0 keeps the parser's labels as they are."""
    min_count: int = Field(3, ge=1)
    """A pair seen less often backs off to its words, and then to its relation."""
    max_symbols: int = Field(30_000, ge=10)
    """Most pairs and words that get an emission probability of their own."""


class FeatureSettings(Section):
    folds: int = Field(5, ge=2, le=20)
    """A training review's polarity features come from a fit on the other folds."""
    iterations: int = Field(1, ge=0)
    """Baum-Welch passes of the polarity MHMM."""


class TeacherSettings(Section):
    encoder: str | None = None
    """A BERT's name or folder, to tune as a teacher and distil. Needs `[teacher]`, and hours."""
    reviews: int = Field(120_000, ge=10)
    """Most reviews that tune the teacher."""
    clauses: str | None = None
    """A table of reviews labelled by clause, from which the teacher learns the sides of clauses."""
    targets: str | None = None
    """A file of reviews with labelled targets. With it, the model learns opinions of its own."""


class DistilSettings(Section):
    reviews: int = Field(80_000, ge=1)
    """Most reviews that the teacher then labels. The draw favours blame."""


PRESETS: dict[str, dict[str, Any]] = {
    "quick": {},
    "best": {
        "epochs": 10, "width": 160, "projection": 160, "adversarial": 1.2, "dropout": 0.15,
        "vector_rate": 0.0,
    },
    "paper": {
        "optimiser": "sgd", "learning_rate": 1e-4, "batch": 512, "steps": 3000,
        "bidirectional": False, "reading": "last", "dropout": 0.0, "adversarial": 0.0,
        "film_lean": 0.0, "drills": 0.0, "projection": 0, "vector_rate": 0.0,
    },
}  # fmt: skip


class TrainSettings(Section):
    preset: Literal["quick", "best", "paper"] = "quick"
    """Defaults for this section: `best` is slower and more accurate; `paper` is the paper's."""
    model: str = "default"
    """What the network reads. `mhmm` is the paper's model alone."""
    start_from: str | None = None
    """Continue from `current`, `bundled` or a model's folder. If unset, `serve` uses `current`."""
    keep: float = Field(0.5, ge=0, lt=1)
    """Share of the starting network that fine-tuning keeps. 0 learns most, and forgets most."""
    doubtful: tuple[str, ...] = ()
    """Names of imported files whose ratings are often wrong. They may train, and never judge."""
    film_lean: float = Field(0.5, ge=0, le=1)
    """Share of each film's own odds of praise that training does not ask the text to explain."""
    drills: float = Field(0.15, ge=0, le=1)
    """Short extra examples of negation, idiom, emoji and the like, as a share of the reviews."""
    epochs: int = Field(2, ge=1)
    """Most passes. A review of low weight sits out some of them. A small corpus is repeated."""
    patience: int = Field(2, ge=1)
    """Stop after this many epochs without a better validation loss."""
    steps: int | None = Field(None, ge=1)
    """Train for exactly this many batches, with no early stop, in place of `epochs`."""
    cell: Literal["lstm", "gru", "rnn"] = "lstm"
    """The recurrent unit. `rnn` is the plain tanh network."""
    bidirectional: bool = True
    """Read the review from both ends."""
    depth: int = Field(1, ge=1, le=8)
    """Number of recurrent layers."""
    width: int = Field(96, ge=2, le=2048)
    """Size of the state in each direction."""
    projection: int = Field(96, ge=0, le=2048)
    """Narrow a word's vectors to this many features first, which is quicker. 0 does not."""
    reading: Literal["pooled", "last"] = "pooled"
    """Classify from the maximum and mean of all outputs, or from the last one."""
    optimiser: Literal["adam", "sgd"] = "adam"
    """Adam comes with a schedule, weight averaging and balanced classes; SGD is plain."""
    learning_rate: float = Field(4e-3, gt=0)
    """The peak rate."""
    vector_rate: float = Field(0.05, ge=0, le=1)
    """The peak rate for word and character vectors. 0 keeps them fixed, as fine-tuning does."""
    batch: int = Field(64, ge=1)
    """Reviews in a step."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Share of inputs and outputs hidden in training."""
    adversarial: float = Field(0.0, ge=0)
    """Length of an adversarial step on each review's inputs. More accurate, at twice the time."""
    seed: int = Field(0, ge=0, lt=2**31)
    """The same data, settings and seed give the same model on one machine's CPU."""

    @field_validator("model")
    @classmethod
    def _is_a_network(cls, name: str) -> str:
        if name not in NETWORKS:
            raise ValueError(f"choose among {', '.join(NETWORKS)}")
        return name

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return PRESETS.get(str(values.get("preset")), {}) | values
