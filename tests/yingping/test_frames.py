import numpy as np
import pandas as pd
import pytest

import yingping
from yingping import frames
from yingping.core.errors import YingpingError

TEXTS = pd.Series(["剧情太拖沓，画面很美", None, 666, np.nan, "演技很好"], index=list("abbca"))


def test_verdicts_keep_the_index_and_missing_texts():
    found = frames.verdicts(TEXTS)
    assert found.index.equals(TEXTS.index)
    assert found["sentiment"].isna().tolist() == TEXTS.isna().tolist()
    expected = frames.bundled_model().p_positive([TEXTS.iloc[0], "666", TEXTS.iloc[4]])
    assert found["p_positive"].dropna().tolist() == expected.tolist()


def test_opinions_have_a_row_each_and_every_text_has_one():
    found = frames.opinions(TEXTS)
    first, last = yingping.opinions.extract(TEXTS.iloc[[0, 4]])
    assert found.index.tolist() == [*"a" * len(first), *"bbc", *"a" * len(last)]
    assert found["phrase"].dropna().tolist() == [each.phrase for each in first + last]


def test_pairs_stay_with_their_texts_across_batches(monkeypatch):
    whole = frames.pairs(TEXTS)
    monkeypatch.setattr(frames, "_CHARACTERS_PER_BATCH", 3)
    pd.testing.assert_frame_equal(frames.pairs(TEXTS), whole, check_dtype=False)
    assert set(whole.index) == set("abc")
    rows = list(whole.dropna().itertuples())
    assert len(rows) > 3
    assert all(row.text[row.head_start : row.head_end] == row.head for row in rows)


@pytest.mark.parametrize("function", [frames.verdicts, frames.opinions, frames.pairs])
def test_any_one_column_of_texts_will_do(function):
    texts = pd.Series(["演技很好", pd.NA], pd.MultiIndex.from_tuples([(1, 2), (1, 3)]), "string")
    found = function(texts)
    assert found.index.unique().equals(texts.index)
    pd.testing.assert_frame_equal(function(texts.to_frame()), found)
    assert function(["演技很好", None]).index.unique().tolist() == [0, 1]
    assert function([]).columns.equals(found.columns)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("好看", "not one string"),
        (pd.DataFrame({"text": ["好看"], "stars": [5]}), "2 columns"),
        (pd.Series([5, 4, None]), "None of these values is a text"),
        (["好看", ["难看"]], "Text 2"),
    ],
)
def test_what_is_not_a_column_of_texts_is_refused(given, cause):
    with pytest.raises(YingpingError, match=cause):
        frames.verdicts(given)
