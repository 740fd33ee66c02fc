"""Our batched E-step beside hmmlearn's `scaling`, on the pairs of a workspace that has run.

python benchmarks/baum_welch.py WORKSPACE
"""

import sys

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from measuring import seconds

from storage.artifacts import ArtifactStore
from storage.shards import read_shards
from storage.workspace import Workspace
from yingping.hmm.baum_welch import BatchedHMM, from_labels
from yingping.hmm.mhmm import Hmm
from yingping.hmm.observations import Observations
from yingping.parser.pairs import Pairs


def main() -> None:
    store = ArtifactStore(Workspace.locate(sys.argv[1]))
    hmm = Hmm.load(next(store.recent("hmm")).folder)
    shards = read_shards(Pairs, next(store.recent("pairs")).folder)
    pairs = Observations.join(Observations.of(each, hmm.relations) for _, each in shards)
    pairs = pairs.take(pairs.lengths > 0)
    symbols = hmm.symbols(pairs)
    models = [
        from_labels(kind, symbols, pairs, hmm.emissions.shape).set_params(n_iter=1)
        for kind in (BatchedHMM, CategoricalHMM)
    ]
    ours, theirs = (seconds(lambda m=m: m.fit(symbols[:, None], pairs.lengths)) for m in models)
    gap = max(
        np.abs(getattr(models[0], name) - getattr(models[1], name)).max()
        for name in ("startprob_", "transmat_", "emissionprob_")
    )
    print(f"One pass over {len(symbols):,} pairs and {len(hmm.relations)} states:")
    print(
        f"{ours:.1f} s against {theirs:.1f} s, {theirs / ours:.1f}x; largest difference {gap:.0e}"
    )


if __name__ == "__main__":
    main()
