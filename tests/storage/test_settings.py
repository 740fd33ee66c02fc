import pytest

from yingping.core.errors import YingpingError


def test_set_overrides_the_file_which_overrides_a_preset(workspace):
    workspace.root.mkdir()
    (workspace.root / "yingping.toml").write_text('[train]\npreset = "paper"\nbatch = 8\nwidth = 8')
    train = workspace.settings(["train.width=9"]).train
    assert (train.optimiser, train.batch, train.width) == ("sgd", 8, 9)


def test_a_relative_path_starts_where_it_was_written(workspace, tmp_path, monkeypatch):
    workspace.root.mkdir()
    (workspace.root / "yingping.toml").write_text('text.dictionary = "names.txt"')
    monkeypatch.chdir(tmp_path)
    text = workspace.settings(["text.stop_words=stop.txt", "text.parser=ltp:LTP/base"]).text
    assert text.dictionary == str(workspace.root / "names.txt")
    assert text.stop_words == str(tmp_path / "stop.txt")
    assert text.parser == "ltp:LTP/base"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("train.epoch=3", "Did you mean train.epochs"),
        ("trian.epochs=3", "Did you mean train.epochs"),
        ("train.epochs=0", "train.epochs cannot be"),
        ("train.cell=tree", "'lstm', 'gru' or 'rnn'"),
        ("epochs", "SECTION.KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named(workspace, override, message):
    with pytest.raises(YingpingError, match=message):
        workspace.settings([override])
