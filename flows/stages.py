"""How data flows between the stages. Running, `status` and `--dry-run` all follow these graphs."""

from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from storage.artifacts import Artifact
from storage.briefs import beijing_now
from tasks.clean import clean
from tasks.comparison.contender import contender
from tasks.comparison.held_out import held_out
from tasks.comparison.tabulate import tabulate
from tasks.detect import detect
from tasks.distil import distil
from tasks.engine.stage import Run
from tasks.evaluate import evaluate
from tasks.features import featurise
from tasks.hmm import fit_hmm
from tasks.pairs import extract_pairs
from tasks.parse import parse
from tasks.render import render
from tasks.report import report
from tasks.score import score
from tasks.split import split
from tasks.summarise import summarise
from tasks.teach import teach
from tasks.train import train
from tasks.vectors import fit_vectors
from yingping.core.catalogue import CLASSIFIERS, Design

# Parses, word vectors, the HMM and MHMM features.
Prepared = tuple[Artifact, Artifact | None, Artifact | None, Artifact | None]
_CONTINUED = Design("A trained model, which brings its own word vectors", polarity=True)


def training(run: Run) -> None:
    reviews = clean(run)
    partition = split(run, reviews)
    settings = run.settings.train
    design = _CONTINUED if settings.start_from else CLASSIFIERS[settings.model]
    parses, vectors, hmm, features = _prepare(run, reviews, partition, [design])
    soft_labels = None
    if run.settings.teacher.encoder:
        teacher = teach(run, reviews, partition, parses)
        soft_labels = distil(run, reviews, partition, parses, teacher)
    model = train(run, reviews, partition, parses, vectors, hmm, features, soft_labels)
    scores = evaluate(run, reviews, partition, model)
    report(run, reviews, partition, model, scores)


@dataclass(frozen=True)
class Reading:
    """The filters that choose which reviews to read. None means no filter."""

    films: Sequence[str] | None = None
    platform: str | None = None
    as_of: date | None = None


def reading(
    run: Run,
    asked: Reading = Reading(),
    formats: Sequence[str] = (".html",),
    brief: Callable[[Artifact, Artifact], dict[str, Any]] | None = None,
) -> Artifact:
    """Run the reading graph. For a brief, `brief` finds what is new in summary and changes."""
    summary = summarising(run, asked)
    changes = detecting(run, summary, asked.as_of)
    facts, are_chosen = brief and brief(summary, changes), asked.films is not None
    outputs = render.with_options(formats=list(formats), are_chosen=are_chosen, brief=facts)
    return outputs(run, summary, changes)


def summarising(run: Run, asked: Reading) -> Artifact:
    as_of = asked.as_of and str(asked.as_of)
    options = {"films": asked.films, "platform": asked.platform, "as_of": as_of}
    return summarise.with_options(**options)(run, score(run))


def detecting(run: Run, summary: Artifact, as_of: date | None = None) -> Artifact:
    day = str(as_of or beijing_now().date())
    return detect.with_options(day=day, is_replay=bool(as_of))(run, summary)


def comparison(run: Run, names: Sequence[str], seeds: int, test: Path | None) -> Artifact:
    reviews = clean(run)
    partition = split(run, reviews)
    prepared = _prepare(run, reviews, partition, [CLASSIFIERS[name] for name in names])
    judged_on = held_out(test)(run, reviews, partition)
    first = run.settings.train.seed
    predictions = [
        contender(name, seed)(run, judged_on, reviews, partition, *_needed(name, *prepared))
        for name in dict.fromkeys(names)
        for seed in range(first, first + (seeds if CLASSIFIERS[name].is_network else 1))
    ]
    # Record the split and settings, so that a training page can find the table that fits it.
    settings = ChainMap(*(dict(each.recipe["setting"]) for each in predictions))
    table = tabulate.with_options(split="" if test else partition.digest, **settings)
    return table(run, judged_on, *predictions)


def _prepare(run: Run, reviews: Artifact, partition: Artifact, designs: list[Design]) -> Prepared:
    """Run only the stages whose output one of the `designs` reads."""
    parses = parse(run, reviews)
    pairs = extract_pairs(run, parses) if any(each.reads_pairs for each in designs) else None
    needs_vectors = any(each.words for each in designs)
    vectors, mhmm = run.together(
        lambda run: fit_vectors(run, parses, partition) if needs_vectors else None,
        lambda run: _mhmm(run, pairs, partition) if pairs else None,
    )
    hmm, features = mhmm or (None, None)
    return parses, vectors, hmm, features


def _mhmm(run: Run, pairs: Artifact, partition: Artifact) -> tuple[Artifact, Artifact]:
    hmm = fit_hmm(run, pairs, partition)
    return hmm, featurise(run, pairs, partition, hmm)


def _needed(name: str, parses: Artifact, *rest: Artifact | None) -> Prepared:
    """Drop the inputs that this classifier ignores, so that they stay out of its cache key."""
    design, (vectors, hmm, features) = CLASSIFIERS[name], rest
    if not design.reads_pairs:
        hmm = features = None
    return parses, vectors if design.words else None, hmm, features
