"""Where a film wins and loses against its rivals."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal

from yingping.core.platforms import is_site
from yingping.render.wording import Wording, percent
from yingping.render.written import Section, lead, standing
from yingping.summary.shares import shares_of
from yingping.summary.tables import FEW_REVIEWS, FilmSummary, Platform, leading_shares

_ASPECTS, _FEWEST_OPINIONS = 3, 10
_ENDS: tuple[Literal["good", "bad"], ...] = ("good", "bad")


def against_rivals(own: FilmSummary, rivals: Sequence[FilmSummary], say: Wording) -> Section:
    headings = ("film", "reviews", "mean_stars", "good", "bad", "top_praise", "top_blame")
    rows = [row for each in (own, *rivals) for row in _rows(each, say)]
    lines = [say("between_sentences").join(_against(own, each, say)) for each in rivals]
    return Section("rivals", lines, [list(map(say, headings)), *rows])


def _rows(summary: FilmSummary, say: Wording) -> Iterator[list[str]]:
    film = summary.film
    points = [next((p.name for p in summary.points(side)), "–") for side in ("praise", "blame")]
    for part in film.parts:
        platform, shares, stars = part["platform"], leading_shares(part), part["mean_stars"]
        sites = [platform] if platform else [each["platform"] for each in film.platforms]
        names = [say.title(film), *map(say.platform, filter(is_site, sites))]
        name = " · ".join(names + [say("by_words")] * (part["basis"] == "words"))
        figures = (percent(shares[grade][0]) if shares else "–" for grade in _ENDS)
        yield [name, f"{part['reviews']:,}", f"{stars:.1f}" if stars else "–", *figures, *points]
        points = ["", ""]


def _against(own: FilmSummary, rival: FilmSummary, say: Wording) -> Iterator[str]:
    """Sites rate differently, so films are compared on one. Files that name none may be any."""
    title = say.title(rival.film)
    pairs = [
        (ours, theirs)
        for ours, theirs in product(_comparable(own), _comparable(rival))
        if len({name for name in (ours["platform"], theirs["platform"]) if is_site(name)}) < 2
    ]
    if not pairs:
        yield say("rival_unlike", title=title, few=FEW_REVIEWS)
        return
    ours, theirs = min(pairs, key=lambda pair: pair[0]["platform"] != pair[1]["platform"])
    if len(own.film.platforms) > 1:
        title += f" · {say.platform(ours['platform'])}"
    one, other = leading_shares(ours), leading_shares(theirs)

    def against(name: str, share: list[float], rivals: list[float]) -> str:
        return say("against", name=name, own=percent(share[0]), other=percent(rivals[0]))

    if one and other and ours["basis"] == theirs["basis"]:
        key = ("rival_behind", "rival_level", "rival_ahead")[standing(one, other) + 1]
        shares = [against(say(each).lower(), one[each], other[each]) for each in _ENDS]
        yield say(key, title=title, shares=say("between_items").join(shares))
    else:
        yield say("rival_other_basis", title=title)
    praised, rivals = _praised(own, ours), _praised(rival, theirs)
    shared = [name for name in praised if name in rivals]
    shared.sort(key=lambda name: -abs(praised[name][0] - rivals[name][0]))
    for way, key in ((1, "wins"), (-1, "loses")):
        clear = [name for name in shared if lead(praised[name], rivals[name]) == way][:_ASPECTS]
        names = [against(say.name("aspect", each), praised[each], rivals[each]) for each in clear]
        yield say(key, names=say("comma").join(names)) if names else say(f"no_{key}")


def _comparable(summary: FilmSummary) -> list[Platform]:
    large = (each for each in summary.film.platforms if each["reviews"] >= FEW_REVIEWS)
    return [each for each in large if each["sampling"] != "quota"]


def _praised(summary: FilmSummary, platform: Platform) -> dict[str, list[float]]:
    """For each aspect, praise as a share of its praise and blame, with an interval."""
    weights = summary.reviews.weight * (summary.reviews.platform == platform["platform"])
    found = {}
    for name, aspect in summary.aspects.items():
        own = summary.mentions.of_topic(aspect.topic)
        shares = shares_of(own.side, weights[own.review])
        if shares and shares["reviews"] >= _FEWEST_OPINIONS:
            found[name] = shares["good"]
    return found
