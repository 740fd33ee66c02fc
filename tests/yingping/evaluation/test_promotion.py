import numpy as np
import pytest

from yingping.corpus.partition import Partition
from yingping.evaluation.promotion import decide, fair_reviews


def share_promoted(reviews, films, lead, discord, film_spread=0.0, trials=150):
    """Two models that differ on `discord` of the reviews. The new one is `lead` ahead."""
    chance, wins = np.random.default_rng(reviews), 0
    for _ in range(trials):
        labels = (chance.random(reviews) < 0.7).astype(int)
        film = chance.integers(0, max(films, 1), reviews)
        gap = lead + film_spread * chance.standard_normal(max(films, 1))[film]
        draw = chance.random(reviews)
        only_new, only_old = draw < (discord + gap) / 2, draw > 1 - (discord - gap) / 2
        new, old = (np.where(wrong, 1.0 - labels, labels) for wrong in (only_old, only_new))
        names = film.astype(object) if films else np.full(reviews, None)
        wins += decide(labels, names, new, old, "it")[0].startswith("Put in use")
    return wins / trials


@pytest.mark.parametrize("reviews", [20, 60, 200, 2000])
@pytest.mark.parametrize(("films", "spread"), [(0, 0), (3, 0.08), (12, 0.08)])
@pytest.mark.parametrize("discord", [0.05, 0.3])
def test_a_model_three_points_worse_is_seldom_promoted(reviews, films, spread, discord):
    assert share_promoted(reviews, films, -0.03, discord, spread * discord / 0.3) < 0.05


def test_a_tie_keeps_the_model_in_use_and_a_clear_lead_wins():
    assert share_promoted(600, 0, 0, discord=0, trials=1) == 0
    assert share_promoted(800, 0, 0.08, discord=0.25) > 0.9
    assert share_promoted(3000, 12, 0.05, discord=0.15, film_spread=0.02) > 0.9


def test_the_decision_gives_both_scores_in_a_sentence_and_as_figures():
    labels, films = np.arange(400) % 2, (np.arange(400) // 2 % 4).astype(object)
    new, old = (np.where(np.arange(400) < wrong, 1.0 - labels, labels) for wrong in (40, 80))
    sentence, evidence = decide(labels, films, new, old, "bundled")
    assert "400 reviews of 4 films" in sentence
    assert sentence.endswith("90.0% right against 80.0% for the bundled model.")
    assert evidence["wins"] and (evidence["score"], evidence["rival_score"]) == (0.9, 0.8)


def test_one_held_out_film_is_too_little_evidence():
    labels = np.arange(400) % 2
    reason, evidence = decide(labels, np.full(400, "one", object), labels * 1.0, 1.0 - labels, "it")
    assert not evidence and "too little evidence" in reason


def test_only_unseen_test_reviews_of_unseen_films_are_evidence():
    films = np.array(["a", "a", "b", "b", "b", None, None], object)
    side = np.array(["train", "test", "validation", "test", "test", "train", "test"])
    keys, ones = np.arange(7, dtype=np.uint64), np.ones(7)
    flags = (side == name for name in ("", "train", "validation", "test", ""))
    partition = Partition(films, keys, ones, ones, ones, *flags)
    assert np.flatnonzero(fair_reviews(partition, [keys[4:5]])).tolist() == [3, 6]
