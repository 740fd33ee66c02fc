import os
import shutil
from datetime import datetime

import pytest
from playwright.sync_api import sync_playwright

from flows.reporting import write_report
from storage.workspace import Workspace
from tests import corpus

MARKUP = (
    '</script><script>window.ran=1</script><img src="x.png" onerror="window.ran=1">'
    "<!-- <b class=planted>{{7*7}}</b>"
)
TITLE = '</title><i class=planted>"片名"</i>'
LONG = "，".join(f"第{n}排有人" for n in range(80))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("report"))
    reviews = [
        each | {"film": f"影片{n % 9 // 8}", "time": datetime(2024, 5, 1 + n % 4), "votes": n}
        for n, each in enumerate(corpus.invented_reviews(270))
    ]
    texts = [f"😀😀{MARKUP}。配乐很糟糕", f"{LONG}。配乐非常动人。{LONG}", "周末去看的"]
    blank = dict.fromkeys(reviews[0]) | {"film": TITLE}
    reviews += [blank | {"text": text, "votes": 9 - n} for n, text in enumerate(texts)]
    corpus.store(workspace, reviews)
    return write_report(workspace.root)["file"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        assert not os.environ.get("CI"), "CI needs chromium on PATH"
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(params=[1200, 360], ids=["desktop", "phone"])
def page(browser, report, request):
    """The page's own policy is off, so that it cannot hide a fault in the escaping."""
    size = {"width": request.param, "height": 800}
    yield from watched(browser.new_page(viewport=size, bypass_csp=True), report)


@pytest.fixture
def guarded_page(browser, report):
    yield from watched(browser.new_page(), report)


def watched(page, report):
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    yield page
    assert (complaints, requests) == ([], [report.as_uri()])
    assert page.evaluate("window.ran") is None and not page.locator(".planted, img").count()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.close()


def test_an_aspect_opens_onto_its_reviews_with_the_words_marked_and_markup_inert(page):
    page.get_by_role("link", name=TITLE).first.click()
    assert page.locator("h1:visible").all_inner_texts() == [TITLE]
    page.get_by_role("button", name="Music", exact=True).click()

    hostile, long = page.locator("#evidence li p").all()
    assert MARKUP in hostile.inner_text()
    assert hostile.locator("mark").all_inner_texts() == ["配乐", "很糟糕"]
    assert long.locator("mark.target, mark.praise").all_inner_texts() == ["配乐", "非常动人"]
    assert len(long.inner_text()) < 250


def test_a_long_list_comes_in_parts_and_a_pair_opens_too(guarded_page):
    page, quotes = guarded_page, guarded_page.locator("#evidence li")
    page.get_by_role("link", name="影片0").first.click()
    assert page.locator(".trend svg:visible").count() == 1
    row = page.locator(".aspects tr:visible", has_text="Acting")
    total = sum(map(int, row.locator("[data-list]").all_inner_texts()))
    row.get_by_text("Acting").click()
    assert quotes.count() == 30 < total
    while (more := page.get_by_role("button", name="Show more")).is_visible():
        more.click()
    assert quotes.count() == total
    assert set(quotes.locator(".target").all_inner_texts()) == {"演技", "演员"}

    page.get_by_role("button", name="Close").click()
    pair = page.locator(".pairs button:visible").first
    _, target, _, opinion, count = pair.inner_text().split()
    pair.click()
    assert quotes.locator(".target").all_inner_texts() == [target] * int(count)
    assert all(opinion in each for each in quotes.locator(".praise, .blame").all_inner_texts())


def test_the_films_sort_by_number_with_blanks_last(page):
    def column(number):
        return page.locator(f"#film-table tbody tr > :nth-child({number})").all_inner_texts()

    for expected in (["240", "30", "3"], ["3", "30", "240"]):
        page.get_by_role("button", name="Reviews").click()
        assert column(2) == expected
    for _ in range(2):
        page.get_by_role("button", name="Mean stars").click()
        assert column(5)[-1] == "–"


def test_print_shows_the_open_film_with_its_numbers(guarded_page):
    guarded_page.get_by_role("link", name="影片0").first.click()
    assert guarded_page.pdf().startswith(b"%PDF")
    assert not guarded_page.locator("details[open]").count()
    guarded_page.emulate_media(media="print")
    guarded_page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert guarded_page.locator("h1:visible").all_inner_texts() == ["影片0"]
    assert guarded_page.locator(".trend table:visible").count() == 1
    assert not guarded_page.locator("nav:visible, summary:visible").count()
    assert "Choose" not in guarded_page.locator("main").inner_text()


def test_printed_tables_fit_the_sheet(guarded_page):
    a4_within_margins = {"width": 703, "height": 1016}
    guarded_page.set_viewport_size(a4_within_margins)
    guarded_page.emulate_media(media="print")
    fits = "(boxes) => boxes.map((box) => box.scrollWidth <= box.clientWidth)"
    assert guarded_page.locator("#films .scroll").evaluate_all(fits) == [True, True]
