import json


def test_opinions_prints_each_texts_opinions(cli):
    first, second = json.loads(cli("opinions", "生硬的转场", "周末去看的", "--json")[1])
    expected = {"aspect": "pacing", "target": "转场", "opinion": "生硬", "sentiment": "negative"}
    assert expected.items() <= first["opinions"][0].items()
    assert second == {"text": "周末去看的", "opinions": []}
    assert "negative  pacing  转场  生硬" in cli("opinions", "生硬的转场")[1]


def test_a_users_grouping_names_the_aspect(workspace, cli):
    workspace.root.mkdir(exist_ok=True)
    (workspace.root / "mine.toml").write_text('"<动作>" = ["打斗"]', encoding="utf-8")
    (workspace.root / "yingping.toml").write_text('opinions.aspects = "mine.toml"')
    assert "<动作>" in cli("opinions", "打斗很精彩")[1]
