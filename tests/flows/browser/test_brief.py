from datetime import date

from flows.reporting import summaries
from flows.stages import Reading, reading
from tasks.engine.pipeline import Pipeline
from tests.report_page import FIRST, LISTED, MARKUP, SECOND, TITLE, count_figures, found
from yingping.changes.news import Alert, FilmChanges
from yingping.render import held
from yingping.render.news import BriefFacts, FilmNews
from yingping.render.reviews_page import reviews_report
from yingping.render.wording import Wording


def test_a_brief_opens_with_its_alerts_and_says_what_is_left_out(desktop, workspace, monkeypatch):
    say, pipeline = Wording("en"), Pipeline.ready(workspace, ())

    def show(films, brief):
        path = workspace.root / f"brief-{len(films)}.html"
        news = [FilmNews(each, FilmChanges(), say) for each in films]
        path.write_text(reviews_report(news, "m", say, brief=brief), encoding="utf-8")
        desktop.goto(path.as_uri())

    show([], BriefFacts("Nothing yet", ["The crawl was blocked."]))
    assert desktop.locator(".warning:visible").inner_text() == "The crawl was blocked."

    show(summaries(pipeline, SECOND), BriefFacts("One film"))
    assert desktop.locator(".summary, .themes, .timeline").count() == 3

    monkeypatch.setattr(held, "MOST_REVIEWS", 140)
    day, figures = date(2024, 5, 1), {"count": 40, "usual": 4}
    alert = Alert(FIRST, "douban", "surge", day, figures, [MARKUP], list(range(150, 160)))
    first, second = summaries(pipeline, [FIRST, SECOND])
    news = [FilmNews(first, FilmChanges(day, 40, alerts=[alert]), say)]
    news.append(FilmNews(second, FilmChanges(), say))
    page = reviews_report(news, "m", say, brief=BriefFacts(TITLE, [], [alert.key]))
    (workspace.root / "brief.html").write_text(page, encoding="utf-8")
    desktop.goto((workspace.root / "brief.html").as_uri())
    assert desktop.locator("h1").inner_text() == TITLE
    assert "Reviews written on 2024-05-01: 40." in desktop.locator(".changes").inner_text()
    desktop.get_by_role("link", name="Read the 10 reviews").click()
    assert found(desktop) == 10
    assert "room for 80 of these 172" in desktop.locator("#finder .warning").inner_text()


def test_a_brief_of_a_past_day_has_only_the_films_known_by_then(desktop, workspace):
    asked = Reading(as_of=date(2023, 1, 24))
    page = reading(Pipeline.ready(workspace, ()), asked, brief=lambda *_: {"title": "Then"})
    desktop.goto((page / "report.html").as_uri())
    assert desktop.evaluate("films.map((film) => film.key)") == [SECOND]
    assert "Reviews written on 2023-01-24" in desktop.locator(".changes").inner_text()


def test_a_brief_colours_each_turn_and_opens_the_reviews_that_it_counts(desktop, show):
    show(desktop, ["worse", "better"], is_brief=True)
    worse, better = (desktop.locator(".alert", has_text=way) for way in ("worse on", "better on"))
    colour = "(box) => getComputedStyle(box).backgroundColor"
    assert worse.evaluate(colour) != better.evaluate(colour)
    assert count_figures(desktop) > 50
    for link, stars, size in (("Read the", {"1★"}, 40), ("67%", {"1★"}, 40), ("60", None, 60)):
        worse.get_by_role("link", name=link).first.click()
        assert found(desktop) == size
        assert stars in (None, set(desktop.locator("#finder .stars").all_inner_texts()))
        desktop.go_back()
    reason = worse.locator(".reasons li", has_text="删减")
    for link in reason.get_by_role("link").all():
        link.click()
        texts = desktop.locator(f"{LISTED} p").all_inner_texts()
        assert texts and all("删减" in text for text in texts)
        desktop.go_back()
    assert reason.get_by_role("link").first.inner_text() == "20"
    desktop.locator(".changes table").get_by_role("link", name="17%").first.click()
    assert found(desktop) == 10
    desktop.go_back()

    # The two films are years apart, so they are lined up by release.
    assert desktop.locator(".timeline .line circle").count() == 8
    desktop.get_by_label("Line up").select_option("date")
    assert "better has no dated reviews" in desktop.locator(".trend").inner_text()
