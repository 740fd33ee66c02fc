import subprocess
import sys
import threading

import loky
import pytest

import yingping
from tests import corpus
from yingping.core import parallel
from yingping.core.errors import YingpingError

FORKING = """
import os, loky
from yingping.core.parallel import map_parts

loky.cpu_count = lambda: 2
texts = [f"{number:1000}" for number in range(500)]
parts = map_parts(lambda part: (os.getpid(), part), texts)
assert [text for _, part in parts for text in part] == texts
assert os.getpid() not in {worker for worker, _ in parts}
"""


def test_threads_give_what_one_gives_and_number_a_bad_text_in_the_whole(monkeypatch):
    model, texts = yingping.load(), [each["text"] for each in corpus.invented_reviews(100)]
    alone = model.analyse(texts)
    monkeypatch.setattr(parallel, "_SMALLEST_PART", 100)
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)

    together = model.analyse(texts)

    assert threading.get_ident() not in parallel.map_parts(lambda _: threading.get_ident(), texts)
    for one, other in zip(alone, together, strict=True):
        assert (one.text, len(one.opinions)) == (other.text, len(other.opinions))
        assert one.p_positive == pytest.approx(other.p_positive, abs=2e-5)
    with pytest.raises(YingpingError, match="Text 101 "):
        model.predict([*texts, None])


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")
def test_a_large_input_is_worked_on_by_other_processes_and_keeps_its_order():
    subprocess.run([sys.executable, "-c", FORKING], check=True, timeout=60)
