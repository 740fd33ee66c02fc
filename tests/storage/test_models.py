from storage.models import ModelRegistry
from yingping.core import folders


def test_a_model_is_located_by_id_before_path(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for folder in (workspace.models / "abc", tmp_path / "abc"):
        folder.mkdir(parents=True)
        (folder / "model.json").touch()
    registry = ModelRegistry(workspace)

    assert registry.locate("bundled") == folders.BUNDLED_MODEL
    assert registry.locate("abc") == workspace.models / "abc"
    assert registry.locate("./abc") == tmp_path / "abc"
    assert registry.locate("~/mine") == tmp_path / "home/mine"
