"""The docs' examples run, and their reference is true."""

import csv
import json
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
import typer

from flows.cli import app
from storage.settings import Settings
from storage.settings_file import setting_fields
from tests import corpus

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md"), *ROOT.glob("yingping/bundled/*.md")]
REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
# These take minutes, or a site, and are run by tests of their own. Here their options are checked.
HEAVY = {"app", "crawl", "serve", "http", "demo", "run", "compare", "parser"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.M)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("yingping ")]


def check_options(arguments):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    return command.make_context(command.name, list(arguments)).params


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, workspace, prefect_api, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Path("reviews.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.DictWriter(file, ["film", "text", "stars"])
        rows.writeheader()
        rows.writerows(review | {"film": "1292052"} for review in corpus.invented_reviews(20))
    Path("saved-pages").mkdir()
    shutil.copy("reviews.csv", "saved-pages")
    Path("names.txt").write_text("绝绝子", encoding="utf-8")
    cli("import", "reviews.csv")
    cli("export", "more.xlsx")

    for arguments in commands(page):
        workspace.settings(check_options(arguments).get("overrides") or ())
        if arguments[0] not in HEAVY:
            code, _, said = cli(*arguments)
            assert code == 0, f"{arguments}: {said}"
    for example in blocks(page, "python"):
        exec(compile(example, page.name, "exec"), {"__name__": "example"})
    for example in map(tomllib.loads, blocks(page, "toml")):
        if example.keys() & Settings.model_fields.keys():
            Settings.model_validate(example)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_reference_has_every_command_and_setting():
    assert all(f"| `{name}" in REFERENCE for name in typer.main.get_command(app).commands)
    only_named = REFERENCE.partition("These tune training")[2].partition("\n\n")[0]
    for key, field in setting_fields():
        default = f"`{json.dumps(field.default, ensure_ascii=False)}`".replace("`null`", "unset")
        row = f"| `{key}` | {default} | {' '.join(field.description.split())} |"
        assert row in REFERENCE or f"`{key}`" in only_named


def test_help_lists_every_command_once(cli):
    listed = re.findall(r"(?m)^  ([a-z]+)  ", cli("--help")[1])
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)
