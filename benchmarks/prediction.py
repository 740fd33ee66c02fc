"""The bundled model beside SnowNLP and bert-base-chinese on one core, and its start-up.

python benchmarks/prediction.py REVIEWS.parquet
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
from yingping.analysis import analyse
from yingping.training import has_bfloat16

ENCODER = "google-bert/bert-base-chinese"
ROUNDS = 3


def start_up() -> None:
    commands = [[YINGPING, "predict", "好看"], [sys.executable, "-c", "import torch"]]
    run = partial(subprocess.run, check=True, capture_output=True)
    times = [[seconds(partial(run, each)) for each in commands] for _ in range(5)]
    ours, bare = map(min, zip(*times, strict=True))
    print(f"predict of one text: {ours:.2f} s; import torch: {bare:.2f} s; {ours / bare:.2f}x")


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

    def spread(count: int) -> list[str]:
        """Fewer texts with the same mix of lengths, for the slow peers."""
        ordered = sorted(texts, key=len)
        return [ordered[(2 * n + 1) * len(texts) // (2 * count)] for n in range(count)]

    peers = {
        "yingping": (model.predict, texts),
        "yingping with opinions": (partial(analyse, model), texts),
        "SnowNLP": (lambda sample: [SnowNLP(text).sentiments for text in sample], spread(200)),
        "bert-base-chinese": (with_bert, spread(96)),
    }
    rates = dict.fromkeys(peers, 0.0)
    for _ in range(ROUNDS):
        for name, (predict, sample) in peers.items():
            rates[name] = max(rates[name], len(sample) / seconds(partial(predict, sample)))
    for name, rate in rates.items():
        print(f"{name}: {rate:,.1f} reviews/s, {rate / rates['SnowNLP']:.2f}x SnowNLP")
    print(f"yingping is {rates['yingping'] / rates['bert-base-chinese']:.0f}x {bert.dtype} BERT")


if __name__ == "__main__":
    start_up()
    throughput(pd.read_parquet(sys.argv[1]).text.sample(3000, random_state=0).tolist())
