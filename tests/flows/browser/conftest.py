import re

import numpy as np
import pytest

from flows.reporting import write_report
from storage.workspace import Workspace
from tests import corpus, scored
from tests.report_page import (
    NEAR_COPY,
    PASTED,
    REVIEWS,
)
from tests.scored import release
from yingping.changes.film import film_changes
from yingping.changes.timeline import Arrivals
from yingping.render.news import BriefFacts, FilmNews
from yingping.render.reviews_page import reviews_report
from yingping.render.wording import Wording


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("report"))
    corpus.store(workspace, REVIEWS)
    return workspace


@pytest.fixture(scope="session")
def report(workspace):
    return write_report(workspace.root)["file"]


@pytest.fixture(scope="module")
def tabs(browser):
    """The phone's has the page's policy off, so that it cannot hide a fault in the escaping."""
    return {
        "desktop": browser.new_page(viewport={"width": 1200, "height": 800}),
        "phone": browser.new_page(viewport={"width": 360, "height": 700}, bypass_csp=True),
    }


@pytest.fixture(params=["desktop", "phone"])
def page(tabs, report, request):
    yield from watched(tabs[request.param], report)


@pytest.fixture
def desktop(tabs, report):
    yield from watched(tabs["desktop"], report)


def watched(page, report):
    complaints = []
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error),
        "request": lambda made: made.url.startswith(("file:", "data:")) or complaints.append(made),
    }
    page.set_default_timeout(15_000)
    page.goto("about:blank")
    for event, listener in listeners.items():
        page.on(event, listener)
    page.goto(report.as_uri())
    yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert complaints == []
    assert page.evaluate("window.ran") is None and not page.locator(".planted, img").count()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not re.search(r"undefined|NaN|null|\[object", page.locator("body").inner_text())


@pytest.fixture(scope="session")
def unusual():
    """Films with invented scores, whose samples each need their own figures."""
    kind, harsh = [5, 5, 5, 5, 3, 1] * 10, [1, 1, 1, 1, 3, 5] * 10
    quota = release([5, 3, 1] * 60)
    worse = release(kind * 3 + harsh)
    for each in worse[180::3]:
        each["text"] += "。删减了二十分钟"
    copies = [{"id": f"c{at}", "text": PASTED} for at in range(4)] + [{"text": NEAR_COPY}]
    reviews = {
        "worse": worse + copies,
        "better": release(harsh * 3 + kind, year=2020),
        "mixed": release(harsh * 2) + release(kind * 2, platform="maoyan"),
        "half rated": release([5, None, None, 1, 5, None] * 20),
        "unrated": release([None] * 120),
        "quota": quota,
        "half quota": release(kind * 2) + release([5, 3, 1] * 60, platform="maoyan"),
    }
    stated = {"h": 0.7, "m": 0.2, "l": 0.1}
    films = {key: scored.film(own, key) for key, own in reviews.items()}
    return films | {"weighted": scored.film(quota, "weighted", stated=stated)}


@pytest.fixture
def show(unusual, tmp_path):
    def shown(page, keys, fragment="", language="en", is_brief=False):
        say, news = Wording(language), []
        for film in (unusual[key] for key in keys):
            no = np.zeros(len(film.reviews), bool)
            arrivals = Arrivals(film.reviews.time, no, no, no)
            news.append(FilmNews(film, film_changes(film, arrivals, film.film.last_day), say))
        alerts = [alert.key for each in news for alert in each.changes.alerts]
        brief = BriefFacts("Brief", alerts=alerts) if is_brief else None
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        path.write_text(reviews_report(news, "bundled", say, brief=brief), encoding="utf-8")
        page.goto(f"{path.as_uri()}#{fragment}")

    return shown
