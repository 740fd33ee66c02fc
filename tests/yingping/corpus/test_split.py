import numpy as np
import pytest

from yingping.core.errors import YingpingError
from yingping.core.keys import text_keys
from yingping.core.settings import SplitSettings
from yingping.corpus.cleaning import choose_rows
from yingping.corpus.labels import balanced_weights, labels_from
from yingping.corpus.split import PARTS, assign_folds, split_reviews


def reviews(sizes, praise=0.7):
    films = [film for film, size in sizes.items() for _ in range(size)]
    labels = (np.random.default_rng(0).random(len(films)) < praise).astype(np.int8)
    return films, text_keys(map(str, range(len(films)))), labels


def split(films, keys, labels, trained=None):
    trained = np.zeros(len(keys), bool) if trained is None else trained
    return split_reviews(films, keys, labels, trained, SplitSettings())


def test_films_stay_whole_and_an_oversized_one_trains():
    films, keys, labels = reviews({"giant": 3000} | {f"f{n}": 40 for n in range(30)})
    result = split(films, keys, labels)
    sides = {film: set(result.side[np.array(films) == film]) for film in set(films)}
    assert result.by == "film"
    assert all(len(each) == 1 for each in sides.values())
    assert sides["giant"] == {"train"}
    assert all(set(labels[result.side == side]) == {0, 1} for side in PARTS)


@pytest.mark.parametrize("sizes", [{"only": 60}, {None: 60}, {"a": 30, "b": 30}])
def test_too_few_films_split_by_text(sizes):
    films, keys, labels = reviews(sizes)
    result = split(films, keys, labels)
    assert result.by == "text"
    assert all(set(labels[result.side == side]) == {0, 1} for side in PARTS)


@pytest.mark.parametrize("bulk", [None, "giant"])
def test_a_few_small_films_do_not_stand_for_a_large_store(bulk):
    result = split(*reviews({bulk: 4000} | {f"f{n}": 20 for n in range(6)}))
    assert np.sum(result.side == "validation") > 400


def test_small_films_are_held_out_though_giants_have_most_of_the_blame():
    films, keys, labels = reviews({"giant": 3000} | {f"f{n}": 20 for n in range(100)}, praise=0.85)
    labels[:2500] = 0
    assert split(films, keys, labels).by == "film"


def test_what_was_trained_on_is_never_held_out_as_the_store_grows():
    films, keys, labels = reviews({f"f{n}": 30 + n for n in range(40)})
    trained = np.zeros(len(keys), bool)
    for size in [60, 100, 300, 320, 900, len(keys)]:
        side = split(films[:size], keys[:size], labels[:size], trained[:size]).side
        assert set(side[trained[:size]]) <= {"train"}
        trained[:size] |= side == "train"
        again = split(films[:size], keys[:size], labels[:size], trained[:size]).side
        assert again.tolist() == side.tolist()


def test_a_few_common_texts_that_a_model_has_met_do_not_keep_their_films_in_training():
    films, keys, labels = reviews({f"f{n}": 500 for n in range(12)})
    met = np.arange(len(keys)) % 50 == 0
    result = split(films, keys, labels, met)
    tested = set(np.array(films)[result.side == "test"])
    assert result.by == "film" and len(tested) == 3
    assert not tested & set(np.array(films)[result.side == "train"])
    assert not {"validation", "test"} & set(result.side[met])


@pytest.mark.parametrize(("size", "praise", "cause"), [(12, 0.5, "Too few"), (99, 1, "one class")])
def test_reviews_that_cannot_train_are_refused(size, praise, cause):
    with pytest.raises(YingpingError, match=cause):
        split(*reviews({"f": size}, praise))


def test_reviews_that_a_model_trained_on_are_named_as_the_cause():
    with pytest.raises(YingpingError, match=r"60 of 60 have trained the model.*train\.start_from"):
        split(*reviews({"f": 60}), np.ones(60, bool))


def test_folds_keep_films_whole_unless_one_holds_a_class():
    films, keys, labels = reviews({f"f{n}": 20 for n in range(10)})
    assert len(set(zip(films, assign_folds(films, keys, labels, 5), strict=True))) == 10
    labels = (np.array(films) != "f0").astype(np.int8)
    assert len(set(assign_folds(films, keys, labels, 5)[labels == 0])) > 1


def test_three_stars_and_unrated_have_no_label():
    stars = np.array([1, 2, 2.5, 3, 3.5, 5, np.nan, np.nan, np.nan])
    given = np.array([np.nan] * 7 + [0, 1])
    assert labels_from(stars, given).tolist() == [0, 0, 0, -1, 1, 1, -1, 0, 1]


def test_balanced_weights_make_each_class_half():
    assert balanced_weights(np.array([1, 1, 1, 0, -1])).tolist() == [2 / 3, 2 / 3, 2 / 3, 2, 0]


def test_cleaning_keeps_the_rated_copy_and_counts_every_drop():
    keys, has_words = text_keys(["好", "好", "。", "差", "好"]), np.array([1, 1, 0, 1, 1], bool)
    kept, dropped = choose_rows(keys, has_words, np.array([-1, 1, 1, 0, 1]) >= 0, keys != 0)
    assert (kept.tolist(), dropped) == ([1, 3], {"no_words": 1, "duplicate": 2})
