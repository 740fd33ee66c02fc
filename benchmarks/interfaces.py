"""Seconds that each feature takes through each interface, on one text, 300 reviews and many.

python benchmarks/interfaces.py REVIEWS.parquet [--sizes 1 300 40000]
"""

import argparse
import json
import re
import subprocess
import tempfile
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from measuring import YINGPING, command, seconds

import yingping

TEXTS_PER_REQUEST = 500


@contextmanager
def service(workspace: Path) -> Iterator[Callable[..., object]]:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    arguments = [YINGPING, "http", "--port", "0", "--workspace", workspace]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as running:
        port = int(re.findall(rb":(\d+)/docs", running.stderr.readline())[0])

        def ask(route: str, texts: list[str] | None = None) -> None:
            for start in range(0, len(texts or [""]), TEXTS_PER_REQUEST):
                body = texts and json.dumps({"texts": texts[start : start + TEXTS_PER_REQUEST]})
                request = urllib.request.Request(
                    f"http://127.0.0.1:{port}/{route}",
                    body and body.encode(),
                    {"Content-Type": "application/json"},
                )
                direct.open(request, timeout=600).read()

        try:
            yield ask
        finally:
            running.terminate()


def measure(reviews: pd.DataFrame, folder: Path, model: object) -> dict[str, float]:
    """In this order, `report` pays for scoring, and what follows it finds the scores stored."""
    file, texts, place = folder / "reviews.parquet", reviews.text.tolist(), folder / "workspace"
    reviews.to_parquet(file, index=False)

    def run(*arguments: object) -> Callable[[], object]:
        return partial(command, *arguments, "--workspace", place)

    jobs = {
        "library: verdicts": partial(model.predict, texts),
        "library: opinions": partial(yingping.opinions.extract, texts),
        "library: summary": partial(yingping.summarise, reviews, model),
        "command: predict": run("predict", "--input", file),
        "command: opinions": run("opinions", "--input", file),
        "command: import": run("import", file),
        "command: first report": run("report"),
        "command: summary": run("summary"),
        "command: brief": run("brief"),
        "flow: score": run("score", "--force"),
    }
    times = {name: seconds(job) for name, job in jobs.items()}
    with service(place) as ask:
        ask("opinions", ["好"])
        for route, given in (("predict", texts), ("opinions", texts), ("summary", None)):
            times[f"HTTP: {route}"] = seconds(partial(ask, route, given))
    return times


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("reviews", help="Parquet with film, text, stars, date and votes")
    options.add_argument("--sizes", type=int, nargs="+", default=[1, 300, 40_000])
    arguments = options.parse_args()
    reviews = pd.read_parquet(arguments.reviews).sort_values("film", kind="stable")
    model, columns = yingping.load(), {}
    yingping.summarise(reviews.tail(30), model)
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            columns[size] = measure(reviews.head(size), Path(folder), model)
        print(pd.DataFrame(columns).round(3).to_string(), flush=True)


if __name__ == "__main__":
    main()
