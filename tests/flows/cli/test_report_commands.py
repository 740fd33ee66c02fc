import json
from pathlib import Path

import pytest
from parsel import Selector

from flows import api
from storage.models import ModelRegistry
from tests import corpus


def report(cli, *options):
    code, out, said = cli("report", "--json", *options)
    assert code == 0, said
    return Selector(Path(json.loads(out)["file"]).read_text(encoding="utf-8")), said


def test_opinions_prints_each_texts_opinions(cli):
    first, second = json.loads(cli("opinions", "生硬的转场", "周末去看的", "--json")[1])
    expected = {"aspect": "pacing", "target": "转场", "opinion": "生硬", "sentiment": "negative"}
    assert expected.items() <= first["opinions"][0].items()
    assert second == {"text": "周末去看的", "opinions": []}
    assert "negative  pacing  转场  生硬" in cli("opinions", "生硬的转场")[1]


def test_a_regrouping_shows_in_opinions_and_the_report_without_scoring_again(workspace, cli):
    corpus.store(workspace, [{"text": "打斗很精彩"}])
    before, said = report(cli)
    assert "Scoring" in said and not before.css(".aspects")
    (workspace.root / "mine.toml").write_text('"<动作>" = ["打斗"]', encoding="utf-8")
    (workspace.root / "yingping.toml").write_text('opinions.aspects = "mine.toml"')

    after, said = report(cli)

    assert "Scoring" not in said
    assert after.css(".aspects [data-row]::text").getall() == ["<动作>"]
    assert "<动作>" in "".join(after.css("svg text::text").getall())
    assert "<动作>" in cli("opinions", "打斗很精彩")[1]
    (workspace.root / "mine.toml").write_text("动作 = 打斗", encoding="utf-8")
    assert "not valid TOML" in cli("report")[2]


def test_one_film_is_chosen_by_id_address_or_title(workspace, cli):
    films = ["1292052", "../山海 二", "山海 三"]
    corpus.store(workspace, [{"text": "周末去看的", "film": film} for film in films])
    cli("import", "--same-film", "1292052=长夜")
    for asked in ("1292052", "https://movie.douban.com/subject/1292052/comments", "长"):
        assert report(cli, "--film", asked)[0].css("h1::text").getall() == ["长夜"]
    chinese, _ = report(cli, "--film", "山海 二", "--language", "zh")
    assert "关于样本" in chinese.css("h2::text").getall()
    assert {path.name for path in workspace.reports.iterdir()} == {
        "report-1292052.html",
        "report-_山海_二.html",
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--film", "山海"], "could be any of 山海 二, 山海 三"),
        (["--film", "长夜"], "Stored films include"),
        (["--output", "reviews.csv"], "no name for a web page"),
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

    ModelRegistry(trained).use(trained_once[1].model.name)
    included, _ = report(cli, "--film", "影片3")
    assert included.css("#training .confusion").get() == training.css(".confusion").get()


def test_the_training_page_takes_in_a_comparison_on_its_split_and_needs_no_hmm(trained):
    api.compare(trained.root, classifiers=["svm"])
    result = api.run(trained.root, ["train.model=word2vec", "train.epochs=1"])
    page = Selector(result.report.read_text(encoding="utf-8"))
    assert page.css("#comparison tbody th::text").getall() == ["Mean word2vec, SVM"]
    assert "has no HMM" in page.css("#transitions").get()
