"""What a change makes stale: all that depends on it, and nothing else."""

import shutil

import pytest

from flows import api
from tasks.engine import code


def directly_stale(workspace, *overrides):
    """Stages with a reason of their own, beyond an input that may change."""
    outlook = api.plan(workspace.root, overrides)
    own = {each.name: [r for r in each.reasons if "may change" not in r] for each in outlook}
    return {name: reasons for name, reasons in own.items() if reasons}


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A copy of the code, which keys are then worked out from."""
    for package in ("tasks", "storage", "yingping"):
        ignored = shutil.ignore_patterns("bundled", "__pycache__")
        shutil.copytree(code.ROOT / package, tmp_path / "source" / package, ignore=ignored)
    monkeypatch.setattr(code, "ROOT", tmp_path / "source")
    return tmp_path / "source"


def append(path, line):
    path.write_text(path.read_text(encoding="utf-8") + line, encoding="utf-8")


@pytest.mark.parametrize(
    ("helper", "stage"),
    [
        ("hmm.baum_welch", "hmm"),
        ("corpus.cleaning", "clean"),
        ("model.training.vectors", "vectors"),
        ("model.training.fit", "train"),
    ],
)
def test_an_edited_helper(trained, source, helper, stage):
    append(source / "yingping" / f"{helper.replace('.', '/')}.py", "\nEDITED = True\n")
    assert directly_stale(trained) == {stage: [f"the code in yingping.{helper} changed"]}


def test_a_comment_and_a_worker_count_change_nothing(trained, source):
    append(source / "yingping/text/normalise.py", "\n# A remark.\n")
    assert directly_stale(trained, "run.workers=7") == {}


def test_a_library_upgrade(trained, monkeypatch):
    installed = code.version
    monkeypatch.setattr(code, "version", lambda name: "99" if name == "gensim" else installed(name))
    assert directly_stale(trained) == {
        "vectors": [f"the library gensim changed from {installed('gensim')} to 99"]
    }


def test_a_setting(trained):
    assert directly_stale(trained, "hmm.iterations=9") == {
        "hmm": ["the setting hmm.iterations changed from 3 to 9"]
    }


@pytest.mark.parametrize(
    ("setting", "stages"), [("stop_words", ["pairs", "train"]), ("dictionary", ["parse"])]
)
def test_a_word_list(trained, tmp_path, setting, stages):
    (tmp_path / "words.txt").write_text("很精彩\n", encoding="utf-8")
    reasons = [f"the {setting.replace('_', ' ')} changed"]
    stale = directly_stale(trained, f"text.{setting}={tmp_path / 'words.txt'}")
    assert stale == dict.fromkeys(stages, reasons)
