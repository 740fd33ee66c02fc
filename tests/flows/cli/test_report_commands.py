import json
from pathlib import Path

import docx
import pytest
from parsel import Selector

from flows import api
from storage.models import ModelRegistry
from tests import corpus
from tests.douban_site import comments_page, make_film


def report(cli, *options):
    code, out, said = cli("report", "--json", *options)
    assert code == 0, said
    return Selector(Path(json.loads(out)["file"]).read_text(encoding="utf-8")), said


def packed(page):
    return json.loads(page.css("#report::text").get())


def titles(page):
    return [film["title"] for film in packed(page)["films"]]


def test_a_regrouping_shows_in_the_report_without_scoring_again(workspace, cli):
    corpus.store(workspace, [{"text": "打斗很精彩"}])
    before, said = report(cli)
    assert "Scoring" in said and "<动作>" not in dict(packed(before)["aspects"])
    (workspace.root / "mine.toml").write_text('"<动作>" = ["打斗"]', encoding="utf-8")
    (workspace.root / "yingping.toml").write_text('opinions.aspects = "mine.toml"')

    after, said = report(cli)

    assert "Scoring" not in said
    assert cli("report")[1].endswith(", on 1 review.\n")
    assert packed(after)["aspects"] == [["<动作>", "<动作>"]]
    (workspace.root / "mine.toml").write_text("动作 = 打斗", encoding="utf-8")
    assert "not valid TOML" in cli("report")[2]


def test_films_are_chosen_by_id_address_or_title(workspace, cli):
    films = ["1292052", "../山海 二", "山海 三"]
    corpus.store(workspace, [{"text": "周末去看的", "film": film} for film in films])
    cli("import", "--same-film", "1292052=长夜")
    addresses = ["movie.douban.com/subject/1292052/comments", "m.douban.com/movie/subject/1292052"]
    for asked in ("1292052", "长", *(f"https://{each}" for each in addresses)):
        assert titles(report(cli, "--film", asked)[0]) == ["长夜"]
    assert titles(report(cli, "--film", "山海 三", "--film", "长夜")[0]) == ["山海 三", "长夜"]
    chinese, _ = report(cli, "--film", "山海 二", "--language", "zh")
    assert chinese.css("html::attr(lang)").get() == "zh-Hans"
    assert {path.name for path in workspace.reports.iterdir()} == {
        "report-1292052.html",
        "report-_山海_二.html",
        "report-山海_三-1292052.html",
    }
    code, _, said = cli("report", "--film", "https://movie.douban.com/subject/129205/")
    assert code == 1 and "No stored review is of the film" in said


def test_the_output_replaces_neither_stored_data_nor_an_imported_page(workspace, cli, tmp_path):
    saved = tmp_path / "saved.html"
    film = make_film(1, 3)
    saved.write_bytes(page := comments_page(film, film.comments).encode())
    assert cli("import", saved)[0] == 0
    assert "stored data" in cli("report", "--output", workspace.reviews / "report.html")[2]
    assert "--overwrite" in cli("report", "--output", saved)[2] and saved.read_bytes() == page
    assert cli("report", "--output", saved, "--overwrite")[0] == 0 and saved.read_bytes() != page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--film", "山海"], "could be any of 山海 二, 山海 三"),
        (["--film", "长夜"], "Stored films include"),
        (["--output", "reviews.csv"], "no name for a report"),
        (["--model", "absent"], "There is no model"),
        (["--set", "opinions.aspects=absent.toml"], "cannot be read"),
        (["--set", "report.language=fr"], "report.language cannot be 'fr'"),
    ],
)
def test_mistakes_are_named_before_any_scoring(workspace, cli, options, message):
    assert "holds no reviews" in cli("report")[2]
    corpus.store(workspace, [{"text": "好", "film": film} for film in ("山海 二", "山海 三")])
    code, _, said = cli("report", *options)
    assert code == 1 and message in said
    assert not workspace.artifacts.exists()


def test_the_training_runs_page_is_named_kept_and_included(trained, trained_once, cli):
    (page,) = trained.reports.glob("training-*.html")
    page.unlink()
    assert f"Report: {page}" in cli("run")[1]
    training = Selector(page.read_text(encoding="utf-8"))
    cells = training.css(".confusion td[class]::text").getall()
    assert sum(map(int, cells)) == trained_once[1].summaries["evaluate"]["model"]["n"]
    assert len(training.css("svg")) == 5 and len(training.css("#comparison tbody tr")) == 3
    leads = training.css("#lead li::text").getall()
    assert len(leads) == 2 and all("95% interval" in each for each in leads)

    ModelRegistry(trained).use(trained_once[1].model.name)
    included, _ = report(cli, "--film", "影片3")
    assert included.css("#training .confusion").get() == training.css(".confusion").get()


def test_the_training_page_takes_in_a_comparison_on_its_split_and_needs_no_hmm(trained):
    api.compare(trained.root, classifiers=["svm"])
    result = api.run(trained.root, ["train.model=word2vec", "train.epochs=1"])
    page = Selector(result.report.read_text(encoding="utf-8"))
    assert page.css("#comparison tbody th::text").getall() == ["Mean word2vec, SVM"]
    assert "has no HMM" in page.css("#transitions").get()


def test_a_written_report_is_on_her_film_and_never_on_one_by_chance(workspace, cli, tmp_path):
    def written(*options):
        code, _, said = cli("report", "--output", str(tmp_path / "out.docx"), *options)
        if code:
            return said
        document = docx.Document(tmp_path / "out.docx")
        rivals = [cell.text for table in document.tables for cell in table.columns[0].cells[1:]]
        return document.paragraphs[0].text.split(":")[0], [name[0] for name in rivals]

    corpus.store(workspace, [{"text": "好看", "film": "甲", "platform": "douban"}])
    assert written() == ("甲", [])
    corpus.store(workspace, [{"text": text, "film": "乙", "platform": "maoyan"} for text in "好差"])
    assert "Name yours with --film" in written()
    both = ("--film", "甲", "--film", "乙")
    assert written(*both) == written("--set", 'brief.films=["甲", "乙"]') == ("甲", ["甲", "乙"])
    assert "No review of 甲 is from maoyan" in written(*both, "--platform", "猫眼")


@pytest.mark.parametrize("hers", ["douban", "files like a.csv"])
def test_true_shares_stay_with_their_platform_when_another_is_read_alone(workspace, cli, hers):
    for platform, size in ((hers, 30), ("maoyan", 40)):
        rows = [{"text": f"第{size + at * 99}场", "film": "甲", "stars": 5} for at in range(size)]
        corpus.store(workspace, [row | {"platform": platform} for row in rows])
    assert cli("correct", "--film", "甲", "--shares", "10,20,70")[0] == 0

    def good(*options):
        [film] = json.loads(cli("summary", "--json", *options)[1])
        return {each["platform"]: each["by_stars"]["good"][0] for each in film["platforms"]}

    alone = good("--platform", hers) | good("--platform", "maoyan")
    assert good() == alone == {hers: 0.1, "maoyan": 1}
