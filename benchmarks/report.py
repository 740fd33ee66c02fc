"""Size, build time and responsiveness of a report on 100,000 reviews, over few and many films.

    python benchmarks/report.py train.parquet [--distinct 1500] [--films 1 250]

Scoring is not what is measured, so the reviews repeat that many of the file's texts. Random
characters make each 60% longer, or they would count as pasted copies. Needs `chromium` on PATH.
Fails if a page takes 2 s to open, or 0.3 s to answer, in CPU time of its main thread, which a busy
machine changes little.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from time import process_time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from playwright.sync_api import Browser, sync_playwright

from yingping.changes.news import FilmChanges
from yingping.core import folders
from yingping.core.arrays import Floats, rows_by
from yingping.model.model import Model
from yingping.render.news import FilmNews
from yingping.render.reviews_page import reviews_report
from yingping.render.wording import Wording
from yingping.summary.facts import FilmFacts
from yingping.summary.film import summarise_film
from yingping.summary.in_memory import scored_table

REVIEWS = 100_000
FILM_COUNTS = (1, 250, 1500)
OPEN_LIMIT_SECONDS, ANSWER_LIMIT_SECONDS = 2.0, 0.3
_CLOCKS = {"ThreadTime": "main thread", "ProcessTime": "all threads", "Timestamp": "elapsed"}
_DRAWN = "new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))"
_CLICK = "document.querySelector(`{}`).click()".format
_SET = """{{
    const control = document.querySelector("#finder [name={}]");
    control.value = "{}";
    for (const kind of ["input", "change"]) control.dispatchEvent(new Event(kind));
}}""".format
_ON_ALL_FILMS = {
    "sorting": _CLICK("#film-table th:nth-child(4) button"),
    "listing every film's reviews": _CLICK(".page-head .search button"),
    "searching every film": _SET("q", "的"),
    "opening a film": _CLICK("#finder .quotes a"),
}
_ON_A_FILM = {
    "listing its reviews": _CLICK(".lead a"),
    "searching": _SET("q", "的"),
    "filtering by stars": _SET("stars", "good"),
    "filtering by aspect": _SET("topic", "aspect:story"),
    "ordering by date": _SET("order", "newest"),
}


def invent_reviews(scored: pa.Table, films: int) -> pa.Table:
    chance = np.random.default_rng(0)
    drawn = scored.take(chance.integers(len(scored), size=REVIEWS))
    filler = "".join(map(chr, chance.integers(0x4E00, 0x9FA5, size=4_000_000)))
    starts = chance.integers(len(filler), size=REVIEWS).tolist()
    texts = zip(drawn["text"].to_pylist(), starts, strict=True)
    seconds = chance.integers(365 * 86_400, size=REVIEWS).astype("timedelta64[s]")
    columns = {
        "text": [text + filler[at : at + 1 + len(text) * 6 // 10] for text, at in texts],
        "film": [f"影片 {number}" for number in chance.integers(films, size=REVIEWS)],
        "time": np.datetime64("2024-01-01", "ms") + seconds,
        "votes": chance.zipf(2, size=REVIEWS),
    }
    return pa.table({name: drawn[name] for name in drawn.column_names} | columns)


def summarised(reviews: pa.Table, model: Model, say: Wording) -> list[FilmNews]:
    films = rows_by(reviews["film"].to_pylist()).items()
    summaries = (
        summarise_film(reviews.take(rows), FilmFacts(key, key), model.record) for key, rows in films
    )
    return [FilmNews(each, FilmChanges(), say) for each in summaries]


def time_page(browser: Browser, path: Path, steps: dict[str, str]) -> dict[str, Floats]:
    """For opening and for each step, until it is drawn: seconds on each of `_CLOCKS`."""
    page = browser.new_page()
    # An empty file first, so that the report opens in the process that is being timed.
    (empty := path.with_name("empty.html")).touch()
    page.goto(empty.as_uri(), timeout=0)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")

    def now() -> Floats:
        page.evaluate(_DRAWN)
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        return np.array([metrics[clock] for clock in _CLOCKS])

    started = now()
    page.goto(path.as_uri(), timeout=0)
    taken = {"opening": now() - started}
    for name, step in steps.items():
        started = now()
        page.evaluate(step)
        taken[name] = now() - started
    page.close()
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("reviews", type=Path, help="A Parquet file with `text` and `stars`.")
    parser.add_argument("--distinct", type=int, default=1500)
    parser.add_argument("--films", type=int, nargs="+", default=FILM_COUNTS)
    arguments = parser.parse_args()
    table = pq.read_table(arguments.reviews, columns=["text", "stars"])
    sample = table.take(np.random.default_rng(0).permutation(len(table))[: arguments.distinct])
    model = Model.load(folders.BUNDLED_MODEL)
    scored, say = scored_table(sample, model), Wording("en")

    is_met = True
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for films in arguments.films:
            reviews, path = invent_reviews(scored, films), Path(folder, f"{films}.html")
            news = summarised(reviews, model, say)
            started = process_time()
            page = reviews_report(news, "bundled", say)
            size = path.write_bytes(page.encode())
            building = process_time() - started
            steps = (_ON_ALL_FILMS if films > 1 else {}) | _ON_A_FILM
            print(f"{films} films: {size / 1e6:.1f} MB, built in {building:.1f} CPU seconds")
            for name, seconds in time_page(browser, path, steps).items():
                shown = (f"{s:.2f} s {c}" for s, c in zip(seconds, _CLOCKS.values(), strict=True))
                print(f"  {name}: {', '.join(shown)}")
                limit = OPEN_LIMIT_SECONDS if name == "opening" else ANSWER_LIMIT_SECONDS
                is_met &= seconds[0] < limit
    if not is_met:
        sys.exit("A page is too slow.")


if __name__ == "__main__":
    main()
