import pytest

import yingping
from flows.cli.texts import on_two_threads
from tests import corpus
from yingping.core.errors import YingpingError


def test_two_threads_give_what_one_gives_and_number_a_bad_text_in_the_whole(monkeypatch):
    monkeypatch.setattr("flows.cli.texts._CHARACTERS_PER_PART", 200)
    model, texts = yingping.load(), [each["text"] for each in corpus.invented_reviews(100)]

    verdicts = on_two_threads(model.predict, texts)

    assert [each.text for each in verdicts] == texts
    assert [v.p_positive for v in verdicts] == pytest.approx(model.p_positive(texts), abs=2e-5)
    with pytest.raises(YingpingError, match="Text 101 "):
        on_two_threads(model.predict, [*texts, None])
