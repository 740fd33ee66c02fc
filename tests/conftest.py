import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import tasks  # noqa: F401  (telemetry off before any test imports Prefect)
from storage.reviews import ReviewStore
from storage.workspace import Workspace

# Test processes run side by side, and OpenMP threads that share a core stall each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.pop("YINGPING_WORKSPACE", None)
os.environ.pop("YINGPING_ALERT_ADDRESS", None)
os.environ.pop("PREFECT_API_URL", None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def store(workspace):
    return ReviewStore(workspace)


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data is not here")
    return folder


@pytest.fixture(scope="session")
def prefect_api(tmp_path_factory):
    """One real Prefect server for all flows of a test process, and for its child processes."""
    from flows.server.client import reporting_to
    from flows.server.private import private_server

    home = Workspace(tmp_path_factory.mktemp("prefect"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_HOME", str(home.prefect))
        with private_server(home) as server, reporting_to(server):
            patch.setenv("PREFECT_API_URL", f"{server.url}/api")
            patch.setenv("PREFECT_API_AUTH_STRING", server.password)
            yield server


@pytest.fixture(scope="session")
def trained_once(prefect_api, tmp_path_factory):
    """A workspace after one run, and that run's result. Tests must not change it."""
    from flows import api
    from tests import corpus

    place = Workspace(tmp_path_factory.mktemp("trained") / "workspace")
    corpus.store(place, corpus.invented_reviews())
    (place.root / "yingping.toml").write_text("\n".join(corpus.SMALL))
    return place, api.run(place.root)


@pytest.fixture
def trained(trained_once, workspace):
    """A copy of that workspace, to change at will."""
    shutil.copytree(trained_once[0].root, workspace.root)
    return workspace


@pytest.fixture
def cli(workspace, monkeypatch, capsys):
    """Run a command in this process, on `workspace`. Returns its exit code, stdout and stderr."""
    from flows.cli import main

    monkeypatch.setenv("YINGPING_WORKSPACE", str(workspace.root))

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr("sys.argv", ["yingping", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A real BERT folder, with random weights."""
    import transformers

    from tests import corpus

    folder = tmp_path_factory.mktemp("bert")
    words = corpus.TARGETS + corpus.PRAISE + corpus.BLAME + corpus.DEGREES
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set("".join(words) + ",。"))]
    (folder / "vocab.txt").write_text("\n".join(tokens), encoding="utf-8")
    transformers.BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    transformers.set_seed(0)
    config = transformers.BertConfig(len(tokens), 16, 5, 2, 16)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
