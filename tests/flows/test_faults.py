"""Each fault ends in the right result or one clear message, with nothing lost or left behind."""

import errno
import itertools
import json
import resource
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from flows import api
from storage.reviews import ReviewStore
from tasks.engine.workers import WorkerLostError
from tests import corpus
from tests.corpus import ran
from tests.processes import YINGPING, eventually, marked_environment, marked_processes


def leftovers(workspace):
    return [*workspace.root.rglob(".partial-*"), *workspace.root.rglob(".scratch-*")]


def test_kill_9_in_each_stage(trained, trained_once):
    shutil.rmtree(trained.artifacts)
    killer = Path(__file__).with_name("kill_each_stage.py")

    done = subprocess.run(
        [sys.executable, "-P", killer, trained.root], capture_output=True, text=True
    )

    assert json.loads(done.stdout) == {stage.name: -9 for stage in trained_once[1].stages}, (
        done.stderr
    )
    result = api.run(trained.root)
    assert ran(result) == ["report"]
    assert result.model.name == trained_once[1].model.name
    assert not leftovers(trained)


def test_two_runs_at_once_and_kill_9_with_a_server_and_workers(workspace, tmp_path):
    corpus.store(workspace, corpus.invented_reviews(4100))
    command = [YINGPING, "run", "--workspace", workspace.root, "--set", "run.workers=2"]
    environment = marked_environment(tmp_path)

    def workers():
        return [p for p in marked_processes(tmp_path) if "popen_loky" in " ".join(p.cmdline())]

    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as first:
        try:
            eventually(lambda: len(workers()) == 2)
            first.send_signal(19)
            second = subprocess.run(command, env=environment, capture_output=True, text=True)
        finally:
            first.kill()

    assert second.returncode == 1
    assert second.stderr.startswith("Error: ") and "busy" in second.stderr
    eventually(lambda: not marked_processes(tmp_path))
    with workspace.lock("run"):
        assert ReviewStore(workspace).count() == 4100


def test_a_full_disk(trained):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    before = ReviewStore(trained).snapshot().fingerprint()
    command = [YINGPING, "run", "--workspace", trained.root, "--from", "parse"]

    done = subprocess.run(command, preexec_fn=limit_file_size, capture_output=True, text=True)

    assert done.returncode == 1
    assert "The disk is full" in done.stderr and "Traceback" not in done.stderr
    assert ReviewStore(trained).snapshot().fingerprint() == before
    assert not leftovers(trained)
    assert ran(api.run(trained.root)) == []


def test_a_corrupt_review_part_is_named_and_left_as_it_is(trained, cli):
    (part,) = trained.reviews.glob("*.parquet")
    part.write_bytes(damaged := part.read_bytes()[:-50])
    code, _, said = cli("run")
    assert code == 1 and part.name in said
    assert part.read_bytes() == damaged


def test_reviews_that_arrive_during_a_run_wait_for_the_next(trained, monkeypatch):
    from tasks import clean

    def choose_while_reviews_arrive(*arguments):
        corpus.store(trained, [{"text": "刚到的评论", "stars": 5}])
        return choose_rows(*arguments)

    choose_rows = clean.choose_rows
    monkeypatch.setattr(clean, "choose_rows", choose_while_reviews_arrive)
    assert api.run(trained.root, only="clean").summaries["clean"]["read"] == 240
    assert api.plan(trained.root)[0].reasons == ["the stored reviews changed"]
    assert api.run(trained.root, only="clean").summaries["clean"]["read"] == 241


@pytest.mark.parametrize(
    ("fault", "attempts"),
    [(OSError(errno.EIO, "I/O"), 3), (WorkerLostError(), 3), (OSError(errno.ENOSPC, "full"), 1)],
)
def test_only_transient_errors_are_retried(trained, monkeypatch, fault, attempts):
    tries = []

    def fail(*arguments):
        tries.append(arguments)
        raise fault

    monkeypatch.setattr("tasks.clean.choose_rows", fail)
    monkeypatch.setattr("tasks.engine.task._RETRY_DELAYS_SECONDS", [0, 0])
    with pytest.raises(type(fault)):
        api.run(trained.root, only="clean")
    assert len(tries) == attempts


@pytest.mark.parametrize(
    ("reviews", "cause"),
    [
        ([], "holds no reviews"),
        (corpus.invented_reviews(8), "Too few reviews"),
        ([each | {"stars": 5} for each in corpus.invented_reviews(50)], "one class"),
        ([{"text": "。。。", "stars": 5}], "Too few reviews"),
    ],
)
def test_reviews_that_cannot_train_get_one_message(workspace, prefect_api, cli, reviews, cause):
    if reviews:
        corpus.store(workspace, reviews)
    code, out, said = cli("run")
    assert (code, out) == (1, "")
    assert cause in said.splitlines()[-1]


def test_one_film_with_emoji_only_reviews_trains(workspace, prefect_api):
    emoji = [{"film": "影片0", "text": text, "stars": 5} for text in ("👍", "😭🎉", "的")]
    corpus.store(workspace, corpus.invented_reviews(60, films=1) + emoji)
    result = api.run(workspace.root, corpus.SMALL)
    assert result.summaries["split"]["by"] == "text"
    assert result.summaries["clean"]["kept"] == 63
    assert result.model


def test_vectors_are_fitted_beside_the_hmm_and_kept_if_it_fails(trained, monkeypatch):
    from yingping.hmm import baum_welch
    from yingping.model.training import vectors

    both_running, train_vectors = threading.Barrier(2, timeout=60), vectors.train_vectors

    def wait_and_train(*arguments):
        both_running.wait()
        return train_vectors(*arguments)

    def wait_and_fail(*arguments):
        both_running.wait()
        raise ValueError("no HMM")

    overrides = ["run.workers=2", "vectors.max_words=100", "hmm.min_count=4"]
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="no HMM"):
        patch.setattr(vectors, "train_vectors", wait_and_train)
        patch.setattr(baum_welch, "fit_hmm", wait_and_fail)
        api.run(trained.root, overrides)

    stale = [plan.name for plan in api.plan(trained.root, overrides) if plan.reasons]
    assert stale == ["hmm", "features", "train", "evaluate", "report"]
    assert not leftovers(trained)


def test_ctrl_c_in_one_branch_stops_the_other(trained, monkeypatch):
    from tasks.outputs.words import TrainingWords
    from yingping.hmm import baum_welch

    is_training, read, passes = threading.Event(), TrainingWords.__iter__, []

    def read_without_end(words):
        passes.append(words)
        # The first pass counts the words, and the second is word2vec's first epoch.
        if len(passes) == 1:
            return read(words)
        is_training.set()
        return itertools.cycle(read(words))

    def interrupt(*arguments):
        assert is_training.wait(60)
        raise KeyboardInterrupt

    overrides = ["run.workers=2", "vectors.max_words=100", "hmm.min_count=4"]
    monkeypatch.setattr(TrainingWords, "__iter__", read_without_end)
    monkeypatch.setattr(baum_welch, "fit_hmm", interrupt)
    with pytest.raises(KeyboardInterrupt):
        api.run(trained.root, overrides)

    stale = [plan.name for plan in api.plan(trained.root, overrides) if plan.reasons]
    assert stale[:2] == ["vectors", "hmm"]
    assert not leftovers(trained)
