import os

import pytest

from storage.files.importing import import_files
from storage.files.outputs import check_output
from storage.reviews import ReviewStore
from storage.workspace import IMPORTED_FILES, Workspace
from yingping.core.errors import YingpingError

CONTENT = "user,text,star\n阿木,好看，真的,5\n"


@pytest.fixture
def imported(workspace, tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text(CONTENT, encoding="utf-8")
    import_files(ReviewStore(workspace), [path])
    return path


@pytest.mark.parametrize(
    "name",
    [
        *("reviews/000001-import-1.parquet", "removed/a.csv", "models/a/b.csv", "Locks/a.csv"),
        *("artifacts/a.csv", "prefect/a.csv", "yingping.toml", "reports/../reviews/a.csv"),
        "corrections.json",
    ],
)
def test_stored_data_of_any_workspace_is_never_written(workspace, imported, tmp_path, name):
    (tmp_path / "link").symlink_to(workspace.root)
    for root in (workspace.root, tmp_path / "link"):
        for in_use in (workspace, Workspace(tmp_path / "other")):
            with pytest.raises(YingpingError, match="stored data"):
                check_output(root / name, in_use, overwrite=True)


def test_ordinary_outputs_may_be_written_again(cli, workspace, imported, tmp_path):
    for path in (workspace.reports / "a.csv", tmp_path / "reviews" / imported.name):
        assert [cli("export", path)[0] for _ in range(2)] == [0, 0]


def test_an_input_needs_overwrite(workspace, tmp_path):
    (tmp_path / "a.csv").touch()
    (tmp_path / "b.csv").symlink_to(tmp_path / "a.csv")
    reading = [None, tmp_path / "a.csv"]
    with pytest.raises(YingpingError, match="--overwrite"):
        check_output(tmp_path / "b.csv", workspace, reading=reading)
    assert (
        check_output(tmp_path / "b.csv", workspace, reading=reading, overwrite=True) == reading[1]
    )


@pytest.mark.parametrize("since", ["nothing", "undone", "renamed", "edited", "no path was kept"])
def test_an_imported_file_needs_overwrite_once(cli, workspace, imported, since):
    if since == "undone":
        cli("import", imported.rename(imported.with_name("copy.csv")), "--film", "山海")
        imported.write_text(CONTENT, encoding="utf-8")
        cli("remove", 1)
    elif since == "renamed":
        imported = imported.rename(imported.with_name("moved.csv"))
    elif since == "edited":
        imported.write_text("text,note\n还行,自己的笔记\n", encoding="utf-8")
    elif since == "no path was kept":
        (workspace.root / IMPORTED_FILES).unlink()
        os.utime(imported, (4e9, 4e9))
    before = imported.read_bytes()
    code, _, message = cli("export", imported)
    assert (code, imported.read_bytes()) == (1, before) and "--overwrite" in message
    assert cli("export", imported, "--overwrite")[0] == cli("export", imported)[0] == 0
