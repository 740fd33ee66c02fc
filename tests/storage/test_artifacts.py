import pytest

from storage.artifacts import ArtifactStore

RECIPE = {"setting": {"a": 1}}


def writing(content):
    def write(folder):
        (folder / "payload").write_text(content)
        return {"length": len(content)}

    return write


def test_an_artifact_is_found_by_its_recipe_and_known_by_its_payload(workspace):
    store = ArtifactStore(workspace)
    first = store.build("stage", RECIPE, writing("same"))
    assert store.find("stage", RECIPE) == first
    assert store.find("stage", {"setting": {"a": 2}}) is None
    assert store.build("stage", {"setting": {"a": 2}}, writing("same")).digest == first.digest


@pytest.mark.parametrize("name", ["payload", "manifest.json"])
@pytest.mark.parametrize("damage", [None, "", "sane", "[]"])
def test_damage_is_a_miss_that_a_rebuild_mends(workspace, name, damage):
    store = ArtifactStore(workspace)
    path = store.build("stage", RECIPE, writing("same")).folder / name
    path.unlink() if damage is None else path.write_text(damage)
    assert store.find("stage", RECIPE) is None
    store.build("stage", RECIPE, writing("same"))
    assert store.find("stage", RECIPE).summary == {"length": 4}


def test_a_failed_rebuild_leaves_the_old_artifact_and_its_checkpoints(workspace):
    store = ArtifactStore(workspace)
    old = store.build("stage", RECIPE, writing("old"))
    scratch = store.scratch("stage", RECIPE)

    def fail(folder):
        scratch.mkdir()
        writing("half")(folder)
        raise OSError

    with pytest.raises(OSError):
        store.build("stage", RECIPE, fail)
    assert store.find("stage", RECIPE) == old
    assert set(old.folder.parent.iterdir()) == {old.folder, scratch}
    store.build("stage", RECIPE, writing("new"))
    assert not scratch.exists()
