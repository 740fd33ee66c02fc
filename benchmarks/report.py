"""Size, build time and responsiveness of a report on 100,000 reviews, over few and many films.

    python benchmarks/report.py train.parquet [--distinct 3000]

The reviews repeat that many of the file's texts, with their stars, since scoring is not what is
measured. Each still takes its own room in the page. Needs `chromium` on PATH. Fails if a page is
over 10 MB, or if a click takes over a second.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from playwright.sync_api import Browser, sync_playwright

from flows.reporting import write_report
from flows.scoring import ready_to_score, up_to_date_scores
from storage.reviews import ReviewStore
from storage.workspace import Workspace

REVIEWS = 100_000
FILM_COUNTS = (1, 250, 5000)
SIZE_LIMIT = 10_000_000
CLICK_LIMIT_SECONDS = 1.0
# From the click until the frame that shows its result has been drawn.
_TIMED_CLICK = """async (element) => {
    const started = performance.now();
    element.click();
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    return (performance.now() - started) / 1000;
}"""


def invent_store(sample: pa.Table, films: int) -> pa.Table:
    chance = np.random.default_rng(0)
    seconds = chance.integers(365 * 86_400, size=REVIEWS).astype("timedelta64[s]")
    columns = {
        "id": [f"short-{row}" for row in range(REVIEWS)],
        "film": [f"影片 {number}" for number in chance.integers(films, size=REVIEWS)],
        "time": np.datetime64("2024-01-01") + seconds,
        "votes": chance.zipf(2, size=REVIEWS),
    }
    drawn = sample.take(chance.integers(len(sample), size=REVIEWS))
    return pa.table(columns | {name: drawn[name] for name in ("text", "stars")})


def time_page(browser: Browser, path: Path, films: int) -> tuple[float, float]:
    """Seconds to load, and for the slowest of sorting, opening a film and opening an aspect."""
    page = browser.new_page()
    started = perf_counter()
    page.goto(path.as_uri())
    loading = perf_counter() - started
    clicks = ["#film-table thead th:nth-child(3) button", "a[href='#film-1']"] * (films > 1)
    clicks.append("#film-1 [data-row]")
    slowest = max(page.locator(each).first.evaluate(_TIMED_CLICK) for each in clicks)
    if not page.locator("#evidence mark").count():
        sys.exit("An aspect opened onto no reviews.")
    page.close()
    return loading, slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("reviews", type=Path, help="A Parquet file with `text` and `stars`.")
    parser.add_argument("--distinct", type=int, default=3000)
    arguments = parser.parse_args()
    table = pq.read_table(arguments.reviews, columns=["text", "stars"])
    sample = table.take(np.random.default_rng(0).permutation(len(table))[: arguments.distinct])

    is_met = True
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        workspace = Workspace(Path(folder))
        for films in FILM_COUNTS:
            shutil.rmtree(workspace.reviews, ignore_errors=True)
            ReviewStore(workspace).append(invent_store(sample, films))
            up_to_date_scores(ready_to_score(workspace, (), None))
            started = perf_counter()
            path = write_report(workspace.root)["file"]
            building, size = perf_counter() - started, path.stat().st_size
            loading, click = time_page(browser, path, films)
            print(
                f"{films:>5} films: {size / 1e6:.1f} MB, built in {building:.1f} s, "
                f"loads in {loading:.2f} s, slowest click {click:.2f} s"
            )
            is_met &= size < SIZE_LIMIT and click < CLICK_LIMIT_SECONDS
    if not is_met:
        sys.exit("A page is too large or too slow.")


if __name__ == "__main__":
    main()
