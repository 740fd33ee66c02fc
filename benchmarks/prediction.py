"""The bundled model beside SnowNLP and bert-base-chinese on one core, its start-up, and two cores.

python benchmarks/prediction.py REVIEWS.parquet    # at least 40,000
"""

import os
import subprocess
import sys
from functools import partial

import pandas as pd
import torch
from measuring import YINGPING, seconds
from snownlp import SnowNLP
from transformers import BertModel, BertTokenizerFast

import yingping
from yingping.core.training import has_bfloat16

ENCODER = "google-bert/bert-base-chinese"
ROUNDS = 3
TEXTS = 3000


def start_up() -> None:
    commands = [[YINGPING, "predict", "好看"], [sys.executable, "-c", "import torch"]]
    run = partial(subprocess.run, check=True, capture_output=True)
    times = [[seconds(partial(run, each)) for each in commands] for _ in range(5)]
    ours, bare = map(min, zip(*times, strict=True))
    print(f"predict of one text: {ours:.2f} s; import torch: {bare:.2f} s; {ours / bare:.2f}x")


def two_cores(texts: list[str]) -> None:
    model, cores, times = yingping.load(), sorted(os.sched_getaffinity(0)), []
    model.analyse(texts[:TEXTS])
    for count in (2, 1):
        os.sched_setaffinity(0, cores[:count])
        times.append(seconds(partial(model.analyse, texts)))
    print(f"{len(texts):,} reviews: {times[0]:.1f} s on two cores, {times[1] / times[0]:.2f}x one")


def throughput(texts: list[str]) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    model = yingping.load()
    tokenizer, bert = BertTokenizerFast.from_pretrained(ENCODER), BertModel.from_pretrained(ENCODER)
    # At its best: bfloat16 is several times as fast on a CPU that has it.
    bert.to(torch.bfloat16 if has_bfloat16(torch.device("cpu")) else torch.float32)

    @torch.inference_mode()
    def with_bert(sample: list[str]) -> None:
        # Small batches of like length, so that BERT spends little on padding.
        for start in range(0, len(sample), 8):
            batch = sample[start : start + 8]
            bert(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))

    def spread(sample: list[str], count: int) -> list[str]:
        """Fewer texts with the same mix of lengths, for the slow peers."""
        ordered = sorted(sample, key=len)
        return [ordered[(2 * n + 1) * len(sample) // (2 * count)] for n in range(count)]

    peers = {
        "yingping": (model.predict, TEXTS),
        "SnowNLP": (lambda sample: [SnowNLP(text).sentiments for text in sample], 200),
        "yingping with opinions": (model.analyse, TEXTS),
        "bert-base-chinese": (with_bert, 64),
    }
    # Every call gets texts of its own, so that nothing remembered from an earlier one helps.
    samples = (texts[start : start + TEXTS] for start in range(0, len(texts), TEXTS))
    rates = dict.fromkeys(peers, 0.0)
    for _ in range(ROUNDS):
        for name, (predict, count) in peers.items():
            rate = count / seconds(partial(predict, spread(next(samples), count)))
            rates[name] = max(rates[name], rate)
    for name, rate in rates.items():
        print(f"{name}: {rate:,.1f} reviews/s, {rate / rates['SnowNLP']:.2f}x SnowNLP")
    print(f"yingping is {rates['yingping'] / rates['bert-base-chinese']:.0f}x {bert.dtype} BERT")


if __name__ == "__main__":
    start_up()
    reviews = pd.read_parquet(sys.argv[1]).text
    two_cores(reviews[:40_000].tolist())
    throughput(reviews.sample(4 * ROUNDS * TEXTS, random_state=0).tolist())
