"""One HTML page on the training run, and its figures for the report on reviews to include."""

from storage.atomic import write_json
from storage.models import model_id
from storage.shards import read_table
from tasks.engine.job import Job, Summary
from yingping import folders
from yingping.hmm.mhmm import Hmm
from yingping.report import training
from yingping.report.page import training_report


def build(job: Job) -> Summary:
    model = job.input("train") / "model"
    description = folders.read_description(model, "model")
    record, scores = description["record"], job.inputs["evaluate"].summary
    test = read_table(job.input("evaluate") / "predictions.parquet")
    has_hmm = "hmm.safetensors" in description["files"]

    figures = {
        "model": model_id(model),
        "is_adapted": bool(record["settings"]["start_from"]),
        "reviews": record["reviews"],
        "history": record["history"],
        "clean": job.inputs["clean"].summary,
        "split": job.inputs["split"].summary,
        "scores": scores["model"],
        "comparison": training.comparison_figures(
            scores, job.sources.comparisons.get(job.inputs["split"].digest)
        ),
        "transitions": training.transition_figures(Hmm.load(model)) if has_hmm else None,
    } | training.prediction_figures(
        test["text"].to_pylist(),
        *(test[name].to_numpy() for name in ("stars", "label", "p_positive")),
    )

    page = training_report(figures, job.settings.report.language)
    (job.output / "training.html").write_text(page, encoding="utf-8", newline="")
    write_json(job.output / "training.json", figures)
    return {"model": figures["model"]}
