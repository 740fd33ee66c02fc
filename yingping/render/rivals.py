"""Where a film wins and loses against its rivals."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal, cast

from yingping.core.platforms import is_site
from yingping.render.wording import Wording, percent, tenths
from yingping.render.written import Section
from yingping.summary.shares import lead, standing
from yingping.summary.tables import (
    FEW_REVIEWS,
    FilmSummary,
    Platform,
    Tally,
    is_weighted,
    leading_shares,
)

_SITES, _ASPECTS, _FEWEST_OPINIONS = 2, 3, 10
_ENDS: tuple[Literal["good", "bad"], ...] = ("good", "bad")


def against_rivals(own: FilmSummary, rivals: Sequence[FilmSummary], say: Wording) -> Section:
    headings = ("film", "reviews", "mean_stars", "good", "bad", "top_praise", "top_blame")
    # The report's first line already names the film's own sites.
    sites_differ = any(_sites(each) != _sites(own) for each in rivals)
    rows = [row for each in (own, *rivals) for row in _rows(each, sites_differ, say)]
    lines = [line for each in rivals for line in _against(own, each, say)]
    return Section("rivals", lines, [list(map(say, headings)), *rows])


def _sites(summary: FilmSummary) -> set[str]:
    return {each["platform"] for each in summary.film.platforms if is_site(each["platform"])}


def _rows(summary: FilmSummary, names_sites: bool, say: Wording) -> Iterator[list[str]]:
    film = summary.film
    for part in film.parts:
        platform, shares, stars = part["platform"], leading_shares(part), part["mean_stars"]
        sites = [platform] if platform else sorted(_sites(summary)) * names_sites
        names = [say.title(film), *map(say.platform, filter(is_site, sites))]
        name = " · ".join(names + [say("by_words")] * (part["basis"] == "words"))
        figures = (percent(shares[grade][0]) if shares else "–" for grade in _ENDS)
        points = (_most_made(summary, side, platform) for side in ("praise", "blame"))
        yield [name, f"{part['reviews']:,}", tenths(stars) if stars else "–", *figures, *points]


def _most_made(summary: FilmSummary, side: str, platform: str) -> str:
    """Find the point that most of this platform's reviews make. "" stands for all platforms."""
    sizes = {
        each.name: summary.tally(each, platform)["reviews"] if platform else each.reviews
        for each in summary.points(side)
    }
    return max(filter(sizes.__getitem__, sizes), key=sizes.__getitem__, default="–")


def _against(own: FilmSummary, rival: FilmSummary, say: Wording) -> Iterator[str]:
    """Compare two films site by site. Reviews from no known site may be compared with any."""
    title, pairs = say.title(rival.film), list(product(_comparable(own), _comparable(rival)))
    same = [(one, other) for one, other in pairs if one["platform"] == other["platform"]]
    unsure = [pair for pair in pairs if not all(is_site(each["platform"]) for each in pair)]
    if not (same or unsure):
        yield say("rival_unlike", title=title, few=FEW_REVIEWS)
    has_several = max(len(each.film.platforms) for each in (own, rival)) > 1
    for at, (ours, theirs) in enumerate((same or unsure)[:_SITES]):
        said = [_standing(ours, theirs, title, say)]
        # The aspects on a second platform would not fit the page.
        if not (at or ours["is_unbalanced"] or theirs["is_unbalanced"]):
            is_raw = not (is_weighted(ours) or is_weighted(theirs))
            said += _on_aspects(_aspects(own, ours), _aspects(rival, theirs), is_raw, say)
        if has_several and not same:
            said.append(say("site_unknown"))
        line = say("between_sentences").join(said)
        site = say.platform(max(ours["platform"], theirs["platform"], key=is_site))
        yield say("of_film", film=site, message=line) if has_several else line


def _standing(ours: Platform, theirs: Platform, title: str, say: Wording) -> str:
    one, other = leading_shares(ours), leading_shares(theirs)
    if not (one and other and ours["basis"] == theirs["basis"]):
        return say("rival_other_basis", title=title)
    # Where neither is ahead, a lead in good reviews comes with a lead in bad ones.
    level = ("less_divided", "level", "more_divided")[lead(one["good"], other["good"]) + 1]
    key = "rival_" + ("behind", level, "ahead")[standing(one, other) + 1]
    ends = ((say(end).lower(), percent(one[end][0]), percent(other[end][0])) for end in _ENDS)
    shares = (say("against", name=name, own=first, other=last) for name, first, last in ends)
    return say(key, title=title, shares=say("between_items").join(shares))


def _on_aspects(
    own: dict[str, Tally], rival: dict[str, Tally], is_raw: bool, say: Wording
) -> list[str]:
    """Say which aspects win and lose, by counts if `is_raw` and otherwise by weighted shares."""

    def compared(name: str) -> str:
        ours, theirs = (
            say("for_and_against", **each) if is_raw else percent(_praised(each)[0])
            for each in (own[name], rival[name])
        )
        key = "counts_against" if is_raw else "shares_against"
        return say(key, name=say.name("aspect", name), own=ours, other=theirs)

    shares = {name: (_praised(own[name]), _praised(rival[name])) for name in own if name in rival}
    # The gap between the intervals puts a sure lead before a wide one on a few reviews.
    gaps = {name: max(a[1] - b[2], b[1] - a[2]) for name, (a, b) in shares.items()}
    shared = sorted(shares, key=lambda name: -gaps[name])
    said = []
    for way, key in ((1, "wins"), (-1, "loses")):
        if clear := [name for name in shared if lead(*shares[name]) == way]:
            said.append(say(key, names=say("comma").join(map(compared, clear[:_ASPECTS]))))
    return said or [say("aspects_alike")]


def _comparable(summary: FilmSummary) -> list[Platform]:
    large = (each for each in summary.film.platforms if each["reviews"] >= FEW_REVIEWS)
    return [each for each in large if each["sampling"] != "quota"]


def _aspects(summary: FilmSummary, part: Platform) -> dict[str, Tally]:
    """Give the aspects that enough of this platform's reviews judge."""
    found = {name: summary.tally(each, part["platform"]) for name, each in summary.aspects.items()}
    return {name: t for name, t in found.items() if t["praise"] + t["blame"] >= _FEWEST_OPINIONS}


def _praised(aspect: Tally) -> list[float]:
    return cast(list[float], aspect["praised"])
