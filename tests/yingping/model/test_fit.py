import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from tests import corpus
from yingping.core.arrays import bounds_of
from yingping.core.errors import YingpingError
from yingping.core.progress import no_progress
from yingping.core.settings import TrainSettings
from yingping.hmm.polarity import FEATURES
from yingping.model.inputs import Inputs
from yingping.model.logistic import calibrate, calibrated
from yingping.model.network import Architecture, Network
from yingping.model.ngrams import fit_ngrams
from yingping.model.training.examples import Examples
from yingping.model.training.fit import fit_network


def examples(count, seed):
    """Positive if words 1 to 5 make up the text, negative if words 6 to 10 do."""
    chance = np.random.default_rng(seed)
    labels, lengths = np.arange(count) % 2, chance.integers(1, 9, count)
    ids = np.zeros((lengths.sum(), 6), np.int32)
    ids[:, 0] = chance.integers(1, 6, len(ids)) + 5 * (1 - np.repeat(labels, lengths))
    inputs = Inputs(bounds_of(lengths), ids, np.zeros((len(ids), len(FEATURES))))
    return Examples.labelled(inputs, [], labels)


def network(cell="lstm", bidirectional=True, depth=1, reading="pooled", model="word2vec"):
    torch.manual_seed(0)
    words = torch.cat([torch.zeros(1, 8), torch.randn(10, 8)])
    architecture = Architecture(model, cell, bidirectional, depth, 8, reading, 0.1)
    return Network(architecture, words, torch.zeros(1, 2), None)


@pytest.mark.parametrize("cell", ["lstm", "gru", "rnn"])
@pytest.mark.parametrize(
    "form",
    [(True, 2, "pooled"), (True, 1, "last"), (False, 2, "last"), (False, 1, "pooled", "triples")],
)
def test_padding_changes_nothing(cell, form):
    model, inputs = network(cell, *form), examples(12, 0).inputs
    model.words.weight[0] = 1
    alone = [model.outputs(inputs.text(row)).log_odds[0] for row in range(12)]
    assert model.outputs(inputs).log_odds == pytest.approx(alone, abs=1e-5)


@pytest.mark.parametrize("vector_rate", [0, 0.1])
@pytest.mark.parametrize("adversarial", [0, 0.5])
def test_training_learns_and_resumes_to_the_same_weights(tmp_path, adversarial, vector_rate):
    settings = TrainSettings(
        epochs=3, batch=16, learning_rate=0.02, adversarial=adversarial, vector_rate=vector_rate
    )

    def train(name, progress=no_progress):
        model = network()
        data = examples(100, 0), examples(40, 1)
        return model, fit_network(model, *data, settings, tmp_path / name, progress)

    def interrupt(activity, done, total):
        if "epoch 3" in activity and done == 5:
            raise KeyboardInterrupt

    whole, history = train("whole")
    with pytest.raises(KeyboardInterrupt):
        train("broken", interrupt)
    activities = set()
    resumed, _ = train("broken", lambda activity, *_: activities.add(activity))

    assert history[-1]["validation_accuracy"] > 0.9
    assert {each for each in activities if "Training" in each} == {"Training, epoch 3 of 3"}
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)
    assert torch.equal(whole.words.weight, network().words.weight) == (vector_rate == 0)


def test_tuned_vectors_tell_apart_words_that_began_alike(tmp_path):
    def accuracy(rate):
        model = network()
        model.words.weight[1:] = model.words.weight[1]
        settings = TrainSettings(epochs=3, batch=16, learning_rate=0.02, vector_rate=rate)
        data = examples(100, 0), examples(200, 1)
        history = fit_network(model, *data, settings, tmp_path / str(rate), no_progress)
        return history[-1]["validation_accuracy"]

    assert accuracy(0) < 0.65 < 0.95 < accuracy(0.3)


def test_training_stops_when_validation_stops_gaining(tmp_path):
    validation = examples(40, 1)
    validation.labels[:] = 1 - validation.labels
    settings = TrainSettings(epochs=30, patience=2, batch=16, learning_rate=0.05)
    history = fit_network(
        network(), examples(99, 0), validation, settings, tmp_path / "c", no_progress
    )
    assert len(history) < 10


def test_divergence_is_an_error_and_not_a_model(tmp_path):
    settings = TrainSettings(epochs=1, learning_rate=1e6)
    with pytest.raises(YingpingError, match="diverged"):
        fit_network(
            network(), examples(9, 0), examples(9, 1), settings, tmp_path / "c", no_progress
        )


def test_the_papers_preset_is_the_papers_training_and_can_be_overridden():
    settings = TrainSettings(preset="paper", width=7)
    assert (settings.optimiser, settings.learning_rate) == ("sgd", 0.0001)
    assert (settings.batch, settings.steps, settings.width) == (512, 3000, 7)


def test_calibration_assumes_even_odds_whatever_the_mix():
    chance = np.random.default_rng(0)
    labels = (chance.random(20_000) < 0.9).astype(int)
    # Unit normals at ±1 have true log odds of 2x. The voter is shifted and overconfident.
    signal = chance.normal(2 * labels - 1)
    calibration, _ = calibrate((5 * signal + 3)[:, None], labels)
    assert calibrated(np.array([[3.0], [8.0]]), calibration) == pytest.approx([0.5, 0.88], abs=0.02)


def test_ngrams_agree_with_scikit_learn():
    reviews = [r for r in corpus.invented_reviews() if r["stars"] not in (3, None)]
    texts, labels = [r["text"] for r in reviews], np.array([int(r["stars"] > 3) for r in reviews])
    words = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), min_df=2, sublinear_tf=True)
    rows = words.fit_transform(texts).toarray()
    blame, praise = ((rows[labels == c] > 0).mean(axis=0) * len(labels) / 2 for c in (0, 1))
    ratio = (praise + 2) / (blame + 2) * blame.sum() / praise.sum()
    rows = normalize(rows * np.sqrt((np.abs(np.log(ratio)) + 0.1) / words.idf_))
    reference = LogisticRegression(C=1 / 0.3, class_weight="balanced").fit(rows, labels)
    ours = fit_ngrams(texts, labels, np.ones(len(labels)))
    assert ours.log_odds(texts) == pytest.approx(reference.decision_function(rows), abs=0.1)
    assert len(ours.log_odds(["", "好", ""])) == 3
