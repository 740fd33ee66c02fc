from storage.models import Entry, ModelRegistry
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


def test_a_year_of_scheduled_models_leaves_a_few_and_every_model_trained_by_hand(workspace):
    registry = ModelRegistry(workspace)

    def train(name, wins=False, origin=None, is_scheduled=True):
        registry.folder(name).mkdir(parents=True)
        (registry.folder(name) / "model.json").touch()
        registry.record_decision(name, Entry("", "", None, origin, is_scheduled), wins)
        registry.delete_old_scheduled()

    train("by-hand", is_scheduled=False)
    train("origin")
    for week in range(1, 53):
        train(str(week), wins=week in (2, 5, 9, 14, 30), origin="origin")

    in_use, newest = {"5", "9", "14", "30"}, {"49", "50", "51", "52"}
    assert registry.stored_ids() == {"by-hand", "origin"} | in_use | newest
