"""The scripts that fit what the package ships run on a small input."""

import ast
import random
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file

import yingping
from tests import corpus
from yingping.changes.rising import WEIGHTS
from yingping.core import folders
from yingping.topics.background import BACKGROUND_FILE, word_set
from yingping.topics.name_classifier import WEIGHTS_FILE

ROOT = Path(__file__).parents[1]


def run_tool(name, *arguments):
    runpy.run_path(str(ROOT / "tools" / name))["main"](list(map(str, arguments)))


def test_build_themes_writes_tables_like_the_bundled_ones(tmp_path):
    chance = random.Random(0)
    names, others = (
        chance.sample(sorted(word_set(file)), 8) for file in ("names.txt", "not_names.txt")
    )
    reviews = [
        each | {"text": f"{names[at // 4 % 8]}，{others[at // 4 % 8]}。{each['text']}"}
        for at, each in enumerate(corpus.invented_reviews(200, films=4))
    ]
    pd.DataFrame(reviews).to_parquet(tmp_path / "reviews.parquet")

    run_tool("build_themes.py", tmp_path / "reviews.parquet", "--output", tmp_path)

    for bundled in (BACKGROUND_FILE, WEIGHTS_FILE):
        built, shipped = load_file(tmp_path / bundled.name), load_file(bundled)
        assert {k: v.dtype for k, v in built.items()} == {k: v.dtype for k, v in shipped.items()}
        assert all(np.any(values) for values in built.values())
    weights = load_file(tmp_path / WEIGHTS_FILE.name)["weights"]
    assert weights.shape == load_file(WEIGHTS_FILE)["weights"].shape


def test_fit_reasons_gives_a_weight_for_each_feature(tmp_path, capsys):
    reviews = pd.DataFrame(corpus.invented_reviews(270, films=1))
    days = ["2024-05-01"] * 40 + ["2024-05-02"] * 40 + ["2024-05-03"] * 40 + ["2024-05-04"] * 150
    reviews[["film", "text", "stars"]].assign(date=days).to_parquet(tmp_path / "reviews.parquet")

    run_tool("fit_reasons.py", tmp_path / "reviews.parquet")

    weights = ast.literal_eval(capsys.readouterr().out)
    assert weights.keys() == WEIGHTS.keys() and weights["novelty"] > 0


def test_fit_summary_stores_its_fits_in_a_model_that_then_uses_them(tmp_path):
    model = tmp_path / "model"
    shutil.copytree(ROOT / "tests/released/format-2/model", model)
    reviews = pd.DataFrame(corpus.invented_reviews(980, films=7, seed=1))
    reviews.to_parquet(tmp_path / "reviews.parquet")
    labels = reviews.assign(file="reviews.parquet", row=reviews.index, start=0, end=2)
    labels[["file", "film"]].drop_duplicates().to_csv(tmp_path / "fitting_films.csv", index=False)
    sides = np.select([reviews.stars > 3, reviews.stars < 3], ["praise", "blame"], "neither")
    labels.assign(side=sides)[:140].to_csv(tmp_path / "fitting_mentions.csv", index=False)
    unrated = reviews[["text"]][:60].assign(film="山海")
    (before,) = yingping.summarise(unrated, yingping.load(model))

    run_tool("fit_summary.py", model, tmp_path, "--labels", tmp_path)

    record = folders.read_description(model, "model")["record"]
    assert np.isfinite(record["mention_weights"]).all() and np.any(record["mention_weights"])
    assert all(np.isfinite(values).all() for values in record["errors_by_film"].values())
    (after,) = yingping.summarise(unrated, yingping.load(model))
    assert after["by_words"] != before["by_words"]
