"""The bundled parser beside its teacher, and the parse stage on one core and on two.

python benchmarks/parsing.py UNSEEN.parquet REVIEWS.parquet [TEACHER.safetensors]

The teacher's checkpoint is in the workspace of the `parser train` that made the parser. Without it,
the same network is timed with an untrained scorer, and agreement is left out.
"""

import os
import sys
import tempfile

import pandas as pd
import torch
from measuring import command, seconds, stage_seconds
from safetensors.torch import load_file

from yingping.core.folders import BUNDLED_PARSER, read_description
from yingping.parser.parses import evaluate, trees
from yingping.parser.reader import Reader
from yingping.parser.student import Student
from yingping.parser.teacher import Teacher

TEACHER_SENTENCES = 500


def against_teacher(unseen: str, checkpoint: str | None = None) -> None:
    """Both in float32, on one thread."""
    torch.set_num_threads(1)
    student = Student.load(BUNDLED_PARSER)
    recipe = read_description(BUNDLED_PARSER, "parser")["training"]["recipe"]
    teacher = Teacher(student.relations, recipe["encoder"])
    if checkpoint:
        stored = load_file(checkpoint)
        teacher.load_state_dict({name: stored[f"network.{name}"] for name in teacher.state_dict()})
    texts = pd.read_parquet(unseen).text.sample(frac=1, random_state=0).tolist()[:4000]
    sentences = Reader().cut(texts).sentences()
    few, taught = sentences[:TEACHER_SENTENCES], []

    slow = sum(map(len, few)) / seconds(lambda: taught.extend(trees(teacher, few)))
    fast = sum(map(len, sentences)) / seconds(lambda: student.parse(sentences))

    print(f"Student {fast:,.0f} words/s, teacher {slow:,.0f}: {fast / slow:.0f}x")
    if checkpoint:
        print(f"Agreement with the teacher: {evaluate(student, taught)}")


def on_two_cores(reviews: str) -> None:
    cores = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as workspace:
        command("import", reviews, "--workspace", workspace)
        run = ["run", "--workspace", workspace, "--only"]
        command(*run, "clean")
        one, two = (
            stage_seconds(command(*run, "parse", cores=set(cores[:count])))["parse"]
            for count in (1, 2)
        )
    print(f"parse: {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f}x")


if __name__ == "__main__":
    against_teacher(sys.argv[1], *sys.argv[3:])
    on_two_cores(sys.argv[2])
