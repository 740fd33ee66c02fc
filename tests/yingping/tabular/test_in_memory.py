from datetime import datetime

import pandas as pd
import pyarrow as pa
import pytest

from storage.files.importing import import_files
from storage.reviews import ReviewStore
from yingping.core.errors import YingpingError
from yingping.tabular.in_memory import read_table

TEXTS = ["配乐很动人，值得看", "剧情漏洞太多，别去", "还行吧，有点长"]


@pytest.mark.parametrize(
    "columns",
    [
        {"text": TEXTS, "label": [1, -1, 1], "time": [1549173900, 1549173901, None]},
        {"text": TEXTS, "stars": [50, 10, None], "film": [1292052, None, 1292052]},
        {"短评": [*TEXTS[:2], None], "评分": ["力荐", "很差", ""], "有用": ["1千+", 3, 0]},
        {"comment": TEXTS, "date": pd.date_range("2019-02-03", periods=3, tz="UTC")},
    ],
)
def test_a_table_in_memory_reads_as_its_file_imports(columns, tmp_path, workspace):
    frame, store = pd.DataFrame(columns), ReviewStore(workspace)
    frame.to_csv(tmp_path / "a.csv", index=False)
    import_files(store, [tmp_path / "a.csv"])
    for given in (frame, columns, frame.to_dict("records")):
        table = read_table(given).drop_columns(["platform", "title"])
        assert table.to_pylist() == store.read().select(table.column_names).to_pylist()


def test_labels_of_minus_one_and_unix_times():
    table = read_table(pa.table({"text": TEXTS[:2], "label": [1, -1], "time": [1549173900] * 2}))
    assert table["label"].to_pylist() == [1, 0]
    assert table["time"][0].as_py() == datetime(2019, 2, 3, 14, 5)


def test_a_label_stands_in_for_missing_stars():
    table = read_table({"text": TEXTS, "stars": [5, None, None], "label": [1, 0, None]})
    assert (table["stars"].to_pylist(), table["label"].to_pylist()) == (
        [5, None, None],
        [None, 0, None],
    )


def test_a_column_gives_the_platform():
    table = read_table({"text": TEXTS, "平台": ["豆瓣", "猫眼", None]})
    assert table["platform"].to_pylist() == ["douban", "maoyan", None]


def test_texts_alone():
    assert read_table(["好看", 666])["text"].to_pylist() == ["好看", "666"]
    assert len(read_table([])) == 0


@pytest.mark.parametrize(
    "columns", [{"rating": [2, 4, 4]}, {"stars": [5, 1, "好吧"]}, {"time": ["昨天"] * 3}]
)
def test_a_refusal_names_the_column_and_no_flag(columns):
    with pytest.raises(YingpingError, match=next(iter(columns))) as raised:
        read_table({"text": TEXTS} | columns)
    assert "--" not in str(raised.value)
