from playwright.sync_api import expect

from tests.report_page import FIRST, LISTED, open_film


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
