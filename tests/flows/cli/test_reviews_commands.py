import json

import pytest
from typer.testing import CliRunner

from flows.cli import app
from yingping.core.errors import YingpingError


@pytest.fixture
def yingping(workspace):
    def run(*words):
        command = [*map(str, words), "--workspace", str(workspace.root)]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    return run


def test_import_export_and_remove(yingping, tmp_path):
    (tmp_path / "a.csv").write_text("短评,评分\n好看,10\n难看,2\n,8\n", encoding="utf-8")
    imported = yingping("import", tmp_path / "a.csv", "--film", "山海", "--json")
    counts = {"read": 3, "added": 2, "duplicates": 0, "skipped": {"empty text": 1}}
    assert counts.items() <= json.loads(imported.stdout).items()
    assert 'text from "短评", rating from "评分" (2 to 10 points)' in imported.stderr

    yingping("import", "--same-film", "7=山海")
    yingping("export", tmp_path / "b.jsonl")
    first = json.loads((tmp_path / "b.jsonl").read_bytes().splitlines()[0])
    assert (first["film"], first["film_title"], first["stars"]) == ("7", "山海", 5)

    assert "a.csv" in yingping("remove").stdout
    assert "2 reviews left the store" in yingping("remove", 1).stdout
    with pytest.raises(YingpingError, match="There are no reviews"):
        yingping("export", tmp_path / "b.jsonl")


def test_two_titles_of_one_film_are_joined(yingping, tmp_path):
    (tmp_path / "a.csv").write_text("film,text\n山海,好看\n山海传,难看\n", encoding="utf-8")
    yingping("import", tmp_path / "a.csv")
    yingping("import", "--same-film", "山海=山海传")
    yingping("export", tmp_path / "b.jsonl")
    lines = (tmp_path / "b.jsonl").read_bytes().splitlines()
    assert [json.loads(line)["film"] for line in lines] == ["山海"] * 2


def test_a_repeated_import_explains_duplicates_and_offers_no_undo(yingping, tmp_path):
    (tmp_path / "a.csv").write_text("text,stars\n好看,5\n", encoding="utf-8")
    first, again = (yingping("import", tmp_path / "a.csv").stdout for _ in range(2))
    assert "remove 1" in first and "A duplicate has" not in first
    assert "remove 1" not in again and "A duplicate has" in again


def test_export_cannot_write_over_the_store(yingping, workspace):
    with pytest.raises(YingpingError, match="stored data"):
        yingping("export", workspace.reviews / "000001-import-1.parquet")


def test_a_dry_run_shows_the_reading_and_stores_nothing(yingping, tmp_path, workspace):
    (tmp_path / "a.csv").write_text("昵称,短评,评分,n\n阿木,好看,力荐,71\n", encoding="utf-8")
    shown = yingping("import", tmp_path / "a.csv", "--dry-run", "--votes-column", "n")
    assert shown.stdout.splitlines()[1].split() == ["好看", "5.0", "71"]
    assert 'Left out: "昵称"' in shown.stderr and "--film" in shown.stderr
    assert not workspace.root.exists()
