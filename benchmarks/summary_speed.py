"""Time `summary --json`: at first, repeated, and after one film gains fifty reviews.

python benchmarks/summary_speed.py REVIEWS.parquet [--against OTHER/.venv/bin/yingping]
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from measuring import YINGPING, Measured, command

GAINED = 50


def measure(program: str, file: Path, folder: Path) -> Iterator[tuple[str, Measured]]:
    def run(*arguments: object) -> Measured:
        return command(*arguments, "--workspace", folder / "workspace", program=program)

    run("import", file)
    yield "first", run("summary")
    yield "repeated", run("summary")
    reviews = pd.read_parquet(file, columns=["film", "text", "stars"])
    sizes = reviews.film.value_counts()
    for name, film in (("a usual", sizes.index[len(sizes) // 2]), ("the largest", sizes.index[0])):
        gained = reviews.sample(GAINED, random_state=0)
        # The added words make each a text that has no score yet.
        gained = gained.assign(film=film, text=gained.text + f"。又看了一遍{film}")
        gained.to_csv(folder / "gained.csv", index=False)
        run("import", folder / "gained.csv")
        yield f"{name} film gained", run("summary")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("reviews", type=Path, help="Parquet with film, text and stars")
    options.add_argument("--against", help="Another release's command, to compare with")
    arguments, columns = options.parse_args(), {}
    for name, program in (("this", YINGPING), ("other", arguments.against)):
        if program:
            with tempfile.TemporaryDirectory() as folder:
                runs = dict(measure(program, arguments.reviews, Path(folder)))
            columns[name, "seconds"] = {step: run.seconds for step, run in runs.items()}
            columns[name, "CPU seconds"] = {step: run.cpu_seconds for step, run in runs.items()}
    table = pd.DataFrame(columns)
    print(table.round(2).to_string())
    if arguments.against:
        print("\nTimes as fast:", (table["other"] / table["this"]).round(1), sep="\n")


if __name__ == "__main__":
    main()
