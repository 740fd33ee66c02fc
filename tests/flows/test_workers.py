"""Sharded stages give the same bytes in this process, in local ones, and on a Dask cluster."""

import json
import shutil
import subprocess

import pytest

from tasks.engine.pipeline import Pipeline
from tests import corpus
from tests.processes import BIN, eventually


@pytest.fixture
def scheduler(tmp_path):
    file = tmp_path / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--scheduler-file", file, "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", "0"], *[["worker", "--no-nanny", "--nthreads", "1"]] * 2]
    processes = [
        subprocess.Popen([BIN / "dask", *command, *shared], cwd=tmp_path, stderr=subprocess.DEVNULL)
        for command in commands
    ]
    try:
        yield json.loads(eventually(lambda: file.exists() and file.read_text()))["address"]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_every_executor_gives_identical_shards(workspace, scheduler):
    corpus.store(workspace, corpus.invented_reviews(2100))
    results = []
    for executor in ("run.workers=1", "run.workers=2", f"run.dask={scheduler}"):
        pipeline = Pipeline(workspace, workspace.settings([executor, "features.folds=2"]))
        shutil.rmtree(workspace.artifacts, ignore_errors=True)
        corpus.features(pipeline)
        results.append({name: artifact.files for name, artifact in pipeline.artifacts.items()})
    assert "part-00001.parquet" in results[0]["features"]
    assert results[0] == results[1] == results[2]
