import random

import numpy as np

from yingping.corpus.cleaning import choose_rows
from yingping.corpus.films import film_groups


def test_a_film_with_a_title_in_one_file_and_an_id_in_another_is_one_group():
    chance = random.Random(0)

    def name():
        return "".join(chr(chance.randrange(0x4E00, 0x9000)) for _ in range(3))

    casts = {f"影片{n}": [name() for _ in range(12)] for n in range(20)}
    casts["1234567"] = casts["影片3"]
    everyone = [each for cast in casts.values() for each in cast]
    rows = [
        (film, f"{film}.csv", f"{chance.choice(cast)}演得不错,{chance.choice(everyone) * (n < 2)}")
        for film, cast in casts.items()
        for n in range(40)
    ]
    rows += [("影片 5！", "other.csv", "好"), (None, "other.csv", "好")]
    films, sources, texts = zip(*rows, strict=True)

    groups = dict(zip(films, film_groups(films, sources, texts), strict=True))

    assert groups["1234567"] == groups["影片3"] and groups["影片 5！"] == groups["影片5"]
    assert groups[None] is None and len(set(groups.values())) == 21


def test_a_trusted_duplicate_is_kept_over_a_doubtful_one():
    keys, labels = np.array([7, 7, 7], np.uint64), np.array([1, -1, 0])
    is_doubtful = np.array([True, False, False])
    kept, _ = choose_rows(keys, np.ones(3, bool), labels >= 0, ~is_doubtful)
    assert kept.tolist() == [2]
