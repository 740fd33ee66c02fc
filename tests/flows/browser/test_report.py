import re

from playwright.sync_api import expect

from flows.reporting import write_report
from tests.report_page import (
    FIRST,
    LISTED,
    LONG,
    MARKUP,
    NEAR_COPY,
    PASTED,
    REVIEWS,
    SECOND,
    TITLE,
    count_figures,
    found,
    open_film,
)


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
    assert "By day, 2024-05-01" in charts["half quota"]

    desktop.evaluate("follow('#film=mixed&site=maoyan&follow=aspect:story')")
    assert "Douban" not in desktop.locator(".legend").inner_text() and count_figures(desktop)
    # A review that both praises and blames is one review, on the axis too.
    desktop.evaluate("follow('#film=worse&follow=aspect:visuals')")
    assert desktop.locator(".trend tbody td").all_text_contents()[:4] == ["60", "10", "10", "10"]
    assert desktop.locator(".timeline text").all_text_contents()[5:7] == ["0", "10"]
    desktop.evaluate("follow('#compare=half rated&compare=quota')")
    cells = desktop.locator(".trend tbody tr").first.locator("td").all_text_contents()
    assert cells[:2] == ["60", "30"] and cells[2].startswith("67%")


def test_a_near_copy_and_words_between_chinese_commas_are_found(desktop, show):
    show(desktop, ["worse"], "reviews=worse")
    for query, text in ((NEAR_COPY, NEAR_COPY), (PASTED, PASTED), ("第7场，精彩", "第7场")):
        desktop.locator("#finder [name=q]").fill(query)
        (listed,) = desktop.locator(f"{LISTED} p").all_inner_texts()
        assert text in listed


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
