"""What training needs when it continues from a trained model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from yingping.core.arrays import Flags, Floats
from yingping.core.errors import YingpingError
from yingping.core.folders import CURRENT
from yingping.core.settings import TrainSettings
from yingping.core.training import loading
from yingping.hmm.mhmm import Hmm
from yingping.hmm.polarity import PolarityHmm
from yingping.model.model import Model
from yingping.model.network import SETTINGS, Network
from yingping.model.training.examples import Corpus, Examples
from yingping.model.training.soft_labels import SoftLabels
from yingping.text.clauses import Clauses

_MOST_REHEARSED = 80_000


@loading()
def starting_model(base: Model, hmm: Hmm | None, polarity: PolarityHmm | None) -> Model:
    """Copy `base`. The copy reads the features of these HMMs, if it reads pairs at all."""
    old = base.network
    network = Network(
        old.architecture, old.words.weight.clone(), old.characters.weight.clone(), hmm
    )
    network.load_state_dict(old.state_dict())
    model = replace(base, network=network.eval())
    return replace(model, hmm=hmm, polarity=polarity) if base.hmm else model


def with_shape_of(model: Model, settings: TrainSettings) -> TrainSettings:
    """A trained network's shape is fixed, so asking a named model for another is a mistake.

    `current` is exempt, because a schedule shares its settings with runs that start from nothing.
    """
    shape = {name: getattr(model.network.architecture, name) for name in SETTINGS}
    defaults = TrainSettings(preset=settings.preset)
    for name, value in shape.items():
        is_other = getattr(settings, name) not in (value, getattr(defaults, name))
        if is_other and settings.start_from != CURRENT:
            raise YingpingError(
                f"The model in train.start_from has train.{name} = {value}, which training cannot "
                f"change. Leave train.{name} unset, or train without train.start_from."
            )
    return settings.model_copy(update=shape)


def other_votes(model: Model, examples: Examples, originals: Sequence[str]) -> Floats:
    """Return [review, voter]: the model's calibrated log odds, less that voter's own."""
    clauses = Clauses.of(originals)
    outputs = model.network.outputs(examples.inputs, clauses.bounds)
    votes = model.votes(examples.texts, outputs, clauses)
    odds: Floats = votes @ model.calibration[:-1] + model.calibration[-1]
    return odds[:, None] - votes


def with_own_labels(model: Model, corpus: Corpus, learned: Flags) -> SoftLabels | None:
    """Add the model's own clauses and links for the `learned` reviews, unless a teacher gave some.

    Stars say nothing of either, so without these it would forget what a teacher once taught it.
    """
    network, taught = model.network, corpus.soft
    if not network.architecture.sides or (taught and (taught.has_links.any() or not network.heads)):
        return taught
    rows, chosen = np.flatnonzero(learned), np.zeros_like(learned)
    chosen[rows[np.argsort(corpus.partition.keys[rows])[:_MOST_REHEARSED]]] = True
    bounds = Clauses.of(list(compress(corpus.originals, chosen))).bounds
    outputs = network.outputs(corpus.inputs.take(chosen), bounds, opinions=True)
    own = SoftLabels.of_outputs(outputs, bounds, bool(network.heads)).placed(chosen)
    whole_texts = taught or SoftLabels.none(len(chosen))
    return replace(own, verdicts=whole_texts.verdicts, ratings=whole_texts.ratings)
