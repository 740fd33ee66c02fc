"""Verdicts and opinions as plain records, for the commands' --json and the HTTP service alike."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from yingping.opinions import extract

if TYPE_CHECKING:
    from yingping.model.model import Model

Record = dict[str, Any]


def verdict_records(model: "Model", texts: Sequence[str], explain: bool = False) -> list[Record]:
    # Not `asdict`, which is slow because it copies every value.
    records: list[Record] = [
        vars(verdict) | {"clauses": list(map(vars, verdict.clauses))}
        for verdict in model.predict(texts)
    ]
    for record in records if explain else ():
        record["explanation"] = asdict(model.explain(record["text"]))
    return records


def opinion_records(
    model: "Model | None", texts: Sequence[str], aspects: Mapping[str, Sequence[str]] | None
) -> list[Record]:
    found = zip(texts, extract(texts, model, aspects), strict=True)
    return [{"text": text, "opinions": list(map(vars, opinions))} for text, opinions in found]
