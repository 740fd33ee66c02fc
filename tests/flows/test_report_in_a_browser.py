import re
from datetime import date, datetime

import pytest
from playwright.sync_api import expect

from flows.reporting import summaries, write_report
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline
from tests import corpus
from yingping.changes.news import Alert, FilmChanges
from yingping.render import held
from yingping.render.news import BriefFacts, FilmNews
from yingping.render.reviews_page import reviews_report
from yingping.render.wording import Wording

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
    pairs = desktop.evaluate(
        """() => [...document.querySelectorAll('main a[href*="reviews="]')].flatMap((link) => {
            const stated = link.textContent.match(/^(?:\\S+ (?=\\d+$))?(\\d+)(?: |$)/);
            if (!stated || link.matches(".passage")) return [];
            const found = matching(films[0], new URLSearchParams(link.hash.slice(1)));
            return [[link.hash, Number(stated[1]), found.length]];
        })"""
    )
    assert len(pairs) > 60 and [each for each in pairs if each[1] != each[2]] == []

    desktop.get_by_role("link", name="161 reviews").click()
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


def test_films_are_chosen_by_name_and_lined_up_by_day_since_release(page):
    page.get_by_label(f"Compare {FIRST}").check()
    page.get_by_placeholder("Filter by name").fill("乙")
    assert page.locator("#film-table tbody tr").count() == 1
    page.get_by_label(f"Compare {SECOND}").check()
    page.get_by_role("link", name="Compare 2").click()
    assert page.locator(".compared-shares .film-name").all_inner_texts() == [FIRST, SECOND]

    def row(number):
        return page.locator(".trend tbody tr").nth(number).text_content()

    assert re.fullmatch("Day 1.* 40 reviews.* 20 reviews", row(0))
    page.get_by_label(f"Day 1: {FIRST}").fill("2024-05-02")
    assert re.fullmatch("Day 1.* 41 reviews.* 20 reviews", row(0))
    page.get_by_label("Line up").select_option("date")
    assert page.locator(".trend tbody tr").count() == 2
    page.get_by_label(f"Remove {FIRST}").click()
    assert page.locator("h1").inner_text() == SECOND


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
    assert desktop.locator(".compared-shares .film-name").all_inner_texts() == [SECOND, FIRST]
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
    desktop.get_by_role("link", name="Read the reviews").click()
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
