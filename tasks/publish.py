"""What a training run shows on its page in Prefect's UI."""

from collections.abc import Mapping
from typing import Any

from prefect.artifacts import create_markdown_artifact, create_table_artifact


def publish_run(summaries: Mapping[str, Any], decision: str | None) -> None:
    if clean := summaries.get("clean"):
        counts = {"read": clean["read"], "kept": clean["kept"]}
        counts |= {f"dropped: {reason}": count for reason, count in clean["dropped"].items()}
        rows = [{"reviews": name, "count": count} for name, count in counts.items()]
        create_table_artifact(rows, key="cleaning", description="Rows dropped, by reason")
    if scores := summaries.get("evaluate"):
        rows = [{"classifier": name, **values} for name, values in scores.items()]
        create_table_artifact(rows, key="metrics", description="Scores on the test reviews")
    if decision:
        create_markdown_artifact(decision, key="promotion", description="Is the model in use?")
