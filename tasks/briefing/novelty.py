"""What is new since the last brief: its reviews, its alerts, and anything that needs a notice."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta

import numpy as np

from storage.briefs import BriefRecord, Mark, Waiting, last_crawl
from storage.models import ModelRegistry
from storage.reviews.snapshot import Snapshot
from storage.workspace import Workspace
from yingping.changes.news import ALERT_DAYS, Alert, Figures
from yingping.render.news import FilmNews
from yingping.render.wording import Wording, shortened

_SEVERITIES = {"worse": 4, "complaint": 3, "copies": 2, "surge": 1}
_FILM_OF_KEY = re.compile(r".*?(?=\|\d{4}-\d\d-\d\d\|)", re.DOTALL)


class Told:
    """Keys of alerts. An alert stays told when its film is declared the same as another."""

    def __init__(self, keys: Sequence[str], aliases: Mapping[str, str]) -> None:
        self._keys = {_FILM_OF_KEY.sub(lambda m: aliases.get(m[0], m[0]), key, 1) for key in keys}

    def __contains__(self, alert: Alert) -> bool:
        # A record in format 1 has no direction in the key of a turn.
        return not self._keys.isdisjoint([alert.key, alert.key.removesuffix(f"|{alert.detail}")])


def queue_alerts(
    record: BriefRecord,
    films: Sequence[FilmNews],
    aliases: Mapping[str, str],
    today: date,
    say: Wording,
) -> None:
    told = Told([*record.sent, *record.waiting], aliases)
    for film in films:
        for alert in film.changes.alerts:
            if alert not in told and (today - alert.day).days <= ALERT_DAYS:
                # The title may become a mail's header, so it holds no words but ours.
                title = say("alert_title", kind=say(f"kind_{alert.kind}"), day=alert.day)
                opening = say(
                    "of_film", film=shortened(film.title, 80), message=film.message(alert)
                )
                quoted = (say("quoted", text=text) for text in film.record(alert)["quotations"])
                severity = _SEVERITIES.get(alert.detail if alert.kind == "turn" else alert.kind, 0)
                body = "\n".join([opening, *quoted])
                record.queue(alert.key, Waiting(title=title, body=body, severity=severity))


def collected_since(
    previous: Mark, snapshot: Snapshot, films: Sequence[FilmNews]
) -> dict[str, Figures]:
    """For each film, how many reviews have come, and how many of them were also written since."""
    # By order of arrival, since a resumed crawl keeps the time at which it first began.
    place = snapshot.ids.index(previous.last_review or "").as_py()
    since = np.datetime64(previous.time, "s")
    is_new = np.arange(len(snapshot.ids)) > place
    if place < 0 and previous.last_review:
        is_new = snapshot.collected.to_numpy() >= since
    new_ids, found = set(snapshot.ids.filter(is_new).to_pylist()), {}
    for reviews, key in ((each.summary.reviews, each.summary.film.film) for each in films):
        times = reviews.time[[review in new_ids for review in reviews.id]]
        # Many files give the day alone, which may be the last brief's own.
        written = int(np.sum((times > since) | (times == since.astype("datetime64[D]"))))
        counts = {"count": len(times), "since": written, "earlier": len(times) - written}
        found[key or ""] = counts | {"time": f"{previous.time:%Y-%m-%d %H:%M}"}
    return found


def last_review(snapshot: Snapshot) -> str | None:
    return snapshot.ids[-1].as_py() if len(snapshot.ids) else None


def crawl_notices(
    workspace: Workspace, now: datetime, previous: Mark | None, say: Wording
) -> list[str]:
    """A crawl that stopped short is told until a day has passed and a brief has told it."""
    crawl, since = last_crawl(workspace), now - timedelta(days=1)
    if not (crawl and crawl.problem) or (previous and crawl.time < min(since, previous.time)):
        return []
    key = "crawl_blocked" if crawl.is_blocked else "crawl_stopped"
    return [say(key, time=f"{crawl.time:%Y-%m-%d %H:%M}", problem=crawl.problem)]


def model_notices(
    workspace: Workspace, model: str, previous: Mark | None, say: Wording
) -> Iterator[str]:
    if previous and previous.model != model:
        entry = ModelRegistry(workspace).index().models.get(model)
        evidence = entry.evidence if entry else None
        why = say("model_won", **evidence) if evidence and evidence["wins"] else say("model_chosen")
        yield say("new_model", model=model, before=previous.model, why=why)
