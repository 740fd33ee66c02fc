"""Write an HTML page on the training run, and its figures for the report on reviews to show."""

import json

from storage.artifacts import Artifact
from storage.atomic import write_json
from storage.models import model_id
from storage.shards import read_table
from tasks.engine.stage import Job, Summary, stage
from yingping.core import folders
from yingping.hmm.mhmm import Hmm


# `reviews` is a source because the page counts dropped reviews, which `clean`'s files lack.
@stage("report", sources=("reviews", "comparisons", "report_templates"), settings=("report",))
def report(
    job: Job, cleaned: Artifact, split: Artifact, trained: Artifact, evaluated: Artifact
) -> Summary:
    from yingping.render import training
    from yingping.render.page import training_report

    model = trained / "model"
    description = folders.read_description(model, "model")
    record, scores = description["record"], evaluated.summary
    test = read_table(evaluated / "predictions.parquet")
    with_baselines = {"reviews": len(test), "resampled": None, "classifiers": scores}
    has_hmm = "hmm.safetensors" in description["files"]

    figures = {
        "model": model_id(model),
        "is_adapted": bool(record["settings"]["start_from"]),
        "reviews": record["reviews"],
        "history": record["history"],
        "clean": cleaned.summary,
        "split": split.summary,
        "scores": scores["model"],
        "lead": json.loads((evaluated / "lead.json").read_bytes()),
        "comparison": job.sources.comparisons.get(split.digest, with_baselines),
        "transitions": training.transition_figures(Hmm.load(model)) if has_hmm else None,
    } | training.prediction_figures(
        test["text"].to_pylist(),
        *(test[name].to_numpy() for name in ("stars", "label", "p_positive")),
    )

    page = training_report(figures, job.settings.report.language)
    (job.output / "training.html").write_text(page, encoding="utf-8", newline="")
    write_json(job.output / "training.json", figures)
    return {"model": figures["model"]}
