"""Finds the reviews and alerts that are new since the last brief."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from storage.briefs import BriefRecord, Mark, Waiting
from storage.reviews.snapshot import Snapshot
from yingping.changes.news import ALERT_DAYS, Alert, Figures
from yingping.render.news import BriefFacts, FilmNews, explanation
from yingping.render.wording import Wording, shortened

_FILM_OF_KEY = re.compile(r"(.*?)(\|\d{4}-\d\d-\d\d\|.*)", re.DOTALL)


class ReportedAlerts:
    """The alerts already reported, which are recognised even if a film or topic is renamed."""

    def __init__(self, keys: Iterable[str], snapshot: Snapshot) -> None:
        files = filter(None, (part.notes.watched for part in snapshot.parts))
        renames = [(file.renamed_from, file.film) for file in files if file.renamed_from]
        told = {found.groups() for found in map(_FILM_OF_KEY.match, keys) if found}
        for old, new in [*renames, *snapshot.aliases.items()]:
            told |= {(new, rest) for film, rest in told if film == old}
        self._keys = set(map("".join, told))

    def has(self, film: FilmNews, alert: Alert) -> bool:
        # A stored key of a "turn" alert may lack its direction, so also match without one.
        alike = [alert, replace(alert, detail="")]
        if alert.topic is not None:
            alike += [replace(alert, detail=t) for t in film.summary.topics[alert.topic].terms]
        if alert.kind == "slide":
            # Reviews that arrive late may shift the day on which a slide is first detected.
            days = (alert.day + timedelta(n) for n in range(-ALERT_DAYS, ALERT_DAYS + 1))
            alike += [replace(alert, day=day) for day in days]
        return any(each.key in self._keys for each in alike)


def queue_alerts(
    record: BriefRecord, films: Sequence[FilmNews], snapshot: Snapshot, today: date, say: Wording
) -> list[str]:
    """Queue the alerts that were never sent, and return the keys of any too old to send."""
    told, too_old = ReportedAlerts([*record.sent, *record.waiting], snapshot), []
    for film in films:
        for alert in (each for each in film.changes.alerts if not told.has(film, each)):
            if (today - alert.day).days > ALERT_DAYS:
                too_old.append(alert.key)
                continue
            # The title may become a mail header, so it holds no text from reviews or titles.
            title = say("alert_title", kind=say(f"kind_{alert.kind}"), day=alert.day)
            first = say("of_film", film=shortened(film.title, 80), message=film.message(alert))
            body = "\n".join([first, *explanation(film.record(alert))])
            record.queue(alert.key, Waiting(title=title, body=body, severity=alert.severity))
    return too_old


def what_is_new(
    facts: BriefFacts, films: Sequence[FilmNews], snapshot: Snapshot, previous: Mark | None
) -> BriefFacts:
    """Add what is new to `facts`. A reported alert recurs only while its day is the newest."""
    collected = _collected_since(previous, snapshot, films) if previous else {}
    told, alerts, with_news = ReportedAlerts(previous.alerts if previous else [], snapshot), [], []
    newest = max((film.changes.day or date.min for film in films), default=date.min)
    for film in films:
        day = film.changes.day
        current = day if day and (newest - day).days <= 1 else date.max
        own = [a.key for a in film.changes.alerts if a.day >= current or not told.has(film, a)]
        if (
            own
            or (day == current and film.changes.written)
            or collected.get(film.key, {}).get("count")
        ):
            with_news.append(film.key)
        alerts += own
    return replace(facts, alerts=alerts, with_news=with_news, collected=collected)


def _collected_since(
    previous: Mark, snapshot: Snapshot, films: Sequence[FilmNews]
) -> dict[str, Figures]:
    """Count each film's reviews collected since the last brief, and those also written since."""
    # Use the order of arrival, since a resumed crawl keeps its original start time.
    place = snapshot.ids.index(previous.last_review or "").as_py()
    since = np.datetime64(previous.time, "s")
    is_new = np.arange(len(snapshot.ids)) > place
    if place < 0 and previous.last_review:
        is_new = snapshot.collected.to_numpy() >= since
    new_ids, found = set(snapshot.ids.filter(is_new).to_pylist()), {}
    for film in films:
        reviews = film.summary.reviews
        times = reviews.time[[review in new_ids for review in reviews.id]]
        # Many files give only the day, so midnight on the last brief's day counts as since.
        written = int(np.sum((times > since) | (times == since.astype("datetime64[D]"))))
        counts = {"count": len(times), "since": written, "earlier": len(times) - written}
        found[film.key] = counts | {"time": f"{previous.time:%Y-%m-%d %H:%M}"}
    return found
