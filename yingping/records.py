"""Verdicts as plain values, the same for a command's JSON and for HTTP."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from yingping.model import Model


def verdict_records(
    model: "Model", texts: Sequence[str], explain: bool = False
) -> list[dict[str, Any]]:
    records = [
        vars(verdict) | {"clauses": list(map(vars, verdict.clauses))}
        for verdict in model.predict(texts)
    ]
    for record in records if explain else ():
        record["explanation"] = asdict(model.explain(record["text"]))
    return records
