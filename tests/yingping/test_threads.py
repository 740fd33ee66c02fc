"""The library leaves its host as it found it, and survives a fork."""

import os
import subprocess
import sys

HOST = """
import multiprocessing, random
import numpy as np, threadpoolctl, torch
import yingping
from yingping.estimator import SentimentClassifier
from yingping.model.network import Network

def state():
    blas = {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
    drawn = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist(), random.getstate()
    return torch.get_num_threads(), drawn, blas

def in_a_child(text):
    return model.predict([text] * 200)[0].sentiment, len(yingping.opinions.extract([text] * 200))

torch.set_num_threads(3)
torch.ones(2000, 2000).sum()
used, forward = set(), Network.forward
Network.forward = lambda *given: used.add(torch.get_num_threads()) or forward(*given)
before = state()

model = yingping.load()
in_a_child("剧情很精彩")
SentimentClassifier().fit(["好看", "精彩", "无聊", "糟糕"] * 3, [1, 1, 0, 0] * 3)

after = state()
assert after[:2] == before[:2] and before[2].items() <= after[2].items()
assert used == {1}
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(in_a_child, ["太好看了"]).get(60))
"""


def test_threads_and_random_state_are_restored_and_a_forked_child_predicts():
    environment = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}
    done = subprocess.run(
        [sys.executable, "-c", HOST], env=environment, capture_output=True, text=True, timeout=240
    )
    assert done.stdout == "[('positive', 200)]\n", done.stderr
