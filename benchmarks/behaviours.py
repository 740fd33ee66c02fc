"""A model's verdicts on the behaviour set, by kind.

python benchmarks/behaviours.py [MODEL_FOLDER]
"""

import sys
from pathlib import Path

import pandas as pd

import yingping


def main() -> None:
    sentences = pd.read_csv(Path(__file__).parent / "behaviour" / "sentences.tsv", sep="\t")
    judged = yingping.load(*sys.argv[1:2]).judge(sentences.text)
    is_right = sentences.sentiment == judged.sentiment
    print(is_right.groupby(sentences.kind, sort=False).mean().round(3).to_string())
    print(f"overall {is_right.mean():.3f}")


if __name__ == "__main__":
    main()
