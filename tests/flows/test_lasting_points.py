"""A point keeps its text, whatever is run between two summaries of its film."""

import shutil
from datetime import date, datetime

import pytest

from flows import api
from flows.stages import Reading, summarising
from storage import artifacts
from storage.summaries import read_summaries
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline
from tests import corpus
from tests.scored import filler
from tools.describing import describe_again
from yingping.core import folders

FIRST, LATER = "故事真是拖沓", "剧情拖沓"


def write(workspace, claim, count, day, film="山海"):
    texts = [f"{claim}。{more}" for more in filler(count, day)]
    when = datetime(2024, 5, day)
    corpus.store(workspace, [{"film": film, "text": t, "stars": 2, "time": when} for t in texts])


def blame(workspace, **asked):
    made = summarising(Pipeline.ready(workspace, ()), Reading(["山海"], **asked))
    return [(each.name, each.reviews) for each in read_summaries(made.folder)[0].points("blame")]


@pytest.fixture
def worded(workspace, tmp_path, monkeypatch):
    """The film has a point that a summary from nothing would word in another way."""
    monkeypatch.setattr(artifacts, "_LONGEST_READING_SECONDS", 0)
    fresh = Workspace(tmp_path / "fresh")
    write(workspace, FIRST, 4, 20)
    assert blame(workspace) == [(FIRST, 4)]
    write(fresh, FIRST, 4, 20)
    for place in (workspace, fresh):
        write(place, LATER, 30, 2)
    assert blame(fresh) == [(LATER, 34)]
    return workspace


def test_after_many_summaries_of_other_films(worded):
    for number in range(9):
        write(worded, "画面糟糕", 3, 1, f"对手{number}")
        api.summary(worded.root, films=[f"对手{number}"])
    assert blame(worded) == [(FIRST, 34)]


def test_after_many_replays_which_do_not_know_it(worded):
    assert blame(worded) == [(FIRST, 34)]
    for day in range(2, 11):
        assert blame(worded, as_of=date(2024, 5, day)) == [(LATER, 30)]
    assert blame(worded) == [(FIRST, 34)]


def test_but_a_replay_words_nothing_in_a_later_summary(workspace):
    write(workspace, FIRST, 4, 2)
    write(workspace, LATER, 30, 20)
    assert blame(workspace, as_of=date(2024, 5, 2)) == [(FIRST, 4)]
    assert blame(workspace) == [(LATER, 34)]


def test_after_the_newest_import_is_removed(worded, cli, tmp_path):
    def add(claim, day):
        rows = "".join(f"山海,{claim}。{more},2,2024-05-{day}\n" for more in filler(9, day))
        (tmp_path / "more.csv").write_text(f"film,text,stars,time\n{rows}", encoding="utf-8")
        assert cli("import", tmp_path / "more.csv")[0] == 0

    add("画面糟糕", 28)
    assert blame(worded) == [(FIRST, 34), ("画面糟糕", 9)]
    assert cli("remove", "3")[0] == 0
    # The removed reviews' wording goes with them, though it would count these.
    add("画面真差", 21)
    assert blame(worded) == [(FIRST, 34), ("画面真差", 9)]


def test_with_another_model_which_reads_the_film_again(worded, tmp_path):
    assert blame(worded) == [(FIRST, 34)]
    other = shutil.copytree(folders.BUNDLED_MODEL, tmp_path / "other")
    describe_again(other, errors_by_film=None)
    made = summarising(Pipeline.ready(worded, (), str(other)), Reading())
    assert made.summary["summarised"] == 1
    assert [each.name for each in read_summaries(made.folder)[0].points("blame")] == [FIRST]


def test_but_a_sentence_that_is_taken_back_does_not_stay_as_a_reviewers(workspace, cli):
    write(workspace, LATER, 6, 1)
    assert cli("correct", "--film", "山海", "--add-point", "故事太冗长=blame")[0] == 0
    assert blame(workspace) == [("故事太冗长", 6)]
    assert cli("correct", "--undo", "1")[0] == 0
    write(workspace, LATER, 2, 2)
    assert blame(workspace) == [(LATER, 8)]
