"""Reviews for a report, and ways to read its page in a browser."""

import re
from datetime import datetime

from tests import corpus
from yingping.render.wording import percent

# A browser runs these spellings, and they are odd enough to outlive the removal of plain HTML.
MARKUP = (
    '</script ><script >window.ran=1</script ><img/src="x.png"/onerror="window.ran=1">'
    "<!-- <b/class=planted>{{7*7}}\x07"
)
TITLE = '</title><i class=planted>"片名&=#"</i>'
LONG = "，".join(f"第{n}排有人" for n in range(80))
PASTED = "这是今年最值得带全家人走进电影院去看的一部作品"
NEAR_COPY = f"{PASTED}真的"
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
