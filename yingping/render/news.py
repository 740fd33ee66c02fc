"""What changed in a film and its alerts, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from yingping.changes.daily import FEWEST_IN_A_BASELINE, FEWEST_ON_A_DAY
from yingping.changes.news import Alert, Figures, FilmChanges, PlatformDay
from yingping.render.wording import Wording, shortened
from yingping.summary.tables import FilmSummary

_LONGEST_QUOTATION = 80
_MOST_TOLD_WITHOUT_NEWS = 6


class FilmNews:
    def __init__(self, summary: FilmSummary, changes: FilmChanges, say: Wording) -> None:
        self.summary, self.changes, self._say = summary, changes, say
        self.title = say.title(summary.film)

    def message(self, alert: Alert) -> str:
        say, figures = self._say, alert.evidence
        if alert.kind == "turn":
            said = say(figures["direction"], day=alert.day, shares=self._shares(figures))
        elif alert.topic is not None:
            topic = say.topic(self.summary.topics[alert.topic])
            said = say(
                "complaint", day=alert.day, topic=topic, before=self._before(figures), **figures
            )
        elif alert.kind == "copies":
            key = "copies_one" if figures["groups"] == 1 else "copies_many"
            said = say(key, day=alert.day, **figures)
        else:
            said = say(alert.kind, day=alert.day, **figures)
        return self._on(alert.platform, said)

    def record(self, alert: Alert) -> dict[str, Any]:
        """An alert as `brief --json` gives it."""
        return {
            "film": alert.film,
            "platform": alert.platform,
            "kind": alert.kind,
            "day": str(alert.day),
            "message": self._say("of_film", film=self.title, message=self.message(alert)),
            "evidence": alert.evidence,
            "quotations": [shortened(text, _LONGEST_QUOTATION) for text in alert.quotations],
            "topic": None if alert.topic is None else self.summary.topics[alert.topic].name,
        }

    def sentences(self, collected: Figures | None = None) -> Iterator[str]:
        """`collected` counts the reviews that have come since the last brief."""
        say, changes, film = self._say, self.changes, self.summary.film
        if changes.day:
            yield say("written", day=changes.day, count=changes.written)
        for each in changes.platforms:
            yield from (self._on(each.platform, said) for said in self._of_platform(each))
        for repeat in (film.repeats[at] for at in changes.new_repeats):
            text = shortened(repeat["text"], _LONGEST_QUOTATION)
            yield say("new_repeat", copies=repeat["copies"], text=text)
        if collected:
            yield say("collected", **collected)
        days = (each for each in self.summary.periods if each.unit == "day" and not each.platform)
        if undated := film.reviews - sum(each.reviews + each.copies for each in days):
            yield say("undated", count=undated)

    def table_rows(self) -> Iterator[list[str]]:
        for each in self.changes.platforms:
            shares = ["–"] * 4
            if each.shares:
                own = (each.shares[grade] for grade in ("good", "bad"))
                shares = [f"{s[key]:.0%}" for s in own for key in ("share", "share_before")]
            name = self.title
            if len(self.summary.film.platforms) > 1:
                name += f" · {self._say.platform(each.platform)}"
            yield [name, str(self.changes.day), f"{each.written:,}", *shares]

    def _of_platform(self, day: PlatformDay) -> Iterator[str]:
        say = self._say
        if not day.shares:
            yield say("too_few", day=FEWEST_ON_A_DAY, before=FEWEST_IN_A_BASELINE)
        elif day.state != "turn":
            yield say(day.state, shares=self._shares(day.shares))
        if day.left_out:
            yield say("not_compared", count=day.left_out)
        for key, moves in (("risen", day.risen), ("turned", day.turned)):
            names = [
                say("moved", **own | {"topic": say.topic(self.summary.topics[own["topic"]])})
                for own in moves
            ]
            if names:
                yield say(key, topics=say("comma").join(names))

    def _on(self, platform: str, said: str) -> str:
        if len(self.summary.film.platforms) == 1:
            return said
        return self._say("of_film", film=self._say.platform(platform), message=said)

    def _shares(self, figures: Figures) -> str:
        good, bad = figures["good"], figures["bad"]
        return self._say(
            "shares",
            basis=self._say(f"basis_{figures['basis']}"),
            before=self._before(good),
            total=good["total"],
            total_before=good["total_before"],
            good=good["share"],
            bad=bad["share"],
            good_before=good["share_before"],
            bad_before=bad["share_before"],
        )

    def _before(self, figures: Figures) -> str:
        days = figures["days_before"]
        return self._say("day_before") if days == 1 else self._say("days_before", days=days)


@dataclass(frozen=True)
class BriefFacts:
    """What a brief knows from earlier briefs. It is plain JSON, so that it can key a stage."""

    title: str
    notices: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    """The keys of the alerts that are news."""
    with_news: list[str] = field(default_factory=list)
    collected: dict[str, Figures] = field(default_factory=dict)
    """With `with_news`, by the film's key, which is "" for the reviews that name no film."""

    def opening(self, films: Sequence[FilmNews], are_chosen: bool, say: Wording) -> dict[str, Any]:
        """What the page says above the report."""
        keys = [each.summary.film.film or "" for each in films]
        tells_all = are_chosen or len(films) <= _MOST_TOLD_WITHOUT_NEWS
        told = {
            key: own
            for key, own in zip(keys, films, strict=True)
            if tells_all or key in self.with_news
        }
        columns = ("day", "written", "good_on_day", "good_before", "bad_on_day", "bad_before")
        rows = [row for each in told.values() for row in each.table_rows()]
        header = [say("film"), *(say(f"column_{name}") for name in columns)]
        return {
            "title": self.title,
            "notices": self.notices,
            "alerts": [
                each.record(alert) | {"message": each.message(alert), "key": alert.key}
                for each in films
                for alert in each.changes.alerts
                if alert.key in self.alerts
            ],
            "changes": {
                key: list(own.sentences(self.collected.get(key))) for key, own in told.items()
            },
            "table": [header, *rows] if rows else [],
        }
