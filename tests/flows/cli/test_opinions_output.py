import pandas as pd


def test_output_has_a_row_for_each_opinion_with_its_reviews_columns(cli, tmp_path):
    source, output = tmp_path / "reviews.csv", tmp_path / "opinions.csv"
    source.write_text("text,aspect\n周末去看的,a\n画面和音效都很好,b\n看睡着了,c\n", "utf-8")
    assert cli("opinions", "--input", str(source), "--output", str(output))[0] == 0
    table = pd.read_csv(output, keep_default_na=False)
    assert table[["review", "aspect", "yingping_aspect", "target"]].to_numpy().tolist() == [
        [2, "b", "visuals", "画面"],
        [2, "b", "music", "音效"],
        [3, "c", "pacing", ""],
    ]


def test_output_replaces_the_input_only_when_told_to(cli, tmp_path):
    source = tmp_path / "reviews.csv"
    source.write_text("text\n周末去看的\n", "utf-8")
    command = ("opinions", "--input", str(source), "--output", str(source))
    code, _, said = cli(*command)
    assert code and "--overwrite" in said
    assert source.read_text("utf-8") == "text\n周末去看的\n"
    assert cli(*command, "--overwrite")[0] == 0
    assert pd.read_csv(source).empty and "phrase" in pd.read_csv(source)
