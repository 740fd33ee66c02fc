import re
from datetime import date, datetime

import numpy as np
import pytest
from playwright.sync_api import expect

from flows.reporting import summaries, write_report
from flows.stages import Reading, reading
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline
from tests import corpus, scored
from tests.scored import release
from yingping.changes.film import film_changes
from yingping.changes.news import Alert, FilmChanges
from yingping.changes.timeline import Arrivals
from yingping.render import held
from yingping.render.news import BriefFacts, FilmNews
from yingping.render.reviews_page import reviews_report
from yingping.render.wording import Wording, percent

# A browser runs these spellings, and they are odd enough to outlive the removal of plain HTML.
MARKUP = (
    '</script ><script >window.ran=1</script ><img/src="x.png"/onerror="window.ran=1">'
    "<!-- <b/class=planted>{{7*7}}\x07"
)
TITLE = '</title><i class=planted>"片名&=#"</i>'
LONG = "，".join(f"第{n}排有人" for n in range(80))
PASTED = "这是今年最值得带全家人走进电影院去看的一部作品"
FIRST, SECOND = "1292052", "影片乙"
LISTED = "#finder .quotes li"
COUNT = re.compile(r"(?:Read the |.* · |[+−])?([\d,]+)(?:(?: bad| good)? reviews?| copies)?")


def invented_reviews():
    blank = dict.fromkeys(["stars", "time", "votes"])
    ordinary = [
        each | {"film": FIRST, "time": datetime(2024, 5, 1 + n % 4), "votes": n}
        if n < 160
        else blank | each | {"film": SECOND, "time": datetime(2023, 1, 22 + n % 3)}
        for n, each in enumerate(corpus.invented_reviews(220))
    ]
    remarks = [
        "周星驰真是天才。",
        "永远喜欢周星驰。",
        "周星驰老了。",
        "冲着周星驰来的。",
        "欠周星驰一张票。",
    ]
    for each, remark in zip(ordinary[:160:8], remarks * 4, strict=True):
        each["text"] += remark
    copies = [
        blank | {"film": FIRST, "text": PASTED, "stars": 5, "time": datetime(2024, 5, 2, hour)}
        for hour in range(12)
    ]
    texts = [f"😀😀{MARKUP}。配乐很糟糕", f"{LONG}。配乐非常动人。{LONG}", "周末去看的"]
    odd = [blank | {"film": TITLE, "text": text, "votes": 9 - n} for n, text in enumerate(texts)]
    return ordinary + copies + odd + [blank | {"film": None, "text": "不知道是哪一部"}]


REVIEWS = invented_reviews()


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("report"))
    corpus.store(workspace, REVIEWS)
    return workspace


@pytest.fixture(scope="module")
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


def open_film(page, title):
    page.locator("#film-table").get_by_role("link", name=title).click()


def found(page):
    return int(page.locator("#finder .total").inner_text().split()[0])


def count_figures(page):
    """Checks each count and share on the page against the list that it opens."""
    links = page.evaluate(
        """() => [...document.querySelectorAll('main a[href*="reviews="]')].map((link) => {
            const asked = new URLSearchParams(link.getAttribute("href").slice(1));
            const size = (changes) =>
                matching(filmCalled(asked.get("reviews")), changed(asked, changes)).length;
            const by = ["stars", "verdict"].find((key) => GRADES.includes(asked.get(key)));
            const texts = [...link.childNodes].map((node) => node.textContent);
            return [texts, size({}), by && size({ [by]: "rated" }), asked.has("q")];
        })"""
    )
    checked = 0
    for texts, listed, base, is_quotation in links:
        assert listed >= is_quotation, texts
        is_weighted = "weighted" in page.url and len(texts) > 1
        for text in texts * (not is_quotation):
            if count := COUNT.fullmatch(text):
                checked += 1
                assert int(count[1].replace(",", "")) == listed, texts
            elif base and re.fullmatch(r"\d+%", text) and not is_weighted:
                checked += 1
                assert text == percent(listed / base), texts
    return checked


def test_reviews_are_found_by_word_stars_date_and_person(page):
    open_film(page, FIRST)
    page.get_by_role("searchbox").first.fill("演技")
    page.get_by_role("button", name="Find reviews").click()
    wanted = [each for each in REVIEWS[:160] if "演技" in each["text"]]
    assert page.locator(f"{LISTED} p").all_inner_texts() == [each["text"] for each in wanted[::-1]]
    assert set(page.locator("#finder mark.found").all_inner_texts()) == {"演技"}

    if not page.locator("#finder [name=stars]").is_visible():
        page.get_by_text("Filters", exact=True).click()
    page.locator("#finder [name=stars]").select_option("good")
    page.locator("#finder [name=from]").fill("2024-05-03")
    assert found(page) == sum((r["stars"] or 0) > 3 and r["time"].day >= 3 for r in wanted) > 0
    page.get_by_role("button", name="Clear filters").click()
    page.locator("#finder [name=topic]").select_option(label="周星驰")
    assert page.locator("#finder mark.term").all_inner_texts() == ["周星驰"] * 20
    assert page.title() == f"{FIRST} · 周星驰 · yingping"
    page.locator("#finder [name=q]").fill("(.*")
    assert "No review matches" in page.locator("#finder .total").inner_text()


def test_every_count_opens_that_many_reviews_and_each_is_listed_once(desktop):
    open_film(desktop, FIRST)
    desktop.locator(".trend [name=follow]").select_option(label="Acting")
    assert count_figures(desktop) > 60

    desktop.get_by_role("link", name="161 reviews").first.click()
    while (more := desktop.locator("#finder").get_by_text("Show more")).is_visible():
        more.click()
    texts = desktop.locator(f"{LISTED} p").all_inner_texts()
    assert sorted(texts) == sorted({each["text"] for each in REVIEWS if each["film"] == FIRST})
    desktop.locator("#finder").get_by_role("link", name="12 copies").click()
    assert desktop.locator(f"{LISTED} p").all_inner_texts() == [PASTED] * 12
    desktop.get_by_role("button", name="Close").click()
    expect(desktop).not_to_have_url(re.compile("reviews"))


def test_words_are_marked_markup_is_inert_and_a_long_review_expands(page):
    open_film(page, TITLE)
    assert page.locator("h1").inner_text() == TITLE and page.title() == f"{TITLE} · yingping"
    page.reload()
    page.locator(".aspects").get_by_role("link", name="Music", exact=True).click()
    hostile, long = page.locator(f"{LISTED} p").all()
    assert MARKUP in hostile.text_content()
    assert hostile.locator("mark").all_inner_texts() == ["配乐很糟糕"]
    assert long.locator("mark.praise").all_inner_texts() == ["配乐非常动人"]
    assert len(long.inner_text()) < 200
    page.locator("#finder").get_by_role("button", name="Show all").click()
    assert long.inner_text() == f"{LONG}。配乐非常动人。{LONG}"


def test_back_closes_the_dialog_and_then_returns_to_the_table_as_it_was(page):
    page.get_by_role("button", name="Mean stars").click()
    order = page.locator("#film-table tbody th").all_inner_texts()
    open_film(page, FIRST)
    assert page.url.endswith(f"#film={FIRST}")
    douban = page.get_by_role("link", name="Douban").get_attribute("href")
    assert douban == f"https://movie.douban.com/subject/{FIRST}/"
    opener = page.locator(".aspects .sides a").first
    opener.click()
    scrolled, total = page.evaluate("scrollY"), found(page)
    page.locator("#finder [name=q]").fill("。")
    page.go_back()
    expect(page.locator("#finder")).to_be_hidden()
    expect(opener).to_be_focused()
    assert page.evaluate("scrollY") == scrolled > 0
    page.go_forward()
    page.reload()
    assert found(page) == total and FIRST in page.locator("#finder h2").inner_text()
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile(f"#film={FIRST}$"))
    page.go_back()
    expect(page.locator("#film-table tbody th")).to_have_text(order)


def test_the_dialog_keeps_focus_and_scrolling_and_survives_selecting_text(desktop):
    open_film(desktop, SECOND)
    desktop.locator(".aspects .topic-name a").first.click()
    assert "upvoted" not in desktop.locator("body").inner_text()
    scrolled = desktop.evaluate("scrollY")
    desktop.get_by_role("button", name="Close").press("Shift+Tab")
    assert desktop.evaluate("!!document.activeElement.closest('#finder')")
    desktop.locator(f"{LISTED} p").first.hover()
    desktop.mouse.down()
    desktop.mouse.move(5, 5)
    desktop.mouse.up()
    desktop.mouse.wheel(0, 300)
    assert desktop.locator("#finder").is_visible() and desktop.evaluate("scrollY") == scrolled
    desktop.mouse.click(5, 5)
    expect(desktop.locator("#finder")).to_be_hidden()


def test_films_are_chosen_by_name_and_keep_their_chart_when_another_is_added(page):
    page.get_by_placeholder("Filter by name").fill("乙")
    assert page.locator("#film-table tbody tr").count() == 1
    open_film(page, SECOND)
    page.get_by_role("link", name="Compare with").click()
    page.get_by_placeholder("Add a film").fill("129")
    page.get_by_role("link", name=f"+ {FIRST}").click()
    assert page.locator(".points .film-name").all_inner_texts() == [SECOND, FIRST]
    assert page.locator(f'.points [data-film="{FIRST}"]').count() > 1

    def first_day():
        rows = page.locator(".trend tbody tr").filter(has_text="Day 1 ")
        return rows.locator("td:nth-child(2)").all_text_contents()

    assert first_day() == ["20", "40"]
    page.get_by_label(f"Day 1: {FIRST}").fill("2024-05-02")
    page.locator(".trend [name=grade]").select_option("bad")
    page.locator(".trend [name=days]").select_option("7")
    page.locator(".suggestions a").click()
    assert page.locator(".points .film-name").count() == 3 and first_day() == ["20", "41"]
    chosen = [page.locator(f".trend [name={key}]").input_value() for key in ("grade", "days")]
    assert chosen == ["bad", "7"]
    assert f"{TITLE} has no dated reviews" in page.locator(".trend").inner_text()
    assert count_figures(page) > 100
    page.get_by_label("Line up").select_option("date")
    assert page.locator(".trend tbody tr").count() == 2
    page.get_by_label(f"Remove {FIRST}").click()
    assert page.locator("h1").inner_text() == f"{SECOND} vs {TITLE}"


def test_a_trend_is_by_day_and_the_reader_chooses_the_period_and_what_it_follows(desktop):
    def column(number):
        return desktop.locator(f".trend tbody tr > :nth-child({number})").all_text_contents()

    open_film(desktop, FIRST)
    assert column(2) == ["40", "41", "40", "40"]
    desktop.locator(".timeline a").nth(1).click()
    assert found(desktop) == 41
    desktop.go_back()
    desktop.locator(".trend [name=follow]").select_option(label="周星驰")
    assert column(3) == ["20", "0", "0", "0"]
    desktop.locator(".trend [name=unit]").select_option("week")
    assert (column(1), column(2)) == (["2024-04-29"], ["161"])
    desktop.locator(".trend [name=since]").fill("2025-01-01")
    assert "No review was written" in desktop.locator(".trend").inner_text()


def test_films_sort_with_the_little_reviewed_last_and_the_table_returns_to_its_top(desktop):
    desktop.add_style_tag(content=".tall { max-height: 60px }")
    box = desktop.locator(".films .tall")
    for expected in (["161", "60", "3"], ["3", "60", "161"]):
        box.evaluate("(box) => { box.scrollTop = 50 }")
        desktop.get_by_role("button", name="Reviews", exact=True).dispatch_event("click")
        assert desktop.locator("#film-table tbody .reviews").all_inner_texts() == expected
        assert box.evaluate("(box) => box.scrollTop") == 0
    for _ in range(2):
        desktop.get_by_role("button", name="Good", exact=True).dispatch_event("click")
        assert "few reviews" in desktop.locator("#film-table tbody th").last.text_content()
    assert desktop.locator("#film-table tfoot th").text_content().startswith("Reviews that name no")


def test_a_chart_is_saved_as_a_picture(desktop):
    open_film(desktop, FIRST)
    with desktop.expect_download() as download:
        desktop.locator(".trend .save").click()
    picture = download.value.path().read_bytes()
    assert download.value.suggested_filename == f"{FIRST} - Over time.png"
    assert picture.startswith(b"\x89PNG") and len(picture) > 30_000


def test_an_address_survives_a_rebuild_and_chosen_films_open_side_by_side(desktop, workspace):
    open_film(desktop, SECOND)
    fragment = desktop.evaluate("location.hash")
    chinese = ["report.language=zh"]
    rebuilt = write_report(workspace.root, chinese, [SECOND, FIRST])["file"].as_uri()
    desktop.goto(rebuilt)
    assert desktop.locator(".three_shares .film-name").all_inner_texts() == [SECOND, FIRST]
    desktop.goto(rebuilt + fragment)
    expect(desktop.locator("h1")).to_have_text(SECOND)
    assert not re.search(r"[一-鿿][:,.;(]|[。，] [一-鿿]", desktop.locator("main").inner_text())
    desktop.goto(rebuilt + "#film=影片丙")
    expect(desktop.locator("main .warning")).to_have_text("本报告中没有影片“影片丙”。")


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
    assert "Written on 2024-05-01: 40." in desktop.locator(".changes").inner_text()
    desktop.get_by_role("link", name="Read the 10 reviews").click()
    assert found(desktop) == 10
    assert "room for 80 of these 172" in desktop.locator("#finder .warning").inner_text()


def test_print_fits_the_sheet_and_unfolds_the_numbers(desktop):
    a4_within_margins = {"width": 703, "height": 1016}
    fits = "(boxes) => boxes.every((box) => box.scrollWidth <= box.clientWidth)"
    screen = desktop.viewport_size
    desktop.set_viewport_size(a4_within_margins)
    desktop.emulate_media(media="print")
    try:
        assert desktop.locator(".scroll").evaluate_all(fits)
        open_film(desktop, FIRST)
        desktop.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert desktop.locator(".trend table").is_visible()
        assert not desktop.locator("nav:visible, select:visible, .save:visible").count()
    finally:
        desktop.emulate_media(media="null")
        desktop.set_viewport_size(screen)


def test_points_open_the_page_and_each_can_be_followed_from_a_link(desktop, report):
    open_film(desktop, FIRST)
    assert desktop.locator("main h2").all_inner_texts()[:2] == ["The verdict", "Key points"]
    assert desktop.locator(".points .praise [data-topic]").count()
    point = desktop.locator(".points .blame [data-topic]").first
    name, size = (point.locator(each).first.inner_text() for each in ("a", ".topic-reviews"))
    assert re.fullmatch(r"\d\.\d★ −\d\.\d", point.locator(".topic-stars").inner_text())
    point.get_by_role("link", name="Trend").click()
    days = desktop.locator(".trend tbody td:nth-child(3)").all_text_contents()
    assert sum(map(int, days)) == int(size) and name in desktop.locator(".legend").inner_text()

    link = desktop.url
    desktop.goto("about:blank")
    desktop.goto(link)
    expect(desktop.locator(".timeline")).to_be_in_viewport()
    desktop.goto(f"{report.as_uri()}#film={FIRST}&follow=theme:删减")
    expect(desktop.locator(".trend .warning")).to_contain_text("“删减” is no longer")
    expect(desktop.locator(".trend .warning")).to_be_in_viewport()


def test_a_quotation_opens_its_review(desktop):
    open_film(desktop, FIRST)
    for quotation in (".findings div:last-child > ul a", ".themes .passage"):
        link = desktop.locator(quotation).first
        link.click()
        texts = desktop.locator(f"{LISTED} p").all_inner_texts()
        assert texts and all(link.text_content() in text for text in texts)
        desktop.go_back()


def test_back_returns_to_the_same_place_in_a_table_and_in_a_list(desktop):
    desktop.add_style_tag(content=".tall { max-height: 120px }")
    desktop.locator(".films .tall").evaluate("(box) => { box.scrollTop = 40 }")
    desktop.locator("#film-table").get_by_text(SECOND).dispatch_event("click")
    desktop.go_back()
    expect(desktop.locator(".films .tall")).to_have_js_property("scrollTop", 40)

    desktop.get_by_role("button", name="Find reviews").click()
    desktop.locator("#finder .more").click()
    late = desktop.locator(LISTED).nth(80)
    late.get_by_role("link").first.click()
    expect(desktop.locator("#finder")).to_be_hidden()
    desktop.go_back()
    expect(late).to_be_in_viewport()


def test_the_focus_follows_a_section_link_and_never_hides_under_a_header(desktop):
    desktop.add_style_tag(content=".tall { max-height: 130px }")
    link = desktop.locator("#film-table tbody a").first
    desktop.locator(".films .tall").evaluate("(box) => { box.scrollTop = 30 }")
    link.focus()
    head = desktop.locator("#film-table th").first.bounding_box()
    assert link.bounding_box()["y"] >= head["y"] + head["height"]
    link.press("Enter")
    expect(desktop.locator("h1")).to_be_focused()
    desktop.locator(".contents").get_by_text("Themes").press("Enter")
    expect(desktop.locator(".themes h2")).to_be_focused()
    expect(desktop.locator(".themes h2")).to_be_in_viewport()


def test_a_brief_of_a_past_day_has_only_the_films_known_by_then(desktop, workspace):
    asked = Reading(as_of=date(2023, 1, 24))
    page = reading(Pipeline.ready(workspace, ()), asked, brief=lambda *_: {"title": "Then"})
    desktop.goto((page / "report.html").as_uri())
    assert desktop.evaluate("films.map((film) => film.key)") == [SECOND]
    assert "Written on 2023-01-24" in desktop.locator(".changes").inner_text()


NEAR_COPY = f"{PASTED}真的"


@pytest.fixture(scope="module")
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


def test_figures_equal_their_lists_however_the_reviews_were_drawn(desktop, show, unusual):
    show(desktop, unusual)
    assert count_figures(desktop) > 3 * len(unusual)
    verdicts, charts = {}, {}
    for key in unusual:
        desktop.evaluate("(film) => follow(href({ film }))", key)
        assert count_figures(desktop) > 20
        verdicts[key] = desktop.locator(".summary").inner_text()
        charts[key] = desktop.locator(".trend").inner_text()
    assert "By words" in verdicts["unrated"] and "%" not in verdicts["quota"]
    assert re.search(r"True shares.*70%\s+60 reviews", verdicts["weighted"], re.DOTALL)
    assert re.search("Douban: Most .* dislike it.* Maoyan: Most .* like it", verdicts["mixed"])
    assert "mixed · Douban" in charts["mixed"] and "mixed · Maoyan" in charts["mixed"]
    assert "drawn by rating" in charts["quota"]

    desktop.evaluate("follow('#film=mixed&site=maoyan&follow=aspect:story')")
    assert "Douban" not in desktop.locator(".legend").inner_text() and count_figures(desktop)
    # A review that both praises and blames is one review, on the axis too.
    desktop.evaluate("follow('#film=worse&follow=aspect:visuals')")
    assert desktop.locator(".trend tbody td").all_text_contents()[:4] == ["60", "10", "10", "10"]
    assert desktop.locator(".timeline text").all_text_contents()[5:7] == ["0", "10"]
    desktop.evaluate("follow('#compare=half rated&compare=quota')")
    cells = desktop.locator(".trend tbody tr").first.locator("td").all_text_contents()
    assert cells[:2] == ["60", "30"] and cells[2].startswith("67%")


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


def test_a_near_copy_and_words_between_chinese_commas_are_found(desktop, show):
    show(desktop, ["worse"], "reviews=worse")
    for query, text in ((NEAR_COPY, NEAR_COPY), (PASTED, PASTED), ("第7场，精彩", "第7场")):
        desktop.locator("#finder [name=q]").fill(query)
        (listed,) = desktop.locator(f"{LISTED} p").all_inner_texts()
        assert text in listed


def test_paper_has_whole_lists_or_says_what_it_lacks(desktop, show):
    show(desktop, ["worse"], "reviews=worse")
    desktop.emulate_media(media="print")
    try:
        assert desktop.locator("#finder .on-paper").inner_text() == "Left out here: 191 more."
        desktop.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert desktop.locator(LISTED).count() == 241
        assert not desktop.locator(".on-paper:visible").count()
        expect(desktop.locator("section.trend")).to_have_css("break-inside", "avoid")
    finally:
        desktop.emulate_media(media="null")


def test_nothing_is_cut_off_on_a_phone(page, show, unusual):
    show(page, unusual, language="zh")
    is_hinted = """(boxes) => boxes.every((box) => (box.scrollWidth > box.clientWidth) ==
        (getComputedStyle(box, "::before").display != "none"))"""
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
    assert page.locator(".scroll").evaluate_all(is_hinted)
    assert "bundled" not in page.locator("main").inner_text()
    overflowing = """(parts) => parts.filter((part) => part.scrollWidth > part.clientWidth + 1)
        .map((part) => part.textContent)"""
    for fragment in ("#film=mixed", "#compare=worse&compare=quota&compare=mixed"):
        page.evaluate("follow", fragment)
        page.locator(".sides a").evaluate_all("(all) => all.map((a) => a.lastChild.data = '1,234')")
        parts = page.locator(".topic, .topic-name *, .sides > *, .grades, .field span")
        assert parts.evaluate_all(overflowing) == []
