"""Time and peak memory of `yingping import` on a large CSV, beside a tenth of it.

    python benchmarks/import_csv.py [ROWS]

Fails if the large file needs over 1 GB, or over 11 times the CPU time of the small one.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

MEMORY_LIMIT_MB = 1000
TIME_RATIO_LIMIT = 11


def write_reviews(path: Path, rows: int) -> None:
    """Texts of 5 to 350 characters, about 60 on average, each with a time of its own."""
    chance = random.Random(0)
    characters = [chr(code) for code in range(0x4E00, 0x5A00)] + list("，。！" * 100 + ',"\n' * 5)
    prose = "".join(chance.choices(characters, k=1_000_000))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["movie", "user", "time", "rating", "comment", "votes"])
        for row in range(rows):
            start = chance.randrange(len(prose) - 350)
            text = prose[start : start + min(350, 5 + int(chance.expovariate(1 / 55)))]
            written = datetime(2015, 1, 1) + timedelta(seconds=97 * row)
            stars, votes = chance.randrange(6), chance.randrange(500)
            writer.writerow([f"电影{row // 400}", f"用户{row}", written, stars, text, votes])


def measure(rows: int) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "reviews.csv"
        write_reviews(file, rows)
        command = ["import", str(file), "--json", "--workspace", f"{folder}/workspace"]
        started = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "flows.cli", *command], stdout=subprocess.PIPE
        ) as process:
            added = json.load(process.stdout)["added"]
            usage = os.wait4(process.pid, 0)[2]
        wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        size = file.stat().st_size / 1e6
    print(f"{rows:>9,} rows, {size:.0f} MB: {wall:.1f} s, {cpu:.1f} s of CPU, peak {peak:.0f} MB")
    if added != rows:
        sys.exit(f"Only {added:,} rows were added.")
    return wall, cpu, peak


def main() -> None:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    small_wall, small_cpu, _ = measure(rows // 10)
    wall, cpu, peak = measure(rows)
    print(f"Ten times the rows: {wall / small_wall:.1f}x the time, {cpu / small_cpu:.1f}x the CPU")
    if peak > MEMORY_LIMIT_MB or cpu / small_cpu > TIME_RATIO_LIMIT:
        sys.exit(f"Over {MEMORY_LIMIT_MB} MB, or {TIME_RATIO_LIMIT} times the CPU time.")


if __name__ == "__main__":
    main()
