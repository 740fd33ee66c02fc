"""Gather the contenders' predictions into the comparison's table and its data."""

from collections import defaultdict

from storage.artifacts import Artifact
from storage.atomic import write_json
from storage.shards import read_table, write_table
from tasks.engine.stage import Job, Summary, stage


@stage("compare")
def tabulate(job: Job, judged_on: Artifact, *predictions: Artifact) -> Summary:
    from yingping.evaluation.comparison import as_rows, resampling_groups, summarise

    reviews = read_table(judged_on / "reviews.parquet")
    labels = reviews["label"].to_numpy()
    groups, unit = resampling_groups(reviews["film"].to_pylist())
    runs: dict[str, dict[str, Artifact]] = defaultdict(dict)
    for artifact in predictions:
        name = artifact.stage.removeprefix("compare-")
        runs[artifact.recipe["option"]["classifier"]][name] = artifact
        reviews = reviews.append_column(name, read_table(artifact / "predictions.parquet")[0])

    results = {
        classifier: summarise(
            labels,
            groups,
            [reviews[name].to_numpy() for name in seeds],
            [artifact.summary for artifact in seeds.values()],
        )
        for classifier, seeds in runs.items()
    }

    summary = {"reviews": len(labels), "resampled": unit, "classifiers": results}
    header, *rows = as_rows(results)
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    note = f"Percentages on {len(labels):,} reviews, with 95% intervals from resampling {unit}."
    (job.output / "comparison.md").write_text("\n".join([*lines, "", note, ""]), encoding="utf-8")
    write_json(job.output / "comparison.json", summary)
    write_table(job.output / "comparison.parquet", reviews)
    return summary
