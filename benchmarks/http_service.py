"""`yingping http` under 16 clients that send single texts, beside the library on one at a time.

python benchmarks/http_service.py REVIEWS.parquet
"""

import asyncio
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import pandas as pd
import psutil
from measuring import YINGPING

import yingping

CLIENTS = 16
TEXTS = 1600
ROUNDS = 3


async def client(port: int, texts: Iterator[str], waits: list[float]) -> None:
    """Bare HTTP on one connection. A full client would take as much CPU as the service."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for text in texts:
        started, body = time.perf_counter(), json.dumps({"texts": [text]}).encode()
        writer.write(
            b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
        )
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        assert json.loads(answer)[0]["text"] == text
        waits.append(time.perf_counter() - started)
    writer.close()


async def load(port: int, texts: list[str]) -> list[float]:
    waits: list[float] = []
    shared = iter(texts)
    clients = (client(port, shared, waits) for _ in range(CLIENTS))
    await asyncio.wait_for(asyncio.gather(*clients), 120)
    return waits


def clocks(process: psutil.Process) -> tuple[float, float]:
    return time.perf_counter(), sum(process.cpu_times()[:2])


def rates(count: int, process: psutil.Process, before: tuple[float, float]) -> list[float]:
    """Texts a second, and a CPU second."""
    return [count / (now - then) for now, then in zip(clocks(process), before, strict=True)]


def compare(texts: list[str], service: psutil.Popen) -> None:
    port = int(re.findall(rb":(\d+)/docs", service.stderr.readline())[0])
    model, own = yingping.load(), psutil.Process()
    # Every fourth by length, so that the slower side has the same mix in less time.
    fewer = sorted(texts, key=len)[2::4]
    model.predict(texts)
    for _ in range(ROUNDS):
        before = clocks(own)
        for text in fewer:
            model.predict([text])
        alone = rates(len(fewer), own, before)
        before = clocks(service)
        waits = asyncio.run(load(port, texts))
        served = rates(len(texts), service, before)
        for unit, ours, theirs in zip(("second", "CPU second"), served, alone, strict=True):
            print(f"a {unit}: HTTP {ours:,.0f}, library {theirs:,.0f}, {ours / theirs:.1f}x")
        print(f"median wait {statistics.median(waits) * 1000:.0f} ms")


if __name__ == "__main__":
    sample = pd.read_parquet(sys.argv[1]).text.sample(TEXTS, random_state=0).tolist()
    with tempfile.TemporaryDirectory() as empty:
        command = [YINGPING, "http", "--port", "0", "--workspace", empty]
        with psutil.Popen(command, stderr=subprocess.PIPE) as running:
            try:
                compare(sample, running)
            finally:
                running.terminate()
