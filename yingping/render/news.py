"""What changed in a film and its alerts, in words."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from yingping.changes.daily import FEWEST_IN_A_BASELINE, FEWEST_ON_A_DAY
from yingping.changes.news import Alert, Figures, FilmChanges, PlatformDay, Reason
from yingping.render.wording import Figure, Wording, joined, shortened, worded
from yingping.summary.tables import FilmSummary

_LONGEST_QUOTATION = 80


class FilmNews:
    def __init__(self, summary: FilmSummary, changes: FilmChanges, say: Wording) -> None:
        self.summary, self.changes, self._say = summary, changes, say
        self.key, self.title = summary.film.film or "", say.title(summary.film)

    def message(self, alert: Alert) -> str:
        say, figures, key = self._say, dict(alert.evidence), str(alert.kind)
        if alert.kind in ("turn", "slide"):
            key, figures = f"{key}_{alert.detail}", {"shares": self._shares(figures)}
        else:
            figures["count"] = Figure(figures["count"], rows=alert.reviews)
        if alert.topic is not None:
            figures |= {"topic": self._topic(alert.topic), "before": self._before(figures)}
        if alert.kind == "copies":
            key = "copies_one" if figures["groups"] == 1 else "copies_many"
        return self._on(alert.platform, say(key, day=alert.day, **figures))

    def record(self, alert: Alert) -> dict[str, Any]:
        """An alert as `brief --json` gives it."""
        return {
            "film": alert.film,
            "platform": alert.platform,
            "kind": alert.kind,
            "day": str(alert.day),
            "message": self._say("of_film", film=self.title, message=self.message(alert)),
            "evidence": {name: own for name, own in alert.evidence.items() if name != "rows"},
            "reasons_note": self._say("why") if alert.reasons else self.without_reason(alert),
            "reasons": list(map(self._reason, alert.reasons)),
            "quotations": [shortened(text, _LONGEST_QUOTATION) for text in alert.quotations],
            "topic": None if alert.topic is None else self.summary.topics[alert.topic].name,
        }

    def without_reason(self, alert: Alert) -> str:
        """Say what an alert's reviews say most, and first that nothing is new, if that is so."""
        say, said = self._say, [self._say("no_reason")] * (not alert.reasons)
        if points := joined(map(self._named, alert.points), say("between_items")):
            said.append(say(f"mostly_{alert.detail}", points=points))
        return joined(said, say("between_sentences"))

    def sentences(self, collected: Figures | None = None) -> Iterator[str]:
        """`collected` counts the reviews that have come since the last brief."""
        say, changes, film = self._say, self.changes, self.summary.film
        if changes.day:
            yield say("written", day=changes.day, count=self._written(changes.written))
        for each in changes.platforms:
            yield from (self._on(each.platform, said) for said in self._of_platform(each))
        if collected:
            yield say("collected", **collected)
        days = (each for each in self.summary.periods if each.unit == "day" and not each.platform)
        if undated := film.reviews - sum(each.reviews + each.copies for each in days):
            yield say("undated", count=undated)

    def table_rows(self) -> Iterator[list[str]]:
        for each in self.changes.platforms:
            written, shares = worded(self._written(each.written, each.platform), ","), []
            for grade in ("good", "bad"):
                now = each.shares and self._linked(each.shares)[grade]
                before = each.shares and each.shares[grade].get("share_before")
                shares += ["–" if own is None else worded(own, ".0%") for own in (now, before)]
            name = self.title
            if len(self.summary.film.platforms) > 1:
                name += f" · {self._say.platform(each.platform)}"
            yield [name, str(self.changes.day), written, *shares]

    def _written(self, count: int, platform: str | None = None) -> Figure:
        is_of_day = self.summary.reviews.day == self.changes.day
        return Figure(count, rows=is_of_day.nonzero()[0], platform=platform)

    def _of_platform(self, day: PlatformDay) -> Iterator[str]:
        say = self._say
        if day.slide:
            way, shares = day.slide["direction"], self._shares(day.slide)
            yield say(f"slide_{way}", day=self.changes.day, shares=shares)
        if not day.shares:
            yield say("too_few", day=FEWEST_ON_A_DAY, before=FEWEST_IN_A_BASELINE)
        elif day.state == "opening":
            grade = next((g for g in ("good", "bad") if day.shares[g]["share"] > 0.5), "mixed")
            yield say("opening", verdict=say(f"opening_{grade}"), **self._linked(day.shares))
        elif day.state != "turn":
            is_sliding = day.slide and day.state == "steady"
            yield say(
                "steady_in_slide" if is_sliding else day.state, shares=self._shares(day.shares)
            )
        if day.left_out:
            yield say("not_compared", count=day.left_out)
        for key, listed in day.topics.items():
            if names := list(map(self._named, listed)):
                yield say(key, topics=joined(names, say("between_items")))

    def _named(self, figures: Figures) -> str:
        """Word a topic with its change in share, or a point with its count."""
        name, rows = self._topic(figures["topic"]), figures["rows"]
        if "share" not in figures:
            return self._say("with_count", name=name, count=Figure(len(rows), rows=rows))
        share = Figure(figures["share"], rows=rows)
        return self._say("moved", topic=name, share=share, share_before=figures["share_before"])

    def _reason(self, reason: Reason) -> dict[str, Any]:
        found: dict[str, Any] = vars(reason) | {"reviews": len(reason.rows)}
        found |= {key: shortened(found[key], _LONGEST_QUOTATION) for key in ("text", "quotation")}
        count = Figure(found["reviews"], rows=found.pop("rows"))
        say = self._say
        saying = say("reason_saying", words=say("comma").join(reason.terms)) if reason.terms else ""
        against = say("reason_against", **found) if reason.total_before else ""
        return found | {"said": say("reason", count=count, saying=saying, against=against, **found)}

    def _topic(self, topic: int) -> str:
        return self._say.topic(self.summary.topics[topic])

    def _on(self, platform: str, said: str) -> str:
        if len(self.summary.film.platforms) == 1:
            return said
        return self._say("of_film", film=self._say.platform(platform), message=said)

    def _shares(self, figures: Figures) -> str:
        good, bad = figures["good"], figures["bad"]
        return self._say(
            "shares",
            before=self._before(good),
            total_before=good["total_before"],
            good_before=good["share_before"],
            bad_before=bad["share_before"],
            **self._linked(figures),
        )

    def _linked(self, figures: Figures) -> Figures:
        rows = figures["rows"]
        values = {grade: figures[grade]["share"] for grade in ("good", "bad")}
        values["total"] = len(rows["total"])
        linked = {name: Figure(value, rows=rows[name]) for name, value in values.items()}
        return {"basis": self._say(f"basis_{figures['basis']}"), **linked}

    def _before(self, figures: Figures) -> str:
        days = figures["days_before"]
        return self._say("day_before") if days == 1 else self._say("days_before", days=days)


def explanation(alert: dict[str, Any]) -> list[str]:
    """Give the lines below an alert's message: its reasons, or else its quotations."""
    lines = [alert["reasons_note"]]
    for reason in alert["reasons"]:
        lines.append(f"- {reason['said']}")
        lines += [f"  “{reason['quotation']}”"] * (reason["quotation"] != reason["text"])
    return lines if alert["reasons"] else lines + [f"“{text}”" for text in alert["quotations"]]


@dataclass(frozen=True)
class BriefFacts:
    """What a brief knows from earlier briefs. It is plain JSON, so that it can key a stage."""

    title: str
    notices: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    """The keys of the alerts that are news."""
    with_news: list[str] = field(default_factory=list)
    collected: dict[str, Figures] = field(default_factory=dict)
    """This and `with_news` use each film's key, which is "" for reviews that name no film."""

    def alerts_of(self, film: FilmNews) -> list[Alert]:
        return [alert for alert in film.changes.alerts if alert.key in self.alerts]

    def record_of(self, film: FilmNews) -> dict[str, Any]:
        """A film as `brief --json` gives it."""
        own, changes, counts = film.summary.film, film.changes, self.collected.get(film.key)
        return {
            "film": own.film,
            "title": own.title,
            "reviews": own.reviews,
            "day": changes.day and str(changes.day),
            "written": changes.written,
            "collected_since": counts and counts["count"],
            "written_since": counts and counts["since"],
            "has_news": film.key in self.with_news,
            "changes": list(film.sentences(counts)),
        }
