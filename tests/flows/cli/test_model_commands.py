import csv
import io
import json
import re
from importlib.metadata import version
from pathlib import Path

import pytest

from yingping.parser.treebank import parse_conll

ROWS = [["编号", "评论", "评分", "sentiment"], ["1", "太精彩了", "5", "x"], ["2", "", "3", "y"]]
ROWS += [["3", "=烂片，浪费时间", "1", "z"], ["4", "还行吧", "3", "w"]]


@pytest.fixture
def file(tmp_path):
    with (tmp_path / "in.csv").open("w", encoding="gb18030", newline="") as sink:
        csv.writer(sink).writerows(ROWS)
    return tmp_path / "in.csv"


def test_predict_needs_no_workspace_and_makes_none(cli, workspace):
    code, out, said = cli("predict", "太精彩了", "", "--json", "--explain")
    first, empty = json.loads(out)
    assert (code, said) == (0, "Using the bundled model.\n")
    assert (first["sentiment"], empty["sentiment"]) == ("positive", "uncertain")
    assert first["explanation"]["words"][0]["effect"] > 0
    assert not workspace.root.exists()


def test_predict_keeps_every_row_and_column_in_order(cli, file, tmp_path):
    assert cli("predict", "--input", file, "--output", tmp_path / "out.csv")[0] == 0
    header, *rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert header == [*ROWS[0], "p_positive", "yingping_sentiment", "stars_by_words"]
    assert [row[0] for row in rows] == ["1", "2", "3", "4"]
    assert [row[-2] for row in rows[:3]] == ["positive", "uncertain", "negative"]
    assert rows[2][1].endswith("=烂片，浪费时间") and not rows[2][1].startswith("=")


def test_evaluate_counts_only_labelled_reviews(cli, file):
    scores = json.loads(cli("evaluate", file, "--json")[1])
    assert (scores["n"], scores["accuracy"], scores["auc"]) == (2, 1, 1)
    assert 0 < scores["stars_error"] < 1


def test_version(cli):
    assert cli("--version")[:2] == (0, f"yingping {version('yingping')}\n")


def test_a_review_cannot_drive_the_terminal(cli):
    assert cli("predict", "好\x1b[2J看")[1].endswith("  好�[2J看\n")


def test_pairs_and_parses(cli, tmp_path):
    (record,) = json.loads(cli("pairs", "剧情很精彩", "--json")[1])
    assert ("剧情", "精彩", "Exp") in {
        (p["dependent"], p["head"], p["relation"]) for p in record["pairs"]
    }
    assert "当事" in cli("pairs", "剧情很精彩")[1]
    line = json.loads(cli("parse", "剧情很精彩。好看")[1])
    assert [len(sentence) for sentence in line["sentences"]] == [4, 1]
    cli("parse", "剧情很精彩。好看", "--output", tmp_path / "out.conll")
    assert len(parse_conll((tmp_path / "out.conll").read_text("utf-8"))) == 2
    assert json.loads(cli("parser", "evaluate", tmp_path / "out.conll", "--json")[1])["lf"] == 1


def test_parser_train_gives_a_parser_that_can_be_chosen(cli, workspace, tmp_path):
    from tests import corpus

    cli(
        "parse", *(r["text"] for r in corpus.invented_reviews(99)), "--output", tmp_path / "t.conll"
    )
    assert (
        json.loads(cli("parser", "train", tmp_path / "t.conll", "--epochs", 8, "--json")[1])["uf"]
        > 0.6
    )
    assert cli("pairs", "剧情很精彩", "--set", f"text.parser={workspace.root / 'parser'}")[0] == 0


def test_parser_shrink_gives_a_light_parser_that_agrees_with_the_full_one(cli, tmp_path):
    from tests import corpus

    texts = [review["text"] for review in corpus.invented_reviews(500)]
    (tmp_path / "few.csv").write_text("\n".join(["text", *texts[:9]]), encoding="utf-8")
    (tmp_path / "many.csv").write_text("\n".join(["text", *texts]), encoding="utf-8")

    code, _, said = cli("parser", "shrink", tmp_path / "few.csv")
    assert code == 1 and "9 distinct sentences" in said
    result = json.loads(cli("parser", "shrink", tmp_path / "many.csv", "--epochs", 12, "--json")[1])
    assert result["lf"] > 0.8
    assert "精彩" in cli("pairs", "剧情很精彩", "--set", f"text.parser={result['parser']}")[1]
    again = "parser", "shrink", tmp_path / "many.csv"
    assert "to learn from" in cli(*again, "--set", f"text.parser={result['parser']}")[2]
    Path(result["parser"], "notes.txt").touch()
    assert "holds other files" in cli(*again)[2]


def test_status_says_why(cli, trained):
    status = json.loads(cli("status", "--json", "--set", "train.epochs=9")[1])
    states = {stage["name"]: stage["reasons"] for stage in status["stages"]}
    assert status["reviews"] == 240
    assert states["features"] == []
    assert states["train"] == ["the setting train.epochs changed from 2 to 9"]
    assert "would run: a rerun was asked for" in cli("run", "--dry-run", "--only", "hmm")[1]


def test_models_are_listed_under_a_header_with_their_accuracy(cli, trained, trained_once):
    name, scores = trained_once[1].model.name, trained_once[1].summaries["train"]["validation"]
    header, bundled, own = cli("models")[1].splitlines()
    column = header.index("validation accuracy")
    assert "bundled" in bundled and re.match(r"\d\d\.\d% of \d", bundled[column:])
    assert name in own and own[column:].startswith(f"{scores['accuracy']:.1%} of {scores['n']}")
    assert json.loads(cli("models", "--json")[1])["models"][1]["validation"] == scores

    (trained.models / name / "lexicon.json").unlink()
    assert cli("models")[1].splitlines()[2][column:].startswith("unreadable")


@pytest.mark.parametrize(
    "arguments", [["report", "--language", "fr"], ["models", "fr"], ["parse", "--format", "fr"]]
)
def test_a_bad_choice_is_named_plainly(cli, arguments):
    code, _, said = cli(*arguments)
    assert code == 2 and "'fr' is not one of" in said and "Value error" not in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["predict"], "Give some texts"),
        (["predict", __file__], "put --input before it"),
        (["predict", "--input", "absent.csv"], "absent.csv"),
        (["predict", "好", "--model", "absent"], "no model"),
        (["predict", "好", "--set", "train.nope=1"], "no setting train.nope"),
        (["evaluate", "absent.csv"], "absent.csv"),
        (["parser", "evaluate", "absent.conll"], "absent.conll"),
        (["pairs", "好", "--set", "text.dictionary=absent.txt"], "absent.txt"),
        (["pairs", "好", "--set", "text.dictionary=~absent.txt"], "~absent.txt"),
        (["models", "use", "../elsewhere"], "no model"),
        (["models", "rollback"], "bundled"),
        (["compare", "bert"], "no classifier bert"),
    ],
)
def test_a_mistake_gets_one_message(cli, arguments, cause):
    code, out, said = cli(*arguments)
    assert (code, out) == (1, "")
    assert said.startswith("Error: ") and cause in said and said.count("\n") == 1


@pytest.mark.parametrize("command", ["predict", "parse"])
def test_an_output_destroys_neither_stored_reviews_nor_an_input(cli, workspace, file, command):
    cli("import", file)
    (part,) = workspace.reviews.glob("*.parquet")
    before = part.read_bytes(), file.read_bytes()

    assert "stored data" in cli(command, "好看", "--output", part, "--overwrite")[2]
    assert "was imported" in cli(command, "好看", "--output", file)[2]
    assert "replace the input" in cli(command, "--input", file, "--output", file)[2]

    assert (part.read_bytes(), file.read_bytes()) == before
    assert [cli(command, "好", "--output", file.with_name("out.jsonl"))[0] for _ in "12"] == [0, 0]
    assert cli(command, "--input", file, "--output", file, "--overwrite")[0] == 0
    assert file.read_bytes() != before[1]


@pytest.mark.parametrize(
    ("arguments", "piped"),
    [([], "太精彩了\r\n烂片,浪费时间\n"), (["--input", "-"], "id,text\n1,太精彩了\n2,烂片\n")],
)
def test_predict_reads_standard_input(cli, monkeypatch, arguments, piped):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    verdicts = json.loads(cli("predict", "--json", *arguments)[1])
    assert [each["sentiment"] for each in verdicts] == ["positive", "negative"]
    assert verdicts[0]["text"] == "太精彩了"


def test_an_emoji_survives_output_in_gbk(cli, monkeypatch):
    printed = io.TextIOWrapper(io.BytesIO(), encoding="gbk", write_through=True)
    monkeypatch.setattr("sys.stdout", printed)
    assert cli("predict", "好看👍", "--json")[0] == 0
    assert json.loads(printed.buffer.getvalue().decode("gbk"))[0]["text"] == "好看👍"


def test_compare_advises_no_flag_that_it_lacks(cli, trained, tmp_path):
    (tmp_path / "unrated.csv").write_text("text\n很好看\n很难看\n", encoding="utf-8")
    code, _, said = cli("compare", "--test", tmp_path / "unrated.csv")
    assert code == 1 and "no ratings" in said and "--rating-column" not in said
